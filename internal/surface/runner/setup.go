package runner

import (
	"context"

	"collab/internal/adapter/codebase"
	"collab/internal/domain/attempts"
	"collab/internal/feature/landing"
	"collab/internal/feature/landing/queuing"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
)

// retrySetup runs a failed set-up command again. If it fails only with the task's commits, the
// task goes back to its agent.
func (t *task) retrySetup(ctx context.Context) error {
	if err := t.waitForSetup(ctx); err != nil {
		return err
	}
	// The base goes first, so that a hiccup which ends between the two is not held against the task.
	onlyItsCommits, err := t.setupPassesWithoutCommits(ctx)
	if err != nil {
		return err
	}
	if err := t.open(ctx, landing.WorkRequest{ID: t.id}); err != nil || t.place.SetupFailure == "" || !onlyItsCommits {
		return err
	}
	t.setupFailed = nil
	words := "The set-up passes on the base, but not on this branch. Mend that, and commit.\n"
	return t.sendBack(attempts.Setback{Kind: attempts.SetupFailed, Text: words + t.place.SetupFailure})
}

// waitForSetup waits longer after each failure. Its error, once there have been too many, stops the run.
func (t *task) waitForSetup(ctx context.Context) error {
	failures := len(t.setupFailed)
	if failures == 0 {
		return nil
	}
	failingFor := t.setupFailed[failures-1] - t.setupFailed[0]
	wait, again := attempts.SetupWait(failures, failingFor)
	if !again {
		return fault.New(fault.VerifyFailed, "The set-up keeps failing on a clean checkout of %s (%d tries in %s), so no task can be built. %s",
			t.place.Base, failures, text.Span(failingFor), t.place.SetupFailure).
			WithHint("No task has failed for it. Mend that, or give this clone a command of its own with `collab config setup COMMAND`.")
	}
	t.event("Setting %s up again in %s. %s", t.id, wait, t.place.SetupFailure)
	proc.Sleep(ctx, wait)
	return ctx.Err()
}

// setupPassesWithoutCommits reports whether the task has commits, and the set-up passes on the base alone.
func (t *task) setupPassesWithoutCommits(ctx context.Context) (bool, error) {
	head, err := t.head(ctx)
	if err != nil || !t.hasCommits(head) {
		return false, err
	}
	inForce, err := look(ctx, t.agent.Cached(), commandsInForce)
	if err != nil {
		return false, err
	}
	base, err := t.base(ctx)
	if err != nil {
		return false, err
	}
	code := t.code(ctx)
	code.Limit = queuing.FirstLimit(t.client.Service.Local)
	verdict, err := code.Verify(ctx, codebase.Check{Setup: inForce.setup, Task: t.id, Commit: base.Tip, Base: base.Tip})
	return verdict.Passed(), err
}
