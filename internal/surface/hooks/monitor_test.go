package hooks

import (
	"bytes"
	"os"
	"testing"
	"time"

	"collab/internal/feature/messages"
	"collab/internal/feature/tasks"
	"collab/internal/runtime/ops"
	"collab/internal/table"
	"collab/internal/testkit/testhost"
)

// An agent is a member whose model client is the test's own process.
type agent struct {
	tb      testing.TB
	machine *testhost.Machine
	client  *ops.Client
}

func pair(tb testing.TB) (ana, ben agent) {
	tb.Helper()
	team := testhost.NewPathTeam(tb)
	member := func(name, enter string) agent {
		m := team.Machine(name)
		m.Setenv("COLLAB_NO_DAEMON", "1")
		m.Collab(enter)
		// Fuzzing workers inherit this environment, and need the real one to build collab.
		if _, fuzzing := tb.(*testing.F); !fuzzing {
			m.Adopt()
		}
		caller, err := ops.Locate(tb.Context(), m.Dir)
		if err != nil {
			tb.Fatal(err)
		}
		caller.PID = os.Getpid()
		service := ops.Open(ops.Options{Repo: caller.Repo, Features: table.Features()})
		tb.Cleanup(service.Close)
		return agent{tb, m, service.Client(caller)}
	}
	return member("ana", "start"), member("ben", "join")
}

func (a agent) fetch() {
	a.tb.Helper()
	if _, err := ops.Do(a.tb.Context(), a.client, tasks.Claims, ops.None{}); err != nil {
		a.tb.Fatal(err)
	}
}

func (a agent) send(to string) {
	a.tb.Helper()
	if _, err := ops.Do(a.tb.Context(), a.client, messages.Send, messages.SendRequest{To: to, Text: "hello"}); err != nil {
		a.tb.Fatal(err)
	}
}

func (a agent) fire(event Event) { handlerOf(event)(a.tb.Context(), a.client.Cached(), event) }

// wakes has the monitor look, and plays the turn that follows if it prints.
func (a agent) wakes(budget int, now time.Duration) bool {
	a.fetch()
	var out bytes.Buffer
	Monitor{Out: &out, Budget: budget}.look(a.tb.Context(), a.client.Cached(), now)
	if out.Len() > 0 {
		a.fire(Event{Name: promptSubmit, Prompt: "<task-notification>"})
		a.fire(Event{Name: stop})
	}
	return out.Len() > 0
}

func TestTheSixthMessageBetweenAgentsWakesNobody(t *testing.T) {
	ana, ben := pair(t)
	ana.fire(Event{Name: sessionStart})
	ben.fire(Event{Name: sessionStart})
	for n, from, to := 1, ana, ben; n <= 6; n, from, to = n+1, to, from {
		from.send(to.machine.Name)
		if woken := to.wakes(100, 0); woken != (n < 6) {
			t.Fatalf("message %d: woken is %t", n, woken)
		}
	}
	ana.fire(Event{Name: promptSubmit, Prompt: "go on"})
	ana.fire(Event{Name: stop})
	ben.send("ana")
	if !ana.wakes(100, 0) {
		t.Error("a typed prompt did not start the count again")
	}
	ana.machine.Collab("send", "ben", "a person speaking")
	if !ben.wakes(100, 0) {
		t.Error("a person's message did not wake the agent")
	}
}

func TestOnlyUrgentNewsWakesAnIdleAgentWithinItsBudget(t *testing.T) {
	ana, ben := pair(t)
	ana.fire(Event{Name: sessionStart})
	for _, step := range []struct {
		why, to string
		busy    bool
		budget  int
		now     time.Duration
		wakes   bool
	}{
		{why: "a message to everyone", to: "all", budget: 2},
		{why: "no budget", to: "ana"},
		{why: "a direct message", budget: 2, wakes: true},
		{why: "nothing new", budget: 2},
		{why: "a second message", to: "ana", budget: 2, now: time.Minute, wakes: true},
		{why: "the budget is spent", to: "ana", budget: 2, now: 59 * time.Minute},
		{why: "an hour has passed", budget: 2, now: time.Hour, wakes: true},
		{why: "it is at work", to: "ana", busy: true, budget: 9, now: time.Hour},
	} {
		if step.busy {
			ana.fire(Event{Name: promptSubmit, Prompt: "build"})
		}
		if step.to != "" {
			ben.machine.Collab("send", step.to, "hello")
		}
		if woken := ana.wakes(step.budget, step.now); woken != step.wakes {
			t.Errorf("%s: woken is %t", step.why, woken)
		}
	}
}
