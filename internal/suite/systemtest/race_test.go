package systemtest

import (
	"flag"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

var races = flag.Int("races", 2, "how often ten machines race for one task, on each transport")

func TestTenMachines(t *testing.T) {
	t.Parallel()
	const racers = 10
	for name, systemGit := range map[string]bool{"direct HTTP": false, "system git": true} {
		t.Run(name, func(t *testing.T) {
			team := testhost.NewTeam(t)
			machines := make([]*testhost.Machine, racers)
			for i := range machines {
				machines[i] = member(team, fmt.Sprint("racer", i), mode{daemon: i%2 == 0, systemGit: systemGit})
			}
			addTasks(machines[0], racers+*races)
			stored := func(task string) string { return team.Git("show", stateRef+":claims/"+task+".yaml") + "\n" }

			answers := make([]answer, racers)
			for race := range *races {
				task := fmt.Sprint("T", racers+race+1)
				together(racers, func(i int) { answers[i] = try(machines[i], "claim", task) })
				var winners []string
				for i, got := range answers {
					if got.Error.Code == "" {
						winners = append(winners, machines[i].Name)
					} else if got.Error.Code != fault.Held {
						t.Errorf("%s, %s: %+v", task, machines[i].Name, got.Error)
					}
				}
				if len(winners) != 1 || !strings.Contains(stored(task), "holder: "+winners[0]+"\n") {
					t.Fatalf("%s was won by %q, and the remote has\n%s", task, winners, stored(task))
				}
			}

			together(racers, func(i int) { answers[i] = try(machines[i], "claim", fmt.Sprint("T", i+1)) })
			for i, got := range answers {
				if got.Error.Code != "" || !strings.Contains(stored(got.Task), "holder: "+machines[i].Name+"\n") {
					t.Errorf("of ten claims of ten tasks, %s's was not stored: %+v", machines[i].Name, got)
				}
			}
		})
	}
}

// Adding a task is the test of "once": unlike a claim, it would show if it ran twice.
func addsOnce(t *testing.T, team *testhost.Team, machine *testhost.Machine, id string) {
	t.Helper()
	var added struct{ ID string }
	machine.JSON(&added, "task", "add", "Once")
	if logged := events(team, "added"); added.ID != id || fmt.Sprint("T", logged) != id {
		t.Fatalf("added %s, not %s; the remote's log has %d additions", added.ID, id, logged)
	}
}

func TestALostAnswerIsReportedAsTheSuccessItWas(t *testing.T) {
	t.Parallel()
	for _, m := range modes {
		t.Run(m.String(), func(t *testing.T) {
			team := testhost.NewTeam(t)
			ana, ben := member(team, "ana", m), member(team, "ben", mode{})
			team.Host.SetFault(testhost.Once(testhost.Push, testhost.Fault{LoseAnswer: true}))
			addsOnce(t, team, ana, "T1")

			// By the time that ana can look, her commit is no longer the tip.
			var overtaken answer
			served := make(chan struct{})
			team.Host.SetFault(testhost.Once(testhost.Push, testhost.Fault{LoseAnswer: true, Served: func() {
				defer close(served)
				overtaken = try(ben, "claim", "T2")
			}}))
			addsOnce(t, team, ana, "T2")
			<-served
			if overtaken.Holder != "ben" {
				t.Errorf("ben's claim: %+v", overtaken)
			}
		})
	}
}

func TestACallIsAppliedOnceIfTheDaemonDiesInIt(t *testing.T) {
	t.Parallel()
	team := testhost.NewTeam(t)
	ana := member(team, "ana", mode{daemon: true})
	var kills atomic.Int32
	kill := func() {
		if killDaemon(ana) {
			kills.Add(1)
		}
	}
	secondPush := make(chan struct{})
	release := sync.OnceFunc(func() { close(secondPush) })
	defer release()
	for i, firstPush := range []func() testhost.Fault{
		func() testhost.Fault { kill(); return testhost.Fault{Drop: true} },
		func() testhost.Fault { return testhost.Fault{Served: kill} },
		// The dead daemon's push arrives together with the command's own.
		func() testhost.Fault { kill(); return testhost.Fault{Hold: secondPush} },
	} {
		var pushes atomic.Int32
		team.Host.SetFault(func(request testhost.Request) testhost.Fault {
			if request.Kind != testhost.Push {
				return testhost.Fault{}
			}
			if pushes.Add(1) == 1 {
				return firstPush()
			}
			if i == 2 {
				release()
			}
			return testhost.Fault{}
		})
		addsOnce(t, team, ana, fmt.Sprint("T", i+1))
		testhost.Eventually(t, "the daemon is killed", func() bool { return int(kills.Load()) == i+1 })
	}
}
