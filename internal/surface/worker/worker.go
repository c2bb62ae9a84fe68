// Package worker is the loop that has a worker take its steps. The rules of a turn are in turn,
// its records on the branch in mail, and its local state in notebook.
package worker

import (
	"cmp"
	"context"
	"time"

	"collab/internal/runtime/ops"
)

// glance is the longest that a change of the worker's settings, or of the clock, goes unnoticed.
const glance = time.Second

// Serve takes steps until ctx ends. It costs one look at a file a second while the worker is off.
func Serve(ctx context.Context, service *ops.Service) {
	client := service.Client(ops.Caller{Repo: service.Repo, Dir: service.Repo.Dir(), Background: true, Cached: true})
	complaint := ""
	for ctx.Err() == nil {
		step, err := ops.Do(ctx, client, ops.WorkerStep, ops.WorkerStepRequest{})
		if err == nil && step.On && !step.Again {
			_, err = ops.Do(ctx, client, ops.Await, ops.AwaitRequest{Tip: step.Tip, Timeout: min(cmp.Or(step.Wait, glance), glance)})
		}
		if err != nil && ctx.Err() == nil && err.Error() != complaint {
			complaint = err.Error()
			service.Log("worker: %v", err)
		}
		if err != nil || !step.On {
			rest(ctx, glance)
		}
	}
}

// Drain fetches, and takes steps until the queue is empty, or held up by a failure or the budget.
func Drain(ctx context.Context, client *ops.Client) error {
	for fresh := true; ; fresh = false {
		step, err := ops.Do(ctx, client, ops.WorkerStep, ops.WorkerStepRequest{Fresh: fresh})
		if err != nil || !step.Again && !step.Pausing {
			return err
		}
		rest(ctx, min(step.Wait, glance))
	}
}

func rest(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
