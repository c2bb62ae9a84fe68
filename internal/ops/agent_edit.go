package ops

import (
	"slices"

	"collab/claims"
	"collab/internal/domain/inbox"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
)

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

// EditCheck says whether the caller may change a file.
var EditCheck = agentRead("edit_check", func(s *State, request EditRequest) (EditResult, error) {
	result := EditResult{Lost: s.lostBehind(request)}
	if held := claims.Reserved(s.View).Against(s.Me.Agent, s.Now).Covering(request.Path); held != nil {
		result.Reserved = &ReservedPath{Glob: held.Glob.String(), Holder: held.Holder, Task: held.Task, Doubtful: held.Standing(s.Now) != lease.Live}
	}
	return result, nil
})

// lostBehind finds the lost task that an edit is for. A task's worktree says which task that is.
// Elsewhere it is one whose loss the agent has not taken in, unless it has other work to be doing.
func (s *State) lostBehind(edit EditRequest) *LostTask {
	if edit.Task != "" {
		return s.lostTask(edit.Task, "")
	}
	var losses []*LostTask
	cursor := s.Cursor()
	for n := range cursor.Index.Numbers(inbox.RankAlarm, false).All() {
		if notice := inbox.Get(s.View, n).Value; notice != nil && notice.Kind == inbox.LeaseLost {
			losses = append(losses, s.lostTask(notice.Subject, notice.ID))
		}
	}
	held := claims.HeldBy(s.View, s.Me.Actor)
	for _, id := range s.call.seat.Held {
		if !slices.ContainsFunc(held, func(claim *claims.Claim) bool { return claim.Task == id }) {
			losses = append(losses, s.lostTask(id, ""))
		}
	}
	for _, loss := range losses {
		if loss != nil && (len(held) == 0 || likelyToTouch(s.Board().Find(loss.Task), edit.Path)) {
			return loss
		}
	}
	return nil
}

func (s *State) lostTask(id, notice string) *LostTask {
	board := s.Board()
	task, _, err := board.Fence(s.Me.Actor, id, 0)
	if !fault.Is(err, fault.LeaseLost) {
		return nil
	}
	lost := &LostTask{Task: task.ID, Notice: notice}
	if claim := board.Claim(id); claim != nil {
		lost.Holder = claim.Holder
	}
	return lost
}

func likelyToTouch(task *claims.Task, path string) bool {
	return slices.ContainsFunc(task.Paths, func(typed string) bool {
		glob, err := claims.CleanGlob(typed, nil)
		return err == nil && glob.Match(path)
	})
}
