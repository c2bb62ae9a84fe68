package watch

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"collab/claims"
	"collab/internal/domain/inbox"
	"collab/internal/domain/overview"
	"collab/internal/leaf/fault"
	"collab/internal/surface/live"
)

// recorder notes the actions that keys lead to.
type recorder struct {
	live.Team
	actions []live.Request
	refusal error
}

func (r *recorder) Do(_ context.Context, action live.Request) (string, error) {
	r.actions = append(r.actions, action)
	return "Done.", r.refusal
}

// crowd has n of everything, each with the given text.
func crowd(n int, s string) *overview.Overview {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	o := &overview.Overview{Project: s, Me: "ana", Now: now, Deadline: now.Add(3 * time.Hour), Columns: overview.NewColumns()}
	for i := range n {
		flag := overview.Item{Kind: inbox.Flag, ID: fmt.Sprint("F", i), From: s, Text: s, Why: s, Actions: []string{"flag ack", "override"}}
		o.Needs.Add(n, func() overview.Item { return flag })
		o.Flags.Add(n, func() overview.Item { return flag })
		o.People.Add(n, func() overview.Person {
			return overview.Person{Agents: overview.First([]overview.Agent{{Agent: fmt.Sprint(i, s), State: "blocked", BlockedOn: s, Activity: s}}, 1)}
		})
		o.Conflicts.Add(n, func() overview.Conflict { return overview.Conflict{Between: [2]string{s, fmt.Sprint(i)}} })
		o.Feed = append(o.Feed, overview.Entry{At: now.Add(-time.Duration(i) * time.Minute), By: s, Text: s})
		for c := range o.Columns {
			o.Columns[c].Count++
			o.Columns[c].Add(n, func() overview.Task {
				return overview.Task{Summary: claims.Summary{ID: fmt.Sprint("T", i), Title: s}, Body: s, Who: s, ExpiresAt: now.Add(9 * time.Minute), Actions: []string{"claim"}}
			})
		}
	}
	return o
}

// press types keys, and waits for the actions that they start.
func press(m *model, keys ...string) {
	named := map[string]rune{"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "left": tea.KeyLeft, "backspace": tea.KeyBackspace}
	for _, name := range keys {
		key := tea.KeyPressMsg{Code: named[name]}
		if key.Code == 0 {
			key = tea.KeyPressMsg{Code: []rune(name)[0], Text: name}
		}
		_, cmd := m.Update(key)
		if m.sending {
			m.Update(cmd())
		}
	}
}

func screen(m *model) string { return ansi.Strip(m.View().Content) }

func TestEverySizeIsFilledExactlyAndTextCannotSteer(t *testing.T) {
	for _, s := range []string{"short", strings.Repeat("漢字🙂 é", 20), "a\x1b[2J\x1b]0;title\a\r\n\u202eb\tc"} {
		for _, size := range [][2]int{{80, 24}, {140, 50}, {40, 12}, {9, 4}, {1, 1}} {
			m := newModel(t.Context(), &recorder{}, crowd(12, s))
			m.Update(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
			for _, key := range []string{"G", "enter", "j", "esc", "o", "漢", "esc", "tab", "tab", "enter", "esc", "z", "?"} {
				press(m, key)
				content := m.View().Content
				lines := strings.Split(content, "\n")
				if len(lines) != size[1] || strings.ContainsAny(content, "\a\r\t\u202e") || strings.Contains(content, "\x1b[2J") {
					t.Fatalf("%v after %s: %d lines: %q", size, key, len(lines), content)
				}
				for _, line := range lines {
					if ansi.StringWidth(line) != size[0] {
						t.Fatalf("%v after %s: line %q", size, key, line)
					}
				}
			}
		}
	}
}

func TestACrowdedSmallScreenShowsEverySectionAndTheCursor(t *testing.T) {
	m := newModel(t.Context(), &recorder{}, crowd(30, "text"))
	rest := screen(m)
	for _, title := range []string{"Needs you 30", "Team 30", "In progress", "9m left", "Ready", "Blocked", "Open flags", "Predicted conflicts", "Feed"} {
		_, after, found := strings.Cut(rest, title)
		if !found {
			t.Fatalf("%q is missing or out of order:\n%s", title, screen(m))
		}
		rest = after
	}
	for range 100 {
		press(m, "j")
		if _, marked, _ := strings.Cut(screen(m), "❯ "); !strings.HasPrefix(marked, ansi.Strip(m.cursor.row.label)) {
			t.Fatalf("the cursor is not on %s:\n%s", m.cursor.row.id, screen(m))
		}
	}
}

func TestKeysActOnTheRowThatWasChosenThoughRowsMove(t *testing.T) {
	team := &recorder{}
	m := newModel(t.Context(), team, crowd(3, "text"))
	without := func(n int) {
		o := crowd(3, "text")
		o.Needs.Items = o.Needs.Items[n:]
		m.Update(looked{look: m.look, seen: o})
	}
	press(m, "j")
	without(1)
	press(m, "a", "o", "u", "x", "e", "left", "backspace", "s")
	without(2)
	press(m, "enter")
	want := []live.Request{{Op: "flag ack", ID: "F1"}, {Op: "override", ID: "F1", Values: map[string]string{"decision": "use"}}}
	if !reflect.DeepEqual(team.actions, want) {
		t.Errorf("actions = %+v, want %+v", team.actions, want)
	}
}

func TestEachActionIsInTheHelpWithAKeyThatIsFree(t *testing.T) {
	m := newModel(t.Context(), &recorder{}, crowd(1, "text"))
	m.height = 50 // The help scrolls.
	press(m, "?")
	for _, action := range m.actions {
		if strings.ContainsAny(action.Key, "q?z/jkhlgG") || !strings.Contains(screen(m), fmt.Sprintf(" %-14s%.30s", action.Key, action.Summary)) {
			t.Errorf("%s, on the key %q:\n%s", action.Op, action.Key, screen(m))
		}
	}
}

func TestTheKeyThatFreezesThawsOnceThatIsConfirmed(t *testing.T) {
	team, o := &recorder{}, crowd(1, "text")
	o.Unoffered = []string{"freeze"}
	m := newModel(t.Context(), team, o)
	press(m, "F", "tab", "y")
	if len(team.actions) > 0 || !strings.Contains(screen(m), "Everyone is told.") {
		t.Fatalf("%+v\n%s", team.actions, screen(m))
	}
	press(m, "enter")
	if len(team.actions) != 1 || team.actions[0].Op != "thaw" {
		t.Errorf("actions = %+v", team.actions)
	}
}

func TestARefusalKeepsWhatWasTyped(t *testing.T) {
	m := newModel(t.Context(), &recorder{refusal: fault.New(fault.Outdated, "ben was first.").WithHint("Look again.")}, crowd(1, "text"))
	press(m, "o")
	m.Update(tea.PasteMsg{Content: "two\r\nlines"})
	press(m, "enter")
	if got := screen(m); !strings.Contains(got, "ben was first.") || !strings.Contains(got, "Decide instead: two↵lines") {
		t.Error(got)
	}
}

func TestTimeCountsDownAndAFailedLookShowsAsStale(t *testing.T) {
	m := newModel(t.Context(), &recorder{}, crowd(1, "text"))
	m.Update(ticked(m.seenAt.Add(5 * time.Minute)))
	m.Update(looked{look: m.look, err: fault.New(fault.Unreachable, "No route.")})
	for _, want := range []string{"4m left", "deadline in 2h55m", "○ stale", "No route."} {
		if !strings.Contains(screen(m), want) {
			t.Errorf("%q is missing:\n%s", want, screen(m))
		}
	}
}

func TestAKeyDoesNotActOnARowThatHasJustComeUnderTheCursor(t *testing.T) {
	team := &recorder{}
	m := newModel(t.Context(), team, crowd(3, "text"))
	next := crowd(3, "text")
	next.Needs.Items = next.Needs.Items[1:]
	next.Needs.Items[0].Revision = 2
	m.Update(looked{look: m.look, seen: next})
	press(m, "a")
	if len(team.actions) > 0 || !strings.Contains(screen(m), "Nothing was done") {
		t.Fatalf("%+v\n%s", team.actions, screen(m))
	}
	m.cursor.slipped = m.cursor.slipped.Add(-timeToRead)
	press(m, "a")
	if want := []live.Request{{Op: "flag ack", ID: "F1", Revision: 2}}; !reflect.DeepEqual(team.actions, want) {
		t.Errorf("actions = %+v", team.actions)
	}
}

func TestAnEditStartsFromTheTaskKeepsItsDraftAndSendsOnlyWhatChanged(t *testing.T) {
	team, o := &recorder{}, &overview.Overview{Me: "ana", Columns: overview.NewColumns()}
	task := overview.Task{Summary: claims.Summary{ID: "T1", Title: "Login"}, Ref: "task:T1", Actions: []string{"task edit"}}
	o.Column(claims.Ready).List = overview.First([]overview.Task{task}, 1)
	o.Details = map[overview.Ref]overview.Detail{task.Ref: {
		Task: &task, Passages: []overview.Passage{{Title: "Note", Text: "Mind the cache"}}, Values: map[string]string{"title": "Login", "body": "one\ntwo"},
	}}
	m := newModel(t.Context(), team, o)
	for _, step := range []struct{ keys, shows string }{{"enter", "Mind the cache"}, {"esc e", "Title: Login"}, {"tab s esc e tab", "Description: one↵twos"}} {
		press(m, strings.Fields(step.keys)...)
		m.Update(looked{look: m.look, seen: o})
		if !strings.Contains(screen(m), step.shows) {
			t.Fatalf("after %s:\n%s", step.keys, screen(m))
		}
	}
	press(m, "enter")
	if want := []live.Request{{Op: "task edit", ID: "T1", Values: map[string]string{"body": "one\ntwos"}}}; !reflect.DeepEqual(team.actions, want) {
		t.Errorf("actions = %+v", team.actions)
	}
}

func TestTheBaseThePaceAndWhatWasMissedAreShown(t *testing.T) {
	o := crowd(1, "text")
	o.Pace, o.Bases = overview.Pace{Text: "2h too late", Late: true}, []overview.Base{{Branch: "main", Health: overview.Red, Text: "fails verify", Fix: "T9"}}
	o.Recap = overview.Recap{Since: o.Now.Add(-8 * time.Hour), Groups: []overview.Group{{Title: "landed", List: overview.First(o.Feed, 1)}}}
	for _, want := range []string{"2h too late", "main fails verify; to mend it: T9", "Since you last looked, 8h ago", "1 landed"} {
		if got := Snapshot(o); !strings.Contains(got, want) {
			t.Errorf("%q is missing:\n%s", want, got)
		}
	}
}
