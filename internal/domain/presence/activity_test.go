package presence

import (
	"strings"
	"testing"
	"time"

	"collab/internal/leaf/lease"
)

func TestAnActivityIsCompletedOrRefused(t *testing.T) {
	for name, c := range map[string]struct {
		activity Activity
		want     State // Empty for a refusal.
	}{
		"nothing":                  {Activity{}, Working},
		"an estimate":              {Activity{ETA: time.Minute}, Busy},
		"a blocker":                {Activity{BlockedOn: "T1", ETA: time.Minute}, Blocked},
		"capitals":                 {Activity{State: "Listening"}, Listening},
		"busy without an estimate": {Activity{State: Busy}, ""},
		"a negative estimate":      {Activity{ETA: -time.Minute}, ""},
		"working but blocked":      {Activity{State: Working, BlockedOn: "T1"}, ""},
		"a state that is inferred": {Activity{State: Offline}, ""},
	} {
		if err := c.activity.Check(); (err != nil) != (c.want == "") || err == nil && c.activity.State != c.want {
			t.Errorf("%s: got %q, %v", name, c.activity.State, err)
		}
	}
}

func TestHowAnAgentAppears(t *testing.T) {
	now := lease.Now{Time: time.Unix(1e9, 0), Clock: lease.HostClock}
	live, silent := now.Stamp(time.Hour), lease.Now{Time: now.Time.Add(-2 * time.Hour), Clock: lease.HostClock}.Stamp(time.Hour)
	busyFor := func(minutes int) *Activity {
		return &Activity{State: Busy, Since: now.Time.Add(-time.Duration(minutes) * time.Minute), ETA: 20 * time.Minute}
	}
	for _, c := range []struct {
		agent Agent
		held  Holdings
		want  string
	}{
		{Agent{Lease: live, Left: true}, Holdings{}, "left"},
		{Agent{Lease: silent}, Holdings{}, "offline"},
		{Agent{Lease: live}, Holdings{Any: true, Lapsed: true}, "offline"},
		{Agent{Lease: live, Job: &Job{Ended: true}}, Holdings{}, "offline"},
		{Agent{Lease: live}, Holdings{}, "listening"},
		{Agent{Lease: live}, Holdings{Any: true}, "working"},
		{Agent{Lease: live, Activity: &Activity{State: Blocked, BlockedOn: "T1"}}, Holdings{}, "blocked on T1"},
		{Agent{Lease: live, Activity: busyFor(8)}, Holdings{}, "busy 40%, 12m left"},
		{Agent{Lease: live, Activity: busyFor(25)}, Holdings{}, "busy over by 5m"},
		{Agent{Lease: live, Activity: busyFor(40)}, Holdings{}, "offline over by 20m"},
		{Agent{Lease: live, Activity: busyFor(40), ActiveAt: now.Time}, Holdings{}, "busy over by 20m"},
	} {
		if state, detail := c.agent.Present(now, c.held); strings.TrimSpace(string(state)+" "+detail) != c.want {
			t.Errorf("got %s %s, want %s", state, detail, c.want)
		}
	}
}
