package presence

import (
	"fmt"
	"testing"
	"time"

	"collab/internal/leaf/lease"
)

func TestEnrolment(t *testing.T) {
	now := lease.Now{Time: time.Unix(1e9, 0), Clock: lease.HostClock}
	live, silent := now.Stamp(time.Hour), lease.Now{Time: now.Time.Add(-2 * time.Hour), Clock: lease.HostClock}.Stamp(time.Hour)
	for name, test := range map[string]struct {
		known  *Agent
		held   Holdings
		rejoin bool
		want   string
	}{
		"a newcomer":                   {want: "ana, fencing []"},
		"already in the slot":          {known: &Agent{Clone: "here", Slot: "main", Lease: silent}, want: "ana, unchanged"},
		"left, and only writing":       {known: &Agent{Clone: "here", Slot: "main", Left: true}, want: "ana, unchanged"},
		"left, and joining again":      {known: &Agent{Clone: "here", Slot: "main", Left: true}, rejoin: true, want: "ana, fencing []"},
		"in another slot here":         {known: &Agent{Clone: "here", Slot: "other", Lease: silent}, want: "ana/2, fencing []"},
		"live elsewhere":               {known: &Agent{Clone: "there", Lease: live}, want: "ana/2, fencing []"},
		"silent elsewhere":             {known: &Agent{Clone: "there", Lease: silent}, want: "ana, fencing [there]"},
		"silent, with a live claim":    {known: &Agent{Clone: "there", Lease: silent}, held: Holdings{Any: true}, want: "ana/2, fencing []"},
		"with only lapsed claims":      {known: &Agent{Clone: "there", Lease: live}, held: Holdings{true, true}, want: "ana, fencing [there]"},
		"resumed away from here":       {known: &Agent{Clone: "there", Lease: silent, Fenced: []string{"here"}}, want: "ana/2, fencing []"},
		"resumed away, and asked back": {known: &Agent{Clone: "there", Lease: silent, Fenced: []string{"here"}}, rejoin: true, want: "ana, fencing [there]"},
	} {
		var roster Roster
		if test.known != nil {
			test.known.ID, roster.Agents = "ana", []*Agent{test.known}
		}
		e := Enrolment{Slot: Slot{Handle: "ana", Clone: "here", Key: "main"}, Now: now, Rejoin: test.rejoin, Holdings: func(*Agent) Holdings { return test.held }}
		id, existing := roster.Place(e)
		got := id + ", unchanged"
		if agent := e.Enrol(id, existing, 1); agent != nil {
			got = fmt.Sprintf("%s, fencing %v", agent.ID, agent.Fenced)
			if agent.Clone != "here" || agent.Slot != "main" || agent.Left {
				t.Errorf("%s: the record is %+v", name, agent)
			}
		}
		if got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
