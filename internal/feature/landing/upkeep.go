package landing

import (
	"context"
	"fmt"
	"time"

	"collab/internal/domain/landings"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
)

// retry settles the landings that an answer may turn on: a push that kept a task from changing
// hands, or a merged review for which the daemon's watch is absent or too slow.
func retry(ctx context.Context, c *ops.Client, failure *fault.Error, showsTasks bool) (again bool, err error) {
	if failure != nil && failure.Code == fault.Unsettled {
		call, err := c.Open(ctx)
		if err == nil {
			_, err = settleAll(ctx, call, landings.Settling{Interrupt: true})
		}
		return true, err
	}
	unwatched := failure == nil && showsTasks && (c.Daemon == nil || c.Caller.Fresh)
	waitsForTasks := failure != nil && (failure.Code == fault.NothingReady || failure.Code == fault.Blocked)
	return (unwatched || waitsForTasks) && reviewsMerged(ctx, c), nil
}

// reviewsMerged reports whether a look at the default branch has finished a task. If the look
// fails, the first answer stands.
func reviewsMerged(ctx context.Context, c *ops.Client) bool {
	if c.Caller.Cached || !c.Service.Joined() {
		return false
	}
	call, err := c.Member(ctx)
	if err != nil || call.Link.Engine.Contact().Err != nil {
		return false
	}
	finished, _ := settleAll(ctx, call, landings.Settling{})
	return len(finished) > 0
}

// unfinished offers `recover` the landings that were cut short.
func unfinished(ctx context.Context, c *ops.Client) (*ops.Repair, error) {
	call, err := c.Open(ctx)
	if err != nil {
		return nil, err
	}
	open, err := openLandings(ctx, call)
	if err != nil {
		return nil, err
	}
	repair := &ops.Repair{Apply: func(ctx context.Context) ([]string, error) {
		finished, err := settleAll(ctx, call, landings.Settling{Interrupt: true})
		return list.Map(finished, func(landed LandResult) string {
			return fmt.Sprintf("%s is done: it is on %s as %s.", landed.Task, landed.Branch, landings.Short(landed.Commit))
		}), err
	}}
	var cutShort []string
	for _, landing := range open {
		if landing.Stage == landings.Pushing {
			cutShort = append(cutShort, landing.Task)
		}
	}
	if len(cutShort) > 0 {
		repair.Class = "unsettled_landing"
		repair.Finding = fmt.Sprintf("The landing of %s was recorded, but not finished.", text.List(cutShort, 5))
		repair.Plan = "Look for it on the default branch: finish the task if the code is there, and otherwise leave it open."
	}
	return repair, nil
}

// watchReviews now and then looks for the open landings on the default branch.
func watchReviews(ctx context.Context, call *ops.Call) error {
	const interval = 30 * time.Second
	service := call.Service
	if open, err := openLandings(ctx, call); err != nil || len(open) == 0 {
		return err
	}
	stamp, now := service.Local.Path("landings.json"), service.Clock().Uptime
	if last, err := disk.ReadJSON[time.Duration](stamp); err == nil && (now-last).Abs() < interval {
		return nil
	}
	if err := disk.CacheJSON(stamp, now); err != nil {
		return err
	}
	service.Go(func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, 4*interval)
		defer cancel()
		if _, err := settleAll(ctx, call, landings.Settling{}); err != nil {
			service.Log("looking for landings: %v", err)
		}
	})
	return nil
}
