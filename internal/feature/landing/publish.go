package landing

import (
	"context"
	"errors"

	"collab/gitstate/transport"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
	"collab/internal/runtime/ops"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// pushToBase puts the commit on the default branch.
func (l *lander) pushToBase(ctx context.Context) (LandResult, error) {
	moves := []move{{l.up.Branch, l.landing.Base, l.landing.Commit}}
	var deletion []move
	if l.forkOf(l.task.ID) == "" && l.branchMayGo(ctx) {
		deletion = []move{{landings.Branch(l.task.ID), l.up.TaskTip(l.task.ID), ""}}
	}
	finish := func(w *team.Writer) (LandResult, error) {
		task, err := l.fenceOnBase(w)
		if err != nil {
			return LandResult{}, err
		}
		result := finishLanded(w, task, l.landing.Commit, l.up.Branch)
		l.noteLanding(w)
		return result, nil
	}
	unpublish := l.place.Deletion()
	result, err := pushTogether(ctx, l.workspace, "land", append(moves, deletion...), finish, unpublish...)
	if err == nil && len(unpublish) > 0 {
		l.place.Deleted(ctx)
	}
	if _, refused := errors.AsType[*refusedPush](err); refused && len(deletion)+len(unpublish) > 0 {
		// Some hosts allow no deletions.
		if result, err = pushTogether(ctx, l.workspace, "land", moves, finish); err == nil && len(deletion) > 0 {
			l.progress.Warn("The remote would not delete %s.", deletion[0].branch)
		}
	}
	if errors.Is(err, transport.ErrNoAtomic) {
		return l.pushInSteps(ctx, moves[0])
	}
	return result, err
}

// pushInSteps records the landing under the fence, pushes the code, and then finishes the task.
// Whoever comes upon the record can tell from the default branch how far it got.
func (l *lander) pushInSteps(ctx context.Context, code move) (LandResult, error) {
	if _, err := ops.Transact(ctx, l.call, ops.Push{Label: "land"}, func(w *team.Writer) (ops.None, error) {
		task, err := l.fenceOnBase(w)
		if err == nil {
			landing := l.landing
			landing.Stage, landing.By, landing.At, landing.Rework = landings.Pushing, w.Me.Agent, w.Now.Second(), task.Rework
			landing.Save(w.Tx)
			w.Event("landing", task.ID, "is landing %s as %s", task.ID, landings.Short(code.to))
		}
		return ops.None{}, err
	}); err != nil {
		return LandResult{}, err
	}
	if err := l.pushAlone(ctx, code); err != nil && !(fault.Is(err, fault.UnknownOutcome) && l.arrived(ctx)) {
		return LandResult{}, err
	}
	result, err := ops.Transact(ctx, l.call, ops.Push{Label: "land", NoAgent: true}, func(w *team.Writer) (LandResult, error) {
		l.noteLanding(w)
		if result, finished := closeArrived(w, l.landing, code.to, code.branch); finished {
			return result, nil
		}
		task, err := w.Board().Task(l.task.ID)
		if err != nil {
			return LandResult{}, err
		}
		result := LandResult{Finish: view.Unchanged(&w.Reader, task), Commit: code.to, Branch: code.branch}
		result.Already = false // The code is new on the branch, whatever became of the task.
		return result, nil
	})
	if err != nil {
		return result, fault.From(err).WithHint("The code is on %s, but the task is not marked done yet. Run `collab land %s` or `collab recover` to finish.", code.branch, l.task.ID)
	}
	l.deleteTaskBranch(ctx)
	return result, nil
}

// arrived reports whether a push whose answer was lost is known to have succeeded.
func (l *lander) arrived(ctx context.Context) bool {
	up, err := l.code.Look(ctx)
	if err != nil {
		return false
	}
	fate, err := l.code.FateOf(ctx, up, l.landing)
	return err == nil && fate.Commit != ""
}

// branchMayGo reports whether the task has a remote branch that can be removed without losing commits.
func (l *lander) branchMayGo(ctx context.Context) bool {
	if !l.code.MayRemove(l.up, l.task.ID) {
		return false
	}
	superseded, err := l.code.Supersedes(ctx, l.source, l.up, l.task.ID)
	if err != nil || !superseded {
		l.progress.Warn("The remote's %s has commits that did not land, so it was kept.", landings.Branch(l.task.ID))
		return false
	}
	return true
}

func (l *lander) deleteTaskBranch(ctx context.Context) {
	if l.branchMayGo(ctx) && l.code.RemoveTaskBranch(ctx, l.up, l.task.ID) != "" {
		l.progress.Warn("The remote would not delete %s.", landings.Branch(l.task.ID))
	}
}
