package hooks

import (
	"context"
	"fmt"
	"time"

	"collab/internal/feature/tasks"
	"collab/internal/runtime/ops"
	"collab/internal/state/local"
	"collab/internal/state/team"
)

const (
	// mostPushes is how often an agent on duty is sent back to one task when it ends its turn.
	mostPushes = 3
	// dutyGrace is how long its claims are still renewed once it has stopped all the same.
	dutyGrace = 10 * time.Minute
)

// pushBack says why an agent on duty must not stop yet. It is empty if it may.
func pushBack(ctx context.Context, c *ops.Client) (reason string) {
	if !recall(c).Working {
		return ""
	}
	duty := ask(ctx, c, tasks.Duty, tasks.DutyRequest{})
	if duty.Step != team.Resume {
		return ""
	}
	allowed := false
	err := remember(c, func(talk *conversation) {
		if talk.PushedTo != duty.Task {
			talk.PushedTo, talk.Pushes = duty.Task, 0
		}
		talk.Pushes++
		allowed = talk.Pushes <= mostPushes
	})
	if err != nil || !allowed {
		return "" // Without a count there would be no bound.
	}
	return spell(fmt.Sprintf("collab: you still hold %s, and it is not finished. Go on, and end with `collab land %[1]s`. If you must wait for something, use `collab wait`. "+
		"If you cannot go on, commit what you have and use `collab release %[1]s`, with a note.", name(duty.Task)))
}

// onIdle has the agent's claims lapse unless it goes on. Outside /collaborate work its user may
// only have stepped out, and gets as long as a person at a shell does.
func onIdle(_ context.Context, c *ops.Client, _ Event) *Answer {
	_ = remember(c, func(talk *conversation) { talk.Idle = true })
	grace := local.ShellLiveness
	if recall(c).Working {
		grace = dutyGrace
	}
	_ = c.Service.Local.StopClient(c.Caller.PID, c.Service.Clock().Wall.Add(grace)) // The next idle event tries again.
	return nil
}

// noteActive keeps the agent's claims from lapsing as onIdle had them.
func noteActive(c *ops.Client) { _ = c.Service.Local.StopClient(c.Caller.PID, time.Time{}) }
