package runner

import (
	"context"
	"errors"
	"time"

	"collab/claims"
	"collab/internal/domain/attempts"
	"collab/internal/domain/queue"
	"collab/internal/leaf/backoff"
	"collab/internal/leaf/fault"
	"collab/internal/runtime/ops"
)

// waitOut returns once it is worth landing again after a freeze or a broken base. Meanwhile the
// job takes any task that mends it.
func (t *task) waitOut(ctx context.Context, refusal error) error {
	t.log.note("Waiting", refusal.Error())
	if fault.Is(refusal, fault.Frozen) {
		return t.waitWhile(ctx, t.request.Match, refusal.Error(), func(r *ops.Reading) (bool, error) { return r.Session.Freeze != nil, nil })
	}
	failure, typed := errors.AsType[*queue.Failure](refusal)
	if !typed {
		failure = &queue.Failure{Cause: queue.BaseFailsHere}
	}
	broken, err := t.base(ctx)
	if err != nil {
		return err
	}
	known, err := look(ctx, t.agent.Cached(), func(r *ops.Reading) (queue.Base, error) { return queue.ReadBase(r.View, broken.Branch), nil })
	if err != nil {
		return err
	}
	t.waits++
	if t.record().MustMakePass(failure.Cause, known, t.waits) {
		words := "Verify fails on the base alone, and is not known to have passed there, so this task must make it pass.\n"
		return t.sendBack(attempts.Setback{Kind: attempts.NeverPassed, Text: words + refusal.Error()})
	}
	again, looks, lookAt := time.Now().Add(attempts.BaseWait(failure.Cause, t.waits)), 0, time.Now()
	return t.waitWhile(ctx, claims.Match{}, "verify fails on "+broken.Branch+" alone.", func(r *ops.Reading) (bool, error) {
		base := queue.ReadBase(r.View, broken.Branch)
		fix := r.FixTask(base)
		switch {
		case base.Tip != known.Tip, failure.Fix != "" && fix == nil, time.Now().After(again):
			return false, nil
		case fix != nil && fix.Status == claims.Failed && !t.request.Stay:
			return false, errUnmended(broken.Branch, fix.ID)
		case time.Now().Before(lookAt):
			return true, nil
		}
		// A plain push says nothing on the state branch.
		looks++
		lookAt = time.Now().Add(backoff.Doubling{First: lookInterval, Longest: time.Minute}.After(looks))
		now, err := t.base(ctx)
		return err != nil || now.Tip == broken.Tip, nil
	})
}

func errUnmended(branch, fix string) error {
	return fault.New(fault.Unconfirmed, "Verify fails on %s, and %s, which was to mend it, has failed. Nothing can land.", branch, fix).
		WithHint("`collab task show %s` has the reason. Mend it, or try again with `collab task reopen %[1]s`.", fix)
}

// waitWhile also ends when the task is lost or changed.
func (t *task) waitWhile(ctx context.Context, fixes claims.Match, why string, lasts func(*ops.Reading) (bool, error)) error {
	for ctx.Err() == nil {
		waiting, err := look(ctx, t.agent.Cached(), func(r *ops.Reading) (bool, error) {
			if now, err := t.standing(r); err != nil || !now.held {
				return false, err
			}
			return lasts(r)
		})
		if err != nil || !waiting {
			return err
		}
		t.status("%s waits: %s", t.id, why)
		mended, err := t.mend(ctx, fixes, t.id)
		if err := t.endure(ctx, err); err != nil {
			return err
		}
		if !mended {
			t.await(ctx, lookInterval)
		}
	}
	return ctx.Err()
}
