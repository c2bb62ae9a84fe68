package hooks

import (
	"strings"
	"testing"
	"time"

	"collab/internal/feature/tasks"
	"collab/internal/runtime/ops"
)

func TestAnAgentOnDutyIsWokenForWorkAndKeptAtIt(t *testing.T) {
	ana, ben := pair(t)
	ana.fire(Event{Name: sessionStart})
	ben.machine.Collab("task", "add", "Schema")
	if ana.wakes(9, 0) {
		t.Error("a task woke an agent that is not on duty")
	}
	ana.fire(Event{Name: promptExpansion, Command: "collaborate", CommandArgs: "work"})
	if !ana.wakes(9, 0) || ana.wakes(9, 0) {
		t.Error("a task did not wake the agent exactly once")
	}

	if _, err := ops.Do(t.Context(), ana.client, tasks.Next, tasks.NextRequest{}); err != nil {
		t.Fatal(err)
	}
	renewedAfter := func(later time.Duration) bool {
		return len(ana.client.Service.Local.Slots().Live(time.Now().Add(later))) > 0
	}
	ana.fire(Event{Name: promptSubmit, Prompt: "/collaborate work"})
	for n := 1; n <= mostPushes+1; n++ {
		answer := atStop(t.Context(), ana.client.Cached(), Event{Name: stop, Continued: n > 1})
		if pushed := answer != nil && strings.Contains(answer.Reason, "still hold T1"); pushed != (n <= mostPushes) {
			t.Fatalf("stop %d: %+v", n, answer)
		}
	}
	if !renewedAfter(dutyGrace/2) || renewedAfter(2*dutyGrace) {
		t.Error("the claim of an agent that has stopped does not lapse after the grace")
	}

	ana.fire(Event{Name: promptSubmit, Prompt: "Explain this to me"})
	if !renewedAfter(24 * time.Hour) {
		t.Error("an agent that went on is not renewed")
	}
	if answer := atStop(t.Context(), ana.client.Cached(), Event{Name: stop}); answer != nil || !renewedAfter(time.Hour) || renewedAfter(5*time.Hour) {
		t.Errorf("in a conversation, the stop gave %+v, or the wrong grace", answer)
	}
}
