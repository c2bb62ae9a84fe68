package paths

import (
	"slices"

	"collab/claims"
	"collab/internal/domain/inbox"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
)

// EditCheck says whether the caller may change a file.
var EditCheck = ops.LocalRead(spec.Op{Name: "check edit"}, func(r *ops.Reading, request EditRequest) (result EditResult, err error) {
	if err := r.CheckActive(); err != nil {
		return result, err
	}
	result.Lost = lostTaskOf(r, request)
	if request.Task == "" && len(r.Call.Slot.Worktrees) > 0 {
		result.Held = r.HeldIDs()
	}
	if held := claims.Reserved(r.View).Against(r.Me.Agent, r.Now).Covering(request.Path); held != nil {
		result.Reserved = &ReservedPath{Glob: held.Glob.String(), Holder: held.Holder, Task: held.Task, Doubtful: held.Standing(r.Now) != lease.Live}
	}
	return result, nil
}, nil).ForMembers()

// EditRequest is a change that an agent is about to make.
type EditRequest struct {
	// Path is from the root of its worktree, with forward slashes.
	Path string `json:"path"`
	// Task is the task that the worktree was made for, if any.
	Task string `json:"task,omitempty"`
}

// EditResult has what speaks against an edit; it is empty if nothing does.
type EditResult struct {
	Lost     *LostTask     `json:"lost,omitempty"`
	Reserved *ReservedPath `json:"reserved,omitempty"`
	// Held are the caller's tasks, if the edit is in no task's worktree although the caller has made one.
	Held []string `json:"held,omitempty"`
}

// LostTask is a task whose lease the caller has lost.
type LostTask struct {
	Task   string `json:"task"`
	Holder string `json:"holder,omitempty"`
	// Notice is the message that said so. Outside the task's worktree, acknowledging it lifts the bar.
	Notice string `json:"notice,omitempty"`
}

// ReservedPath is another agent's reservation.
type ReservedPath struct {
	Glob   string `json:"glob"`
	Holder string `json:"holder"`
	Task   string `json:"task,omitempty"`
	// Doubtful says that the lease may have expired.
	Doubtful bool `json:"doubtful,omitempty"`
}

// lostTaskOf finds the lost task that an edit is for. A task's worktree says which task that is.
// Elsewhere it is one whose loss the agent has not acknowledged; if the agent holds other work,
// the file must also be among the lost task's paths.
func lostTaskOf(r *ops.Reading, edit EditRequest) *LostTask {
	if edit.Task != "" {
		return ifLost(r.Reader, edit.Task, "")
	}
	var losses []*LostTask
	cursor := r.Cursor()
	for n := range cursor.Index.Numbers(inbox.RankAlarm, false).All() {
		if notice := inbox.Get(r.View, n); notice != nil && notice.Kind == inbox.LeaseLost {
			losses = append(losses, ifLost(r.Reader, notice.Subject, notice.ID))
		}
	}
	held := r.HeldIDs()
	for _, id := range r.Call.Slot.Held {
		if !slices.Contains(held, id) {
			losses = append(losses, ifLost(r.Reader, id, ""))
		}
	}
	covers := func(glob claims.Glob) bool { return glob.Match(edit.Path) }
	return list.Find(losses, func(loss *LostTask) bool {
		return loss != nil && (len(held) == 0 || r.Board().Find(loss.Task).AnyPath(covers))
	})
}

// ifLost describes a task if the caller has lost it, and is nil otherwise.
func ifLost(r *team.Reader, id, notice string) *LostTask {
	board := r.Board()
	task, _, err := board.Fence(r.Me.Actor, id, 0)
	if !fault.Is(err, fault.LeaseLost) {
		return nil
	}
	lost := &LostTask{Task: task.ID, Notice: notice}
	if claim := board.Claim(id); claim != nil {
		lost.Holder = claim.Holder
	}
	return lost
}
