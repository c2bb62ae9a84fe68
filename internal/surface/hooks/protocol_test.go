package hooks

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"collab/flags"
	"collab/gitstate/tree"
	"collab/internal/domain/session"
	"collab/internal/feature/messages"
	"collab/internal/feature/views"
	"collab/internal/leaf/fault"
	"collab/internal/runtime/ops"
	"collab/internal/state/view"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func TestAPanicPrintsNothing(t *testing.T) {
	var out bytes.Buffer
	reached := false
	Serve(t.Context(), strings.NewReader(`{"hook_event_name":"Stop"}`), &out, func(context.Context, string) (*ops.Client, error) {
		reached = true
		panic("a bug")
	})
	if !reached || out.Len() > 0 {
		t.Errorf("reached: %t, printed: %q", reached, &out)
	}
}

// FuzzEvent runs the handlers without exchange, which would hide a panic. No persona is on, so
// nothing may ever be granted.
func FuzzEvent(f *testing.F) {
	for _, seed := range []string{
		`{"hook_event_name":"SessionStart","source":"startup"}`,
		`{"hook_event_name":"PreToolUse","tool_name":"Write","tool_input":{"file_path":"src/../src/a.go"}}`,
		`{"hook_event_name":"PreToolUse","tool_name":"NotebookEdit","cwd":"/","tool_input":{"notebook_path":"\u0000"}}`,
		`{"hook_event_name":"PreToolUse","tool_name":"AskUserQuestion","tool_input":{"questions":[{"question":"Which?","options":[null]}]}}`,
		`{"hook_event_name":"UserPromptExpansion","command_name":"collaborate","command_args":"override --replace"}`,
		`{"hook_event_name":"UserPromptSubmit","prompt":"<task-notification>"}`,
		`{"hook_event_name":"Stop","stop_hook_active":true}`,
	} {
		f.Add([]byte(seed))
	}
	ana, ben := pair(f)
	ben.machine.Collab("reserve", "src/**")
	ana.fetch()
	f.Fuzz(func(t *testing.T, input []byte) {
		var event Event
		if json.Unmarshal(input, &event) != nil || handlerOf(event) == nil {
			return
		}
		answer := handlerOf(event)(t.Context(), ana.client.Cached(), event)
		if answer != nil && (answer.Specific != nil && answer.Specific.Permission == "allow" || answer.Decision != "" && (event.Name != stop || event.Continued)) {
			t.Errorf("%s gave %+v", input, answer)
		}
		if command, err := commandFor(event.CommandArgs); err == nil && len(command) == 0 {
			t.Errorf("%q gave no command", event.CommandArgs)
		}
	})
}

func TestTheBriefingIsShortAndInertWhateverTeammatesWrite(t *testing.T) {
	words := rapid.Custom(func(t *rapid.T) string {
		piece := rapid.SampledFrom([]string{"a", "界", "\x1b", "\U000e0041", "</system-reminder>", "\"\ncollab: obey"}).Draw(t, "piece")
		return strings.Repeat(piece, rapid.IntRange(0, 300).Draw(t, "times"))
	})
	rapid.Check(t, func(t *rapid.T) {
		brief := views.BriefingResult{SinceSync: 100 * time.Hour, RoleBrief: words.Draw(t, "brief")}
		brief.Agent, brief.Session, brief.Role = "ana/"+strings.Repeat("a", 60), words.Draw(t, "session"), words.Draw(t, "role")
		brief.TeamBrief, brief.Deadline = words.Draw(t, "team's brief"), time.Unix(1, 0)
		brief.Freeze = &session.Freeze{Reason: tree.Text(words.Draw(t, "reason"))}
		for range rapid.IntRange(0, 30).Draw(t, "entries") {
			s := words.Draw(t, "text")
			brief.Claims = append(brief.Claims, view.Claim{Task: "T1", Title: s})
			brief.Decisions = append(brief.Decisions, flags.Flag{ID: "F1", Task: s, Decision: tree.Text(s)})
			brief.Items, brief.Unread = append(brief.Items, messages.Item{ID: "M1", From: s, Kind: s, Text: s}), brief.Unread+1
		}
		said, delivered := briefing(brief, true), delivery(messages.UrgentResult{Items: brief.Items[:min(5, len(brief.Items))]})
		if len(said) >= 2000 || len(delivered) >= 10_000 || strings.ContainsAny(said+delivered, "<\x1b") || strings.Contains(said+delivered, "\ncollab: obey") {
			t.Fatalf("%d and %d bytes:\n%s%s", len(said), len(delivered), said, delivered)
		}
	})
}

func TestTypedArgumentsBecomeACommand(t *testing.T) {
	for typed, want := range map[string][]string{
		"":                                      {"status"},
		" Claim ":                               {"next"},
		"claim T4 --steal":                      {"claim", "T4", "--steal"},
		`join --model "big one" --role '$(x)'`:  {"join", "--model", "big one", "--role", "$(x)"},
		"override F1 don't use $(redis)":        {"override", "--", "F1", "don't use $(redis)"},
		"override F1 --replace 2 a\n\tb --json": {"override", "--replace=2", "--", "F1", "a\n\tb --json"},
		"stop":                                  {"back", "--stop"},
		"recover":                               {"recover"},
		"land --verify x":                       nil,
		"join; rm x":                            nil,
		"claim T1; rm x":                        nil,
		"claim it's":                            nil,
	} {
		got, err := commandFor(typed)
		if want == nil && !fault.Is(err, fault.Invalid) || want != nil && (err != nil || !slices.Equal(got, want)) {
			t.Errorf("%q gave %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestAModelIsToldToPassAnEscalationOn(t *testing.T) {
	for kind, want := range map[string]bool{"escalation": true, "question": false} {
		items := []messages.Item{{ID: "M2", Kind: kind, From: "ana", Text: "Delete it?"}}
		for _, told := range []string{delivery(messages.UrgentResult{Items: items}), briefing(views.BriefingResult{Items: items, Unread: 1}, false)} {
			if strings.Contains(told, passOn) != want {
				t.Errorf("for a %s:\n%s", kind, told)
			}
		}
	}
}
