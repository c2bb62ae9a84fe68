package hooks

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"collab/internal/feature/tasks"
	"collab/internal/testkit/testhost"
)

func TestNoHookContactsTheRemote(t *testing.T) {
	team := testhost.NewTeam(t)
	ana := team.Machine("ana").With("COLLAB_NO_DAEMON=1")
	ana.Collab("start")
	team.Host.ResetCounts()
	var outputs []string
	for _, name := range []string{sessionStart, promptSubmit, promptExpansion, preToolUse, postToolBatch, stop} {
		outputs = append(outputs, ana.Stdin(`{"hook_event_name":"`+name+`","command_name":"collaborate","tool_name":"Edit","tool_input":{"file_path":"a"}}`).Collab("hook"))
	}
	said := strings.Join(outputs, "\n") + ana.Collab("hook", "status-line")
	if counts := team.Host.Counts(); counts != (testhost.Counts{}) || !strings.Contains(said, "you are ana") || !strings.Contains(said, "0 ready") {
		t.Errorf("the host saw %+v, and the hooks said %s", counts, said)
	}
}

func TestQuestionsAreTurnedBackOnlyWhileWorkIsUnderWay(t *testing.T) {
	ana, _ := pair(t)
	ana.machine.Collab("task", "add", "Cache")
	typed := func(args string) func() {
		return func() {
			ana.fire(Event{Name: promptSubmit, Prompt: "/collaborate " + args})
			ana.fire(Event{Name: promptExpansion, Command: "collab:collaborate", CommandArgs: args})
		}
	}
	fired := func(event Event) func() { return func() { ana.fire(event) } }
	for _, step := range []struct {
		after string
		do    func()
		back  bool
	}{
		{"work, with no task to flag on", typed("work"), false},
		{"a claim", func() { ask(t.Context(), ana.client, tasks.Claim, tasks.ClaimRequest{ID: "T1"}) }, true},
		{"compaction", fired(Event{Name: sessionStart, Source: "compact"}), true},
		{"a wake", fired(Event{Name: promptSubmit, Prompt: "<task-notification>"}), true},
		{"a look at the flags", typed("flags"), true},
		{"stop", typed("stop"), false},
		{"work again", typed("WORK T1"), true},
		{"a typed prompt", fired(Event{Name: promptSubmit, Prompt: "let us talk"}), false},
	} {
		step.do()
		answer := beforeQuestion(t.Context(), ana.client.Cached(), Event{Name: preToolUse, Input: toolInput{Questions: json.RawMessage(`[{"question":"Which library?"}]`)}})
		if (answer != nil) != step.back {
			t.Errorf("after %s: %+v", step.after, answer)
		}
	}
}

// BenchmarkDeniedEdit times the whole process among 1,000 tasks, in turns with git --version.
func BenchmarkDeniedEdit(b *testing.B) {
	team := testhost.NewTeam(b)
	ana, ben := team.Machine("ana"), team.Machine("ben")
	var list strings.Builder
	for n := range 1000 {
		fmt.Fprintf(&list, "- Task %d\n", n)
	}
	ben.Collab("start")
	ben.Stdin(list.String()).Collab("task", "import", "-")
	ben.Collab("reserve", "src/**")
	ana.Collab("join")
	ana.Collab("status", "--fresh")
	hook := ana.Stdin(`{"hook_event_name":"PreToolUse","tool_name":"Write","tool_input":{"file_path":"src/a.go"}}`)
	var ratios []float64
	for b.Loop() {
		start := time.Now()
		ana.Git("--version")
		baseline := time.Since(start)
		if said := hook.Collab("hook"); !strings.Contains(said, `"deny"`) {
			b.Fatalf("the hook said %q", said)
		}
		ratios = append(ratios, float64(time.Since(start)-baseline)/float64(baseline))
	}
	slices.Sort(ratios)
	b.ReportMetric(ratios[len(ratios)/2], "x-git-version")
}
