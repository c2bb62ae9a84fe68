package runner

import (
	"context"
	"sync"
	"time"

	"collab/internal/leaf/proc"
	"collab/internal/runtime/ops"
)

// lookInterval is how often a job looks although nothing was committed, since leases expire.
const lookInterval = 2 * time.Second

// A signal wakes everyone who waits for it. The zero value is ready.
type signal struct {
	mu     sync.Mutex
	raised chan struct{}
}

// next is closed by the next raise. Take it before reading what the signal is about.
func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.raised == nil {
		s.raised = make(chan struct{})
	}
	return s.raised
}

func (s *signal) raise() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.raised != nil {
		close(s.raised)
	}
	s.raised = nil
}

// await returns at a change, at the end of ctx, or after at most longest.
func await(ctx context.Context, changed <-chan struct{}, longest time.Duration) {
	select {
	case <-changed:
	case <-time.After(longest):
	case <-ctx.Done():
	}
}

// follow wakes the jobs at each new commit. Waiting also brings back a daemon that has died.
func (r *runner) follow(ctx context.Context) {
	watcher := r.client.Cached()
	watcher.Caller.Background = true
	for tip := ""; ctx.Err() == nil; {
		moved, err := ops.Do(ctx, watcher, ops.Await, ops.AwaitRequest{Tip: tip, Timeout: 15 * time.Second})
		if err != nil {
			proc.Sleep(ctx, lookInterval) // The jobs' own calls report it.
			continue
		}
		tip = moved.Tip
		r.changes.raise()
	}
}

// standInForDaemon renews the jobs' leases from this process while no daemon does.
func (r *runner) standInForDaemon(ctx context.Context) {
	for proc.Sleep(ctx, time.Second) {
		if daemon := r.client.Daemon; daemon == nil || !daemon.Info(ctx).Running {
			_ = r.client.Service.Tick(ctx) // The next one tries again.
		}
	}
}
