package tasks

import (
	"cmp"
	"context"
	"slices"
	"time"

	"collab/claims"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/attempts"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Done finishes a task, and unblocks what waited for it.
var Done = ops.Hosted(spec.Op{
	Name: "done", Summary: "finish a task that you hold",
	Details: "A task with commits is done only once they are on the base: `collab land` does both.",
	Tool:    spec.Tool{Name: "finish", Action: "done", About: "it is finished; unblocks what waits for it"},
}, done, sayFinished)

// DoneRequest ends a claim, and its task.
type DoneRequest struct {
	ReleaseRequest
	Result      string `json:"result,omitempty"       cli:"--result FILE"  help:"what a research or decision task found" check:"the result"`
	WithoutCode bool   `json:"without_code,omitempty" cli:"--without-code" help:"finish it although its commits have not landed" mcp:"-"`
}

// done looks at the remote's code only for a task that has commits, so any other costs one push.
func done(ctx context.Context, call *ops.Call, request DoneRequest) (result view.Finish, err error) {
	code, checked := call.Service.Code(ctx, call.Caller), checkedDone{DoneRequest: request}
	if !request.WithoutCode {
		if checked.Local, err = localCommits(ctx, call, code, request.ID); err != nil {
			return result, err
		}
	}
	result, refusal := markDone.In(ctx, call, checked)
	if !fault.Is(refusal, fault.Unlanded) {
		return result, refusal
	}
	waiting, err := ops.Look(ctx, call.Cached(), func(r *ops.Reading) (taskCode, error) {
		task := r.Board().Find(request.ID)
		if task == nil {
			return taskCode{}, refusal
		}
		return codeOf(r.Reader, task, checked.Local), nil
	})
	if err == nil {
		checked.Landed, checked.Built, err = waiting.landed(ctx, code)
	}
	if err != nil || len(checked.Landed) == 0 {
		return result, cmp.Or(err, refusal)
	}
	return markDone.In(ctx, call, checked)
}

// checkedDone is a request with what this clone has found out about the task's code.
type checkedDone struct {
	DoneRequest
	// Local is the task's latest commits here, and Landed the commits that are on the base.
	Local  []localCommit `json:"local,omitempty"`
	Landed []string      `json:"landed,omitempty"`
	// Built says that one of those is more than a commit of the base itself.
	Built bool `json:"built,omitempty"`
}

var markDone = ops.Write(spec.Op{Name: "done checked"}, func(w *team.Writer, request checkedDone) (view.Finish, error) {
	ending := claims.Ending{Status: claims.Done, Note: request.Note, Result: request.Result, WithoutCode: request.WithoutCode}
	task, repeated, err := w.MayEnd(request.ID, request.Generation, ending)
	if err != nil || repeated {
		return finish(w, request.Held, ending)
	}
	waiting := codeOf(&w.Reader, task, request.Local)
	unlanded := slices.ContainsFunc(waiting.commits, func(commit string) bool { return !slices.Contains(request.Landed, commit) })
	if !request.WithoutCode && w.RunsJobOn(task) && !attempts.MayFinishItself(task, request.Built, unlanded) {
		return view.Finish{}, fault.New(fault.Unlanded, "%s is done only once its commits have landed, and its runner lands them.", task.ID).
			WithHint("Commit your work, and end your turn. If there is nothing to build, say why: `collab fail %s REASON`.", task.ID)
	}
	if unlanded && !request.WithoutCode {
		first := list.Find(request.Local, func(commit localCommit) bool { return !slices.Contains(request.Landed, commit.ID) })
		return view.Finish{}, errUnlanded(task, first.From)
	}
	if len(request.Landed) > 0 {
		claims.AddMerged(w.Tx, task, request.Landed)
	}
	result, err := finish(w, request.Held, ending)
	if unlanded {
		result.Unlanded = cmp.Or(task.Branch, landings.Branch(task.ID))
	}
	return result, err
}, nil)

// A localCommit is the tip of some of a task's work in this clone.
type localCommit struct {
	ID string `json:"id"`
	// From is what to give to `land --from`, if the commit is not on the task's branch.
	From string `json:"from,omitempty"`
}

// localCommits finds a task's work on its branch and in its worktrees, unless the base is known to have that.
func localCommits(ctx context.Context, call *ops.Call, code codebase.Code, id string) ([]localCommit, error) {
	tip, err := code.LocalTip(ctx, id)
	if err != nil {
		return nil, err
	}
	// Whatever is wrong with the state, the write reports.
	var since time.Time
	if code.Repo.Worktree() != "" {
		since, _ = ops.Look(ctx, call.Cached(), func(r *ops.Reading) (time.Time, error) { return soleTaskSince(r.Reader, id), nil })
	}
	strays, err := code.Strays(ctx, id, since)
	found := list.Map(strays, func(stray codebase.Source) localCommit { return localCommit{stray.Head, cmp.Or(stray.Name, "BRANCH")} })
	if tip != "" {
		found = slices.Insert(found, 0, localCommit{ID: tip}) // The hint is for the first, and `land --from` would leave this one behind.
	}
	if err != nil || len(found) == 0 {
		return nil, err
	}
	base, unread := ops.Look(ctx, call.Cached(), func(r *ops.Reading) (string, error) { return r.BaseOf(id), nil })
	return list.Keep(found, func(commit localCommit) bool { return unread != nil || !code.Onto(base).OnKnownBase(ctx, commit.ID) }), nil
}

// soleTaskSince is when the caller claimed a task, by this machine's clock, if that is the only coding
// task that it holds. Otherwise it is zero, since nothing says which task a commit is for.
func soleTaskSince(r *team.Reader, id string) time.Time {
	coding := list.Keep(r.Held(), func(claim *claims.Claim) bool {
		task := r.Board().Find(claim.Task)
		return task != nil && task.Type == claims.Coding
	})
	if len(coding) != 1 || claims.Key(coding[0].Task) != claims.Key(id) || coding[0].ClaimedAt.IsZero() {
		return time.Time{}
	}
	// The time of the claim was rounded down, and a commit just before it is for something else.
	return time.Now().Add(coding[0].ClaimedAt.Sub(r.Now.Time) + time.Second)
}

// taskCode is the commits that must be on the base before a task is done.
type taskCode struct {
	task    *claims.Task
	base    string
	commits []string
	review  *landings.Landing
}

func codeOf(r *team.Reader, task *claims.Task, local []localCommit) taskCode {
	found, pushed := taskCode{task: task, base: r.BaseOf(task.ID)}, ""
	if checkpoint := landings.CheckpointOf(r.View, task.ID); checkpoint != nil {
		pushed = checkpoint.Commit
	}
	for _, landing := range landings.Open(r.View, task.ID) {
		if landing.Stage == landings.InReview {
			found.review, pushed = &landing, landing.Commit
		}
	}
	found.commits = list.Without(append(list.Map(local, func(commit localCommit) string { return commit.ID }), pushed), "")
	return found
}

// landed lists those of the commits whose content is on the base, as when someone merged them by hand.
func (t taskCode) landed(ctx context.Context, code codebase.Code) (landed []string, built bool, err error) {
	code.Base, code.Merged, code.Background = t.base, t.task.Merged, true
	if t.task.Branch != "" {
		code.Places = map[string]codebase.Place{t.task.ID: {Remote: code.Remote, Branch: t.task.Branch}}
	}
	up, err := code.Look(ctx, t.task.ID)
	if err != nil {
		return nil, false, err
	}
	if t.review != nil {
		fate, err := code.FateOf(ctx, up, *t.review)
		if err != nil {
			return nil, false, err
		}
		landed, code.Merged = fate.Merged, slices.Concat(code.Merged, fate.Merged)
	}
	for _, commit := range t.commits {
		has, err := code.HasLanded(ctx, up, commit)
		if err != nil {
			return nil, false, err
		}
		if has {
			landed = append(landed, commit)
		}
	}
	return landed, slices.ContainsFunc(landed, func(commit string) bool { return !code.Reaches(ctx, up.Tip, commit) }), nil
}

func errUnlanded(task *claims.Task, from string) error {
	if task.Status == claims.Review {
		return fault.New(fault.Unlanded, "%s is in review, and not all of its commits have been merged.", task.ID).
			WithHint("It is done by itself once they are. If they are not to land as they are: `collab done %s --without-code`.", task.ID)
	}
	land := task.ID
	if from != "" {
		land += " --from " + text.ShellWord(text.Line(from, 200))
	}
	return fault.New(fault.Unlanded, "%s has commits that have not landed.", task.ID).
		WithHint("`collab land %s` lands them and finishes it. If they are not to land: `collab done %s --without-code`.", land, task.ID)
}
