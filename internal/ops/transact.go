package ops

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"

	"collab/gitstate"
	"collab/gitstate/transport"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Terms are the particulars of one transaction.
type Terms struct {
	// ID is the operation's id; a random one is used if it is empty.
	ID string
	// Label names the write to the user, should its outcome be unknown for a while.
	Label string
	// Along are refs of the user's code that must move in the same atomic push. See gitstate.Job.
	Along []transport.RefUpdate
	// anonymous is for upkeep and leaving: it enrols no agent, and works in an ended session.
	anonymous bool
}

// Transact runs change on the latest state and pushes the result, after anything in the outbox.
// change runs again after each lost race, so it must change nothing but the state.
func Transact[R any](ctx context.Context, c *Call, terms Terms, change func(*State) (R, error)) (result R, err error) {
	if err := c.Member(); err != nil && (!terms.anonymous || c.participant == nil) {
		return result, err
	}
	job := gitstate.Job{ID: cmp.Or(terms.ID, gitstate.NewID()), Label: terms.Label, Along: terms.Along}
	if job.ID == c.request.ID {
		job.Shared, job.Base, c.wrote = c.request.Repeated, c.request.Base, true
	} else {
		defer c.link.engine.Forget(job.ID)
	}
	job.Run = c.transaction(c.identity(), terms.anonymous, func(s *State) ([]byte, error) {
		result, err := change(s)
		if err != nil {
			return nil, err
		}
		return json.Marshal(result)
	})
	outcome := c.submit(ctx, job)
	if outcome.Err != nil {
		return result, c.explain(outcome.Err)
	}
	if outcome.Result == nil {
		return result, fault.New(fault.UnknownOutcome, "The change was applied, but its result was lost.").WithHint("See `collab status`.")
	}
	if !c.Service.Resident {
		_ = c.link.engine.Tidy(ctx) // A cluttered store is only slower.
	}
	return result, json.Unmarshal(outcome.Result, &result)
}

// transaction wraps a change with what every write does: check the session, enrol the agent,
// and let the machine's renewals ride along.
func (c *Call) transaction(me Identity, anonymous bool, change func(*State) ([]byte, error)) func(*gitstate.Tx) ([]byte, error) {
	return func(tx *gitstate.Tx) (result []byte, err error) {
		defer func() {
			// This runs on the engine's goroutine, where a panic would take other callers' writes with it.
			if panicked := recover(); panicked != nil {
				c.Service.Log("a transaction panicked: %v\n%s", panicked, debug.Stack())
				err = fmt.Errorf("a transaction hit a bug: %v", panicked)
			}
		}()
		c.link.sight(&tx.View)
		s, err := c.state(&tx.View, me)
		if err != nil {
			return nil, err
		}
		s.Tx = tx
		before := tx.Version("")
		if !anonymous {
			if s.Session.Ended() {
				return nil, sessionEnded(s.Session)
			}
			s.enrol(false)
		}
		if result, err = change(s); err == nil && !anonymous && tx.Version("") != before {
			s.renew(ridingShare)
		}
		return result, err
	}
}

func sessionEnded(record *session.Session) error {
	return fault.New(fault.Ended, "This session was ended by %s.", text.Line(record.EndedBy, 80)).
		WithHint("Everything is still there to read. `collab start` opens it again.")
}
