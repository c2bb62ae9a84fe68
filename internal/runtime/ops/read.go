package ops

import (
	"cmp"
	"context"
	"errors"
	"time"

	"collab/gitstate"
	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/state/local"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Reading is the team's state in a read, with the way to this clone's history and local state.
type Reading struct {
	*team.Reader
	Call     *Call
	Snapshot *gitstate.Snapshot
	Age      view.Age

	ctx context.Context
}

// Look runs look on the state: the daemon's latest poll, or else a fresh one. It may run it twice.
// A member who is offline gets the last state, marked stale.
func Look[R any](ctx context.Context, c *Call, look func(*Reading) (R, error)) (result R, err error) {
	err = c.Read(ctx, func(r *Reading) error {
		result, err = look(r)
		if err == nil {
			view.Fill(&result, r.Age, r.Broken)
		}
		return err
	})
	return result, err
}

// Read is Look for a function with no result.
func (c *Call) Read(ctx context.Context, look func(*Reading) error) error {
	if c.request.Op != "" { // The daemon's own upkeep is nobody looking.
		c.Link.poller.Look()
	}
	polled := c.Service.Resident && c.Link.Engine.Polled()
	fresh := c.Caller.Fresh || !c.Caller.Cached && !polled
	for rebuilt := false; ; {
		snapshot, stale, err := c.snapshot(ctx, fresh)
		if err == nil && c.GoHome(snapshot) {
			continue
		}
		if err == nil {
			err = c.look(ctx, snapshot, stale, look)
		}
		switch {
		case errors.Is(err, tree.ErrDamaged) && !rebuilt && !c.Caller.Cached:
			if err := c.Link.Engine.Discard(); err != nil {
				return err
			}
			rebuilt, fresh = true, true
		case fault.Is(err, fault.NotFound) && !fresh && !c.Caller.Cached:
			fresh = true // It may have been added since the last poll.
		default:
			return c.Explain(err)
		}
	}
}

func (c *Call) snapshot(ctx context.Context, fresh bool) (snapshot *gitstate.Snapshot, stale gitstate.Staleness, err error) {
	const offlinePatience = 12 * time.Second
	engine := c.Link.Engine
	cached, cacheErr := engine.Cached()
	stale, failure := engine.Staleness(), engine.Contact().Err
	unusable := cached == nil || errors.Is(failure, gitstate.ErrNoBranch)
	if fresh || unusable && !c.Caller.Cached {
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
	offline := fault.ClassOf(failure) == fault.Remote || fault.Is(failure, fault.LocalDisk)
	if cached != nil && (failure == nil || offline && (c.Participant != nil || c.Caller.Cached)) {
		return cached, cmp.Or(gitstate.StalenessAfter(failure), stale), nil
	}
	return nil, stale, cmp.Or(failure, cacheErr, error(fault.New(fault.Unreachable, "The state has not been fetched yet.").WithHint("Run `collab status`.")))
}

// afterSync uses the contact for what the daemon would otherwise do.
func (c *Call) afterSync(ctx context.Context, snapshot *gitstate.Snapshot) *gitstate.Snapshot {
	if c.Service.Resident {
		return snapshot
	}
	_ = c.Link.Engine.Tidy(ctx) // A cluttered store is only slower.
	if c.Participant != nil && c.Deliver(ctx) > 0 {
		latest, _ := c.Link.Engine.Cached()
		return cmp.Or(latest, snapshot)
	}
	return snapshot
}

func (c *Call) look(ctx context.Context, snapshot *gitstate.Snapshot, stale gitstate.Staleness, look func(*Reading) error) error {
	state := snapshot.View()
	if c.Participant != nil {
		// This machine sees its own lazy writes before they are pushed.
		state = c.overlay(state, list.Keep(c.Service.Local.Outbox().Waiting(), func(item local.Item) bool { return item.Lazy }))
	}
	reader, err := c.Reader(state, c.Identity())
	if err == nil {
		age := view.Age{Stale: stale != gitstate.Fresh, StaleReason: stale, SyncedAt: c.Link.Engine.SyncedAt().UTC().Truncate(time.Second)}
		err = look(&Reading{Reader: reader, Call: c, Snapshot: snapshot, Age: age, ctx: ctx})
	}
	return cmp.Or(state.Err(), err)
}

// CheckActive refuses an agent that has left, even in the background, and any call once the
// session has ended. A client's hooks have nothing to say then.
func (r *Reading) CheckActive() error {
	if r.Call.Slot.Left {
		return NotJoined("This agent has left the session.")
	}
	return cmp.Or(r.Call.Member(), r.Session.CheckOpen())
}
