package landing

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"collab/claims"
	"collab/gitstate/transport"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
	"collab/internal/runtime/ops"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// pushToBase puts the commit on the default branch.
func (l *lander) pushToBase(ctx context.Context) (LandResult, error) {
	moves := []move{{l.up.Branch, l.landing.Base, l.landing.Commit}}
	deletion, err := l.deletion(ctx)
	if err != nil {
		return LandResult{}, err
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
			l.warn("The remote would not delete %s.", deletion[0].branch)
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
			l.record(w, task, landings.Pushing)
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

func (l *lander) record(w *team.Writer, task *claims.Task, stage landings.Stage) {
	landing := l.landing
	landing.Stage, landing.By, landing.At, landing.Rework = stage, w.Me.Agent, w.Now.Second(), task.Rework
	landing.Save(w.Tx)
}

// deletion is the move that removes the task's remote branch, unless that would lose commits.
func (l *lander) deletion(ctx context.Context) ([]move, error) {
	branch, tip := landings.Branch(l.task.ID), l.up.TaskTip(l.task.ID)
	if tip == "" || l.code.PlaceOf(l.task.ID) != (codebase.Place{Remote: l.code.Remote, Branch: branch}) {
		return nil, nil
	}
	superseded, err := l.code.Supersedes(ctx, l.source, l.up, l.task.ID)
	if !superseded {
		l.warn("The remote's %s has commits that did not land, so it was kept.", branch)
		return nil, err
	}
	return []move{{branch, tip, ""}}, nil
}

func (l *lander) deleteTaskBranch(ctx context.Context) {
	if l.code.PlaceOf(l.task.ID).Remote == l.code.Fork {
		if superseded, _ := l.code.Supersedes(ctx, l.source, l.up, l.task.ID); superseded {
			l.code.RemoveTaskBranch(ctx, l.up, l.task.ID)
		}
		return
	}
	deletion, err := l.deletion(ctx)
	if err != nil || len(deletion) > 0 && l.pushAlone(ctx, deletion[0]) != nil {
		l.warn("The remote would not delete %s.", landings.Branch(l.task.ID))
	}
}

func (l *lander) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(l.warnings, warning) {
		l.warnings = append(l.warnings, warning)
	}
}
