package landing

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"collab/claims"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/landings"
	"collab/internal/leaf/list"
	"collab/internal/runtime/ops"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// settle closes the landings whose fate the default branch shows, and returns the tasks that this
// finished. It is safe at any moment, also while their pushes are under way.
func settle(ctx context.Context, call *ops.Call, code codebase.Code, up codebase.Upstream, open []landings.Landing, how landings.Settling) (_ []LandResult, err error) {
	fates, due := make([]landings.Fate, len(open)), false
	for i, landing := range open {
		if fates[i], err = code.FateOf(ctx, up, landing); err != nil {
			return nil, err
		}
		due = due || landing.Next(fates[i], how) != landings.Wait
	}
	if !due {
		return nil, nil
	}
	finished, err := ops.Transact(ctx, call, ops.Push{NoAgent: true}, func(w *team.Writer) (finished []LandResult, _ error) {
		for i, seen := range open {
			current := seen.Current(w.View)
			if current == nil {
				continue
			}
			if task := w.Board().Find(current.Task); task != nil && len(fates[i].Merged) > 0 {
				claims.AddMerged(w.Tx, task, fates[i].Merged)
			}
			switch landing := *current; landing.Next(fates[i], how) {
			case landings.Arrive:
				if result, ok := closeArrived(w, landing, fates[i].Commit, up.Branch); ok {
					finished = append(finished, result)
				}
			case landings.Forget:
				landing.Close(w.Tx)
			case landings.Interrupt:
				landing.Stage = landings.Interrupted
				landing.Save(w.Tx)
				w.Event("landing", landing.Task, "found that %s's landing of %s had not arrived", landing.By, landing.Task)
			case landings.Wait:
			}
		}
		return finished, nil
	})
	for i, landing := range open {
		done := slices.ContainsFunc(finished, func(result LandResult) bool { return result.Task == landing.Task })
		if done && code.MayRemove(up, landing.Task) && slices.Contains(fates[i].Merged, up.TaskTip(landing.Task)) {
			code.RemoveTaskBranch(ctx, up, landing.Task)
		}
	}
	return finished, err
}

// closeArrived closes a landing whose code is on the default branch, and changes its task in the
// name of whoever landed it.
func closeArrived(w *team.Writer, seen landings.Landing, commit, branch string) (result LandResult, finished bool) {
	landing := seen.Current(w.View)
	if landing == nil {
		return result, false
	}
	landing.Close(w.Tx)
	author, task := w.As(landing.By), w.Board().Find(landing.Task)
	switch landing.EffectOn(task, w.Flags().MayFinish(landing.Task) != nil) {
	case landings.Finishes:
		return finishLanded(author, task, commit, branch), true
	case landings.Reopens:
		note := fmt.Sprintf("landed on %s as %s, before an override that it does not heed", branch, landings.Short(commit))
		claims.Annotate(w.Tx, claims.Reopen(w.Tx, task), landing.By, w.Now.Second(), note)
		author.Event("landing", task.ID, "%s: %s", task.ID, note)
	case landings.NoEffect:
	}
	return result, false
}

// finishLanded makes a task done, now that its code is on the default branch.
func finishLanded(w *team.Writer, task *claims.Task, commit, branch string) LandResult {
	for _, overtaken := range landings.Open(w.View, task.ID) {
		overtaken.Close(w.Tx)
	}
	landings.DropCheckpoint(w.Tx, task.ID, true)
	note := fmt.Sprintf("landed on %s as %s", branch, landings.Short(commit))
	return LandResult{Finish: view.EndTask(w, task, claims.Ending{Status: claims.Done, Note: note}), Commit: commit, Branch: branch}
}

// openLandings lists the landings that still matter, as this clone last saw them.
func openLandings(ctx context.Context, call *ops.Call) ([]landings.Landing, error) {
	return ops.Look(ctx, call.Cached(), func(r *ops.Reading) ([]landings.Landing, error) {
		return list.Keep(landings.Open(r.View, ""), func(landing landings.Landing) bool { return landing.Matters(r.Board().Find(landing.Task)) }), nil
	})
}

// settleAll looks for every open landing on the default branch, and moves no ref of the user's.
func settleAll(ctx context.Context, call *ops.Call, how landings.Settling) ([]LandResult, error) {
	open, err := openLandings(ctx, call)
	if err != nil || len(open) == 0 {
		return nil, err
	}
	ws, err := newWorkspace(ctx, call)
	if err != nil {
		return nil, err
	}
	ws.code.Background = true
	groups, err := ops.Look(ctx, call.Cached(), func(r *ops.Reading) ([]baseGroup, error) {
		return ws.byBase(r.Reader, list.Map(open, func(landing landings.Landing) string { return landing.Task })), nil
	})
	var all []LandResult
	for _, group := range groups {
		if len(group.tasks) == 0 {
			continue
		}
		var finished []LandResult
		up, failure := group.code.Look(ctx, group.tasks...)
		if failure == nil {
			theirs := list.Keep(open, func(landing landings.Landing) bool { return slices.Contains(group.tasks, landing.Task) })
			finished, failure = settle(ctx, call, group.code, up, theirs, how)
		}
		all, err = append(all, finished...), cmp.Or(err, failure)
	}
	return all, err
}
