package runner

import (
	"context"
	"errors"
	"strings"

	"collab/claims"
	"collab/gitstate/git"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/attempts"
	"collab/internal/domain/landings"
	"collab/internal/domain/queue"
	"collab/internal/feature/decisions"
	"collab/internal/feature/landing"
	"collab/internal/feature/tasks"
	"collab/internal/leaf/fault"
	"collab/internal/runtime/ops"
)

// deliver hands built work in, and reports whether the job is through with the task.
func (t *task) deliver(ctx context.Context, now standing, record attempts.Record) (over bool, err error) {
	// The work was built for the present terms, so its brief had these overrides.
	if len(now.overrides) > 0 {
		if _, err := ops.Do(ctx, t.agent, decisions.Ack, decisions.AckRequest{IDs: now.overrides}); err != nil {
			return false, err
		}
	}
	head, _, _ := strings.Cut(record.Built, " ")
	if now.task.Type == claims.Coding {
		err = t.land(ctx)
	} else {
		err = t.handInResult(ctx, record.Result, t.hasCommits(head))
	}
	if err == nil {
		return true, nil
	}
	switch attempts.Respond(err) {
	case attempts.SendBack:
		return false, t.rejected(ctx, err, now, record)
	case attempts.WaitOut:
		return false, t.waitOut(ctx, err)
	default:
		return false, err
	}
}

// inWorktree is the job's agent, calling from the task's worktree.
func (t *task) inWorktree() *ops.Client {
	c := *t.agent
	c.Caller.Repo, c.Caller.Dir, c.Progress = t.worktree, t.place.Path, progress{t}
	return &c
}

func (t *task) land(ctx context.Context) error {
	t.status("Landing %s.", t.id)
	t.log.note("Landing", "")
	landed, err := ops.Do(ctx, t.inWorktree(), landing.Land, landing.LandRequest{Pushing: landing.Pushing{ID: t.id, Yes: true}})
	switch {
	case err != nil:
		return err
	case landed.State == claims.Review:
		return t.finish(&t.result.Review, "%s is in review, on %s.", t.id, landed.Branch)
	default:
		return t.finish(&t.result.Landed, "Landed %s on %s as %s.", t.id, landed.Branch, landings.Short(landed.Commit))
	}
}

// handInResult finishes a research or decision task. Any commits of its own land too.
func (t *task) handInResult(ctx context.Context, result string, hasCommits bool) error {
	if hasCommits {
		if _, err := ops.Do(ctx, t.agent, tasks.SetResult, tasks.ResultRequest{ID: t.id, Result: result}); err != nil {
			return err
		}
		return t.land(ctx)
	}
	if _, err := ops.Do(ctx, t.agent, tasks.Done, tasks.DoneRequest{ReleaseRequest: tasks.ReleaseRequest{Held: tasks.Held{ID: t.id}}, Result: result}); err != nil {
		return err
	}
	return t.finish(&t.result.Done, "Finished %s with its result.", t.id)
}

// rejected sends work back with landing's own words.
func (t *task) rejected(ctx context.Context, rejection error, before standing, record attempts.Record) error {
	now, failed := look(ctx, t.agent.Fresh(), t.standing)
	if failed != nil || !now.held || now.terms != before.terms {
		return failed // The next step sees what has changed.
	}
	refusal := fault.From(rejection)
	var cause queue.Cause
	if failure, typed := errors.AsType[*queue.Failure](rejection); typed {
		cause = failure.Cause
	}
	setback := attempts.Setback{Kind: attempts.KindOf(cause), Text: refusal.Message}
	if setback.Kind == attempts.Refused {
		setback.Text += "\n" + refusal.Hint
	}
	if cause == queue.Conflicts || cause == queue.Clashes {
		up, err := t.base(ctx)
		if err != nil {
			return err
		}
		merged := func(commit string) bool { return t.code(ctx).Reaches(ctx, git.Heads+landings.Branch(t.id), commit) }
		setback.Base, setback.Overtaken = up.Tip, record.Overtaken(up.Tip, merged)
	}
	return t.sendBack(setback)
}

func (t *task) code(ctx context.Context) codebase.Code {
	return t.agent.Service.Code(ctx, t.inWorktree().Caller).Onto(t.place.Base)
}

// base fetches the branch that the task lands on.
func (t *task) base(ctx context.Context) (codebase.Upstream, error) { return t.code(ctx).Look(ctx) }
