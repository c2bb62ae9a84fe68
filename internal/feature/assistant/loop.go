package assistant

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"collab/internal/leaf/proc"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
)

// checkInterval is the longest that a change of the worker's settings, or of the clock, goes unnoticed.
const checkInterval = time.Second

// Run works through the queue, shows the status, and then goes on taking steps until it is interrupted.
var Run = ops.Flow(spec.Op{Name: "worker run", Summary: "take turns in this process, where there is no daemon"},
	run, func(p *words.Printer, r RunResult) { sayStatus(p, r.StatusResult) },
).AfterShown(func(ctx context.Context, c *ops.Client, r RunResult) error {
	if !r.once {
		c.Service.Log = func(format string, args ...any) { c.Tell(fmt.Sprintf(format, args...)) }
		serve(ctx, c.Service)
	}
	return nil
})

// RunRequest may end the run as soon as the queue is empty, or held up by a failure or the budget.
type RunRequest struct {
	Once bool `cli:"--once" help:"work through the queue, and exit"`
}

// RunResult is the status once the queue has been worked through.
type RunResult struct {
	StatusResult
	once bool
}

func run(ctx context.Context, c *ops.Client, request RunRequest) (RunResult, error) {
	for fresh := true; ; fresh = false {
		next, err := takeStep(ctx, c.Service, fresh)
		if err != nil {
			return RunResult{}, err
		}
		if !next.again && !next.pausing {
			break
		}
		proc.Sleep(ctx, min(next.wait, checkInterval))
	}
	status, err := ops.Do(ctx, c.Cached(), Status, ops.None{})
	if err == nil && !status.On {
		err = isOff(status.Spec)
	}
	return RunResult{status, request.Once}, err
}

// serve takes steps until ctx ends. It costs one look at a file a second while the worker is off.
func serve(ctx context.Context, s *ops.Service) {
	logged := ""
	for ctx.Err() == nil {
		next, err := takeStep(ctx, s, false)
		if err == nil && next.on && !next.again {
			_, err = ops.Do(ctx, s.Background(), ops.Await, ops.AwaitRequest{Tip: next.tip, Timeout: min(cmp.Or(next.wait, checkInterval), checkInterval)})
		}
		if err != nil && ctx.Err() == nil && err.Error() != logged {
			logged = err.Error()
			s.Log("worker: %v", err)
		}
		if err != nil || !next.on {
			proc.Sleep(ctx, checkInterval)
		}
	}
}
