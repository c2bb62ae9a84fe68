package ops

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"

	"collab/gitstate"
	"collab/gitstate/transport"
	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/runtime/replay"
	"collab/internal/state/team"
)

// Push is the particulars of one transaction.
type Push struct {
	// Label names the write to the user, should its outcome be unknown for a while.
	Label string
	// Along are refs of the user's code that must move in the same atomic push. See gitstate.Job.
	Along []transport.RefUpdate
	// NoAgent is for upkeep and leaving: it enrols no agent, and works in an ended session.
	NoAgent bool

	// call is set if a teammate may carry the write.
	call json.RawMessage
}

// Transact runs change on the latest state and pushes the result, after anything in the outbox.
// change runs again after each lost race, so it must change nothing but the state.
func Transact[R any](ctx context.Context, c *Call, push Push, change func(*team.Writer) (R, error)) (result R, err error) {
	if err := c.Member(); err != nil && (!push.NoAgent || c.Participant == nil) {
		return result, err
	}
	job := gitstate.Job{ID: gitstate.NewID(), Label: push.Label, Along: push.Along, Call: push.call}
	if c.request.ID != "" && !c.wrote {
		// Under the request's own id, a client that loses its daemon can learn the outcome.
		job.ID, job.Shared, job.Base, c.wrote = c.request.ID, c.request.Repeated, c.request.Base, true
	} else {
		defer c.Link.Engine.Forget(job.ID)
	}
	job.Run = c.transaction(c.Identity(), push.NoAgent, func(w *team.Writer) ([]byte, error) { return Encode(change(w)) })
	result, err = Submit[R](ctx, c, job)
	if err == nil && !c.Service.Resident {
		_ = c.Link.Engine.Tidy(ctx) // A cluttered store is only slower.
	}
	return result, err
}

// Submit pushes a job whose result comes from Encode, after anything in the outbox. It checks nothing.
func Submit[R any](ctx context.Context, c *Call, job gitstate.Job) (result R, err error) {
	outcome := c.submit(ctx, job)
	if outcome.Err != nil {
		return result, c.Explain(outcome.Err)
	}
	if outcome.Result == nil {
		return result, fault.New(fault.UnknownOutcome, "The change was applied, but its result was lost.").WithHint("See `collab status`.")
	}
	return result, json.Unmarshal(outcome.Result, &result)
}

// transaction gives a change the state as this machine sees it now.
func (c *Call) transaction(me team.Identity, noAgent bool, change func(*team.Writer) ([]byte, error)) func(*tree.Tx) ([]byte, error) {
	return func(tx *tree.Tx) (result []byte, err error) {
		// This runs on the engine's goroutine, where a panic would take other callers' writes with it.
		defer c.Service.survive("a transaction", &err)
		r, err := c.Reader(&tx.View, me)
		if err != nil {
			return nil, err
		}
		w := team.NewWriter(r, tx)
		if noAgent {
			return change(w)
		}
		return replay.Enrolled(w, c.Service.LiveSlots, c.Caller.Background, change)
	}
}

// survive, when deferred, turns a panic into an error.
func (s *Service) survive(what string, err *error) {
	if panicked := recover(); panicked != nil {
		s.Log("%s panicked: %v\n%s", what, panicked, debug.Stack())
		*err = fmt.Errorf("%s hit a bug: %v", what, panicked)
	}
}
