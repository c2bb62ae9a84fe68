package runner

import (
	"context"
	"time"

	"collab/internal/leaf/proc"
	"collab/internal/runtime/ops"
)

// lookInterval is how often a job looks although nothing was committed, since leases expire.
const lookInterval = 2 * time.Second

// wake ends each job's wait, or else its next one.
func (r *runner) wake() {
	for _, j := range r.jobs {
		select {
		case j.woken <- struct{}{}:
		default:
		}
	}
}

// await returns at a change, at the end of ctx, or after at most longest.
func (j *job) await(ctx context.Context, longest time.Duration) {
	select {
	case <-j.woken:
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
		tip = moved
		r.wake()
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
