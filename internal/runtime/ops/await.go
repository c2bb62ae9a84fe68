package ops

import (
	"context"
	"time"

	"collab/internal/runtime/spec"
)

// Await parks until something may have changed, keeps polling brisk meanwhile, and returns the tip
// to pass next. That may be the same: the wait also ends at the timeout, when the remote is lost or
// regained, and when this machine queues something. An empty Tip returns promptly. Follow it with
// reads from Client.Cached.
var Await = &Op[AwaitRequest, string]{spec: spec.Op{Name: "await", ReadOnly: true}, hosted: await, parks: true}

// AwaitRequest parks until the state is no longer at Tip.
type AwaitRequest struct {
	Tip     string        `json:"tip"`
	Timeout time.Duration `json:"timeout"`
}

func await(ctx context.Context, c *Call, request AwaitRequest) (string, error) {
	l := c.Link
	l.waiting.Add(1)
	defer l.waiting.Add(-1)
	l.Follow()
	// Someone who waits speeds polling up, unless it is backing off from an outage.
	if l.Engine.Contact().Err == nil {
		l.poller.Nudge()
	}
	tip := func() string {
		snapshot, _ := l.Engine.Cached()
		return snapshot.Tip().String()
	}
	// Reading the tip announces one that another process has stored, so it goes before Changed.
	tip()
	changed := l.Engine.Changed()
	if tip() != request.Tip {
		if l.Engine.Polled() {
			return tip(), nil
		}
		// The first poll gets a moment, so that a view does not open as stale.
		request.Timeout = min(request.Timeout, time.Second)
	}
	select {
	case <-changed:
	case <-time.After(request.Timeout):
	case <-l.Life.Done():
	case <-ctx.Done():
		return "", ctx.Err()
	}
	return tip(), nil
}
