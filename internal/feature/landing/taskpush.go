package landing

import (
	"context"
	"errors"
	"maps"

	"collab/claims"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/state/team"
)

// A taskPush shares a task's commits, for a checkpoint or a review.
type taskPush struct {
	label, task, branch string
	source              codebase.Source
	commit              string
	// listen gives up the atomic push, to hear what the host says.
	listen bool
}

// pushTask pushes to the team's repository or, if the user may not, to their fork, and notes on the
// task where its commits are. change fences it, and gets what the host said.
func pushTask[R any](ctx context.Context, ws *workspace, up codebase.Upstream, push taskPush, change func(*team.Writer, []string) (R, error)) (result R, err error) {
	if push.branch == up.Branch || push.branch == up.Default || push.branch == ws.code.StateBranch {
		return result, fault.New(fault.Invalid, "%s names %s as its branch, which is the team's.", push.task, text.Line(push.branch, 100)).
			WithHint("Take `branch` out of the task's file on the state branch.")
	}
	if err := ws.requireSuperseded(ctx, push.source, up, push.task); err != nil {
		return result, err
	}
	if ws.forkOf(push.task) == "" {
		result, err = pushTaskTo(ctx, ws, up, ws.code.Remote, push, change)
		if _, refused := errors.AsType[*refusedPush](err); !refused || ws.code.Fork == "" {
			return result, err
		}
	}
	return pushTaskTo(ctx, ws, up, ws.code.Fork, push, change)
}

func pushTaskTo[R any](ctx context.Context, ws *workspace, up codebase.Upstream, remote string, push taskPush, change func(*team.Writer, []string) (R, error)) (result R, err error) {
	if place := (codebase.Place{Remote: remote, Branch: push.branch}); place != ws.code.PlaceOf(push.task) {
		ws.code.Places = maps.Clone(ws.code.Places)
		ws.code.Places[push.task] = place
		if up, err = ws.code.Look(ctx, push.task); err != nil {
			return result, err
		}
		if err := ws.requireSuperseded(ctx, push.source, up, push.task); err != nil {
			return result, err
		}
	}
	if up.TaskTip(push.task) != push.commit {
		hooks, err := ws.code.Repo.Hooks(ctx)
		if err == nil {
			err = ws.code.PrePush(ctx, hooks, ws.code.PlaceOf(push.task), up.TaskTip(push.task), push.commit, "Fix what it reports.")
		}
		if err != nil {
			return result, err
		}
	}
	there := *ws
	there.code.Remote, there.atomic, there.heard = remote, ws.atomic && remote == ws.code.Remote && !push.listen, nil
	return pushTaskBranch(ctx, &there, push.label, move{push.branch, up.TaskTip(push.task), push.commit}, func(w *team.Writer) (R, error) {
		ws.rememberPlace(w, push.task)
		return change(w, there.heard)
	})
}

func (ws *workspace) rememberPlace(w *team.Writer, id string) {
	branch, fork := ws.code.PlaceOf(id).Branch, ""
	if branch == landings.Branch(id) {
		branch = ""
	}
	if ws.forkOf(id) != "" {
		fork = text.Redact(ws.forkURL)
	}
	if task := w.Board().Find(id); task != nil && (task.Branch != branch || task.Fork != fork) {
		claims.Update(w.Tx, task, func(t *claims.Task) { t.Branch, t.Fork = branch, fork })
	}
}

// forkOf is the remote of the user's fork, if a task's commits are there.
func (ws *workspace) forkOf(task string) string {
	if ws.code.PlaceOf(task).Remote == ws.code.Fork {
		return ws.code.Fork
	}
	return ""
}

func inFork(branch, fork string) string {
	if fork == "" {
		return branch
	}
	return branch + " in your fork (" + fork + ")"
}
