package ops

import (
	"cmp"
	"fmt"
	"slices"

	"collab/gitstate"
	"collab/internal/leaf/fault"
	"collab/internal/state/local"
	"collab/internal/state/team"
)

// alerts returns, once each, what has happened that the caller did not ask about.
func (c *Call) alerts() (alerts []string) {
	snapshot, _ := c.Link.Engine.Cached()
	if c.Participant == nil || c.Caller.Background || c.Caller.Cached || snapshot == nil {
		return nil
	}
	for _, doubt := range c.Link.Engine.Settled(snapshot) {
		outcome := "was not applied"
		if doubt.Applied {
			outcome = "was applied after all"
		}
		alerts = append(alerts, fmt.Sprintf("An earlier `%s`, whose outcome was unknown, %s.", doubt.Label, outcome))
	}
	r, err := c.Reader(snapshot.View(), c.Identity())
	if err != nil {
		return alerts
	}
	return slices.Concat(alerts, c.Service.Local.Outbox().Unreported(), c.lostLeases(r, snapshot))
}

// lostLeases compares what the agent holds with what it held after its last command.
func (c *Call) lostLeases(r *team.Reader, snapshot *gitstate.Snapshot) (alerts []string) {
	held := r.HeldIDs()
	if slices.Equal(held, c.Slot.Held) && c.Slot.FirstTip != "" || r.View.Err() != nil {
		return nil
	}
	// If this cannot be stored, the agent is told again.
	_ = c.ChangeSlot(func(own *local.Slot) {
		for _, task := range own.Held {
			_, _, err := r.Board().Fence(r.Me.Actor, task, 0)
			claim := r.Board().Claim(task)
			handedOn := claim != nil && claim.HandedBy == r.Me.Agent
			if fault.Is(err, fault.LeaseLost) && !handedOn {
				alerts = append(alerts, err.Error()+" Stop work on it.")
			}
		}
		own.Held, own.FirstTip = held, cmp.Or(own.FirstTip, snapshot.Tip().String())
	})
	return alerts
}
