package gitstate

import (
	"context"
	"errors"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/gitstate/tree"
	"collab/internal/leaf/backoff"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
)

// lagPatience is how long a tip that went backwards is taken for a lagging replica.
const lagPatience = 10 * time.Second

func parseHash(hex string) store.Hash { return plumbing.NewHash(hex) }

// Sync fetches what is new and returns the fresh state, trying again after a transient failure.
// If the remote has no such branch, the error is ErrNoBranch.
func (e *Engine) Sync(ctx context.Context) (*Snapshot, error) {
	const attempts = 4
	for attempt := 1; ; attempt++ {
		snapshot, err := e.syncOnce(ctx, transport.Fetch{})
		if attempt == attempts || !isTransient(err) || !proc.Sleep(ctx, retryWait(attempt)) {
			return snapshot, err
		}
	}
}

// Settle is Sync that does not return while it is unclear whether the remote lags or was rewound.
func (e *Engine) Settle(ctx context.Context) (*Snapshot, error) {
	for {
		snapshot, err := e.Sync(ctx)
		if err != nil || e.Known().Behind == nil || !proc.Sleep(ctx, time.Second) {
			return snapshot, err
		}
	}
}

// syncOnce asks the remote once, with what the caller has heard of its tip. A wanted tip comes
// from a rejected push, and so not from a replica.
func (e *Engine) syncOnce(ctx context.Context, request transport.Fetch) (*Snapshot, error) {
	snapshot, err := e.fetch(ctx, request)
	// A store that is damaged, or too far behind to catch up, starts again from the tip alone.
	if errors.Is(err, tree.ErrDamaged) || fault.Is(err, fault.TooLarge) && e.Known().Tip != "" {
		if err = e.Discard(); err == nil {
			snapshot, err = e.fetch(ctx, request)
		}
	}
	if ctx.Err() == nil || err == nil {
		e.noteContact(err)
	}
	return snapshot, err
}

func (e *Engine) fetch(ctx context.Context, request transport.Fetch) (*Snapshot, error) {
	before, err := e.Cached()
	if err != nil {
		return nil, err
	}
	request.Have = before.Tip()
	if before == nil {
		request.Depth = 1
	}
	var tip store.Hash
	err = e.ask(ctx, func(remote transport.Transport) error {
		tip, err = remote.Fetch(ctx, request)
		return err
	})
	if err != nil {
		// A thin pack cannot be completed from a damaged store, and git's words for that vary.
		if isTransient(err) && before != nil && ctx.Err() == nil && e.Contact().Err == nil && errors.Is(e.Verify(), tree.ErrDamaged) {
			return nil, tree.ErrDamaged
		}
		return nil, err
	}
	return e.observe(remoteTip{asked: before.Tip(), tip: tip, certain: !tip.IsZero() && tip == request.Want})
}

// ask makes one request, once the pause that the host asked for is over.
func (e *Engine) ask(ctx context.Context, request func(transport.Transport) error) error {
	const longestWait = 10 * time.Second
	remote, err := e.Transport(ctx)
	if err != nil {
		return err
	}
	if pause := e.pause(); pause > longestWait || !proc.Sleep(ctx, pause) && pause > 0 {
		return fault.New(fault.Throttled, "%s asked for a pause in requests.", e.options.Endpoint).WithHint("Try again in %s.", text.Span(pause))
	}
	return request(remote)
}

func (e *Engine) pause() time.Duration {
	e.mu.Lock()
	defer e.mu.Unlock()
	return time.Until(e.notBefore)
}

// remoteTip is where the remote says that the branch stands.
type remoteTip struct {
	// asked is our tip when the question was put.
	asked, tip store.Hash
	// certain says that it came from the copy that takes writes.
	certain bool
	// built is the tip's tree, if it was made here.
	built *tree.Tx
}

// observe moves this machine's tip forward, and backward only once that is no longer in doubt.
func (e *Engine) observe(seen remoteTip) (*Snapshot, error) {
	e.tipMu.Lock()
	defer e.tipMu.Unlock()
	if !seen.tip.IsZero() {
		if _, err := e.commit(seen.tip); err != nil {
			return nil, tree.Damaged(err)
		}
	}
	var after Known
	err := disk.Update(knownPath(e.options.Dir), func(known *Known) {
		e.updateKnown(known, seen)
		after = *known
	})
	if err != nil {
		return nil, err
	}
	if after.Deleted {
		return nil, ErrNoBranch
	}
	if after.Tip != seen.tip.String() {
		seen.built = nil
	}
	return e.load(parseHash(after.Tip), seen.built)
}

func (e *Engine) updateKnown(known *Known, seen remoteTip) {
	now, ours := e.options.Clock(), parseHash(known.Tip)
	forward := !seen.tip.IsZero() && (ours.IsZero() || e.descends(seen.tip, ours))
	switch {
	case forward:
	case known.Deleted && !seen.tip.IsZero() && (seen.certain || ours == seen.asked):
		// A branch that comes back has a new root, however old its commits look.
	case ours != seen.asked:
		return // A newer answer has arrived since this one was asked for.
	case seen.tip.IsZero():
		known.Deleted = true
		return
	case !seen.certain && e.precedes(seen.tip, ours):
		if known.Behind == nil || !now.Follows(*known.Behind) {
			known.Behind = &now
		}
		if now.Uptime-known.Behind.Uptime < lagPatience {
			return
		}
	}
	if !forward {
		known.Rewritten, known.Superseded = true, known.Tip
	}
	if seen.tip != ours || now.Wall.Sub(known.SyncedAt).Abs() > syncedResolution {
		known.SyncedAt = now.Wall.UTC()
	}
	known.Tip, known.Deleted, known.Behind, known.Stale = seen.tip.String(), false, nil, Fresh
}

func isTransient(err error) bool {
	failure, ok := errors.AsType[*transport.Failure](err)
	return ok && failure.Transient
}

func retryWait(failures int) time.Duration {
	return backoff.Spread(backoff.Doubling{First: 50 * time.Millisecond, Longest: 2 * time.Second}.After(failures), 0.5)
}
