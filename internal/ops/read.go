package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"collab/claims"
	"collab/gitstate"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	recovery "collab/recover"
)

// Read runs look on the state: the daemon's latest poll, or else a fresh one. It may run it twice.
// A member who is offline gets the last state, marked stale.
func (c *Call) Read(ctx context.Context, look func(*State) error) error {
	if c.request.Op != "" { // The daemon's own upkeep is nobody looking.
		c.link.poller.Look()
	}
	polled := c.Service.Resident && c.link.engine.Polled()
	fresh := c.Caller.Fresh || !c.Caller.Cached && !polled
	for rebuilt := false; ; {
		snapshot, stale, err := c.snapshot(ctx, fresh)
		if err == nil && c.goHome(snapshot) {
			continue
		}
		if err == nil {
			err = c.look(snapshot, stale, look)
		}
		switch {
		case errors.Is(err, gitstate.ErrDamaged) && !rebuilt && !c.Caller.Cached:
			if err := c.link.engine.Discard(); err != nil {
				return err
			}
			rebuilt, fresh = true, true
		case fault.Is(err, fault.NotFound) && !fresh && !c.Caller.Cached:
			fresh = true // It may have been added since the last poll.
		default:
			return c.explain(err)
		}
	}
}

func (c *Call) snapshot(ctx context.Context, fresh bool) (snapshot *gitstate.Snapshot, stale gitstate.Staleness, err error) {
	const offlinePatience = 12 * time.Second
	engine := c.link.engine
	cached, cacheErr := engine.Cached()
	stale, failure := engine.Staleness(), engine.Contact().Err
	if fresh || cached == nil && !c.Caller.Cached || errors.Is(failure, gitstate.ErrNoBranch) && !c.Caller.Cached {
		if cached != nil {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, offlinePatience)
			defer cancel()
		}
		if snapshot, failure = engine.Sync(ctx); failure == nil {
			return c.afterSync(ctx, snapshot), gitstate.Fresh, nil
		}
	}
	if errors.Is(failure, context.DeadlineExceeded) {
		failure = engine.ErrSilent()
	}
	offline := fault.From(failure) != nil && fault.From(failure).Code.Exit() == fault.Unreachable.Exit() || fault.Is(failure, fault.LocalDisk)
	if cached != nil && (failure == nil || offline && (c.participant != nil || c.Caller.Cached)) {
		return cached, cmp.Or(gitstate.StalenessAfter(failure), stale), nil
	}
	return nil, stale, cmp.Or(failure, cacheErr, error(fault.New(fault.Unreachable, "The state has not been fetched yet.").WithHint("Run `collab status`.")))
}

// afterSync uses the contact for what the daemon would otherwise do.
func (c *Call) afterSync(ctx context.Context, snapshot *gitstate.Snapshot) *gitstate.Snapshot {
	if c.Service.Resident {
		return snapshot
	}
	_ = c.link.engine.Tidy(ctx) // A cluttered store is only slower.
	if c.participant != nil && c.deliver(ctx, nil) > 0 {
		latest, _ := c.link.engine.Cached()
		return cmp.Or(latest, snapshot)
	}
	return snapshot
}

func (c *Call) look(snapshot *gitstate.Snapshot, stale gitstate.Staleness, look func(*State) error) error {
	view := snapshot.View()
	c.link.sight(view)
	if c.participant != nil {
		view = c.withLazyItems(view)
	}
	s, err := c.state(view, c.identity())
	if err == nil {
		s.Snapshot, s.Stale, s.StaleReason = snapshot, stale != gitstate.Fresh, stale
		err = look(s)
	}
	return cmp.Or(view.Err(), err)
}

// explain puts the engine's errors into words that name the next step.
func (c *Call) explain(err error) error {
	switch {
	case errors.Is(err, gitstate.ErrNoBranch) && c.participant != nil:
		return fault.New(fault.NoSession, "The state branch is gone: %s has been deleted.", c.link).
			WithHint("Run `collab recover` to restore it from this clone, or `collab leave` to let it go.")
	case errors.Is(err, gitstate.ErrNoBranch):
		return fault.New(fault.NoSession, "There is no session: %s does not exist.", c.link).
			WithHint("If your team keeps its state elsewhere, add --remote NAME or --branch NAME. If it was deleted, a member can restore it with `collab recover`. Otherwise begin one with `collab start`.")
	case errors.Is(err, session.ErrNotASession):
		return fault.New(fault.NoSession, "There is no session: %s has no %s.", c.link, session.File).
			WithHint("Choose another branch with --branch NAME, or bring that file back with plain git.")
	case errors.Is(err, gitstate.ErrDamaged):
		return needsRecovery(recovery.Classify(recovery.Facts{Participant: recovery.Present, Enabled: true, StoreDamaged: true}))
	default:
		return err
	}
}

// alerts returns, once each, what happened behind the caller's back.
func (c *Call) alerts() (alerts []string) {
	snapshot, _ := c.link.engine.Cached()
	if c.participant == nil || c.Caller.Background || c.Caller.Cached || snapshot == nil {
		return nil
	}
	for _, doubt := range c.link.engine.Settled(snapshot) {
		outcome := "was not applied"
		if doubt.Applied {
			outcome = "was applied after all"
		}
		alerts = append(alerts, fmt.Sprintf("An earlier `%s`, whose outcome was unknown, %s.", doubt.Label, outcome))
	}
	view := snapshot.View()
	c.link.sight(view)
	s, err := c.state(view, c.identity())
	if err != nil {
		return alerts
	}
	return slices.Concat(alerts, c.Service.outbox().unreported(), c.lostLeases(s, snapshot))
}

// lostLeases compares what the agent holds with what it held after its last command.
func (c *Call) lostLeases(s *State, snapshot *gitstate.Snapshot) (alerts []string) {
	var held []string
	for _, claim := range claims.HeldBy(s.View, s.Me.Actor) {
		held = append(held, claim.Task)
	}
	if slices.Equal(held, c.seat.Held) && c.seat.FirstTip != "" || s.View.Err() != nil {
		return nil
	}
	// If this cannot be stored, the agent is told again.
	_ = c.changeSeat(func(own *seat) {
		for _, task := range own.Held {
			_, _, err := s.Board().Fence(s.Me.Actor, task, 0)
			if fault.Is(err, fault.LeaseLost) && !c.gaveUp(s, task) {
				alerts = append(alerts, err.Error()+" Stop work on it.")
			}
		}
		own.Held, own.FirstTip = held, cmp.Or(own.FirstTip, snapshot.Tip().String())
	})
	return alerts
}

// gaveUp reports whether the agent itself handed the task on.
func (c *Call) gaveUp(s *State, task string) bool {
	claim := s.Board().Claim(task)
	return claim != nil && claim.HandedBy == s.Me.Agent
}
