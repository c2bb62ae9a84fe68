package claims

import (
	"slices"
	"testing"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
)

// everyState has a task in each state, named after it. ana holds or held all that were started.
func everyState(t *testing.T) Board {
	t.Helper()
	tx, now := tree.NewTx(), lease.Now{Time: time.Unix(1e9, 0), Clock: lease.HostClock}
	for _, state := range States() {
		draft := Task{ID: string(state), Title: "work"}
		if state == Blocked {
			draft.After = []string{"first"}
			if _, err := Add(tx, now, "ana", []Task{{ID: "first", Title: "work"}}); err != nil {
				t.Fatal(err)
			}
		}
		added, err := Add(tx, now, "ana", []Task{draft})
		if err != nil {
			t.Fatal(err)
		}
		if state == Blocked || state == Ready {
			continue
		}
		grant := HandOver(tx, now, added[0], Actor{Agent: "ana"}, Terms{TTL: time.Hour})
		if state != Claimed {
			End(tx, now, grant.Task, Ending{By: "ana", Status: state})
		}
	}
	return Read(&tx.View, now)
}

func outcome(repeated bool, err error) string {
	switch {
	case err != nil:
		return string(fault.From(err).Code)
	case repeated:
		return "repeated"
	default:
		return "ok"
	}
}

func TestWhoMayEndAClaim(t *testing.T) {
	board := everyState(t)
	for _, test := range []struct {
		agent, task string
		generation  int
		ending      Ending
		want        string
	}{
		{"ana", "claimed", 0, Ending{Status: Done}, "ok"},
		{"ana", "claimed", 7, Ending{Status: Done}, "lease_lost"},
		{"ben", "claimed", 0, Ending{Status: Done}, "held"},
		{"ben", "ready", 0, Ending{}, "not_held"},
		{"ben", "review", 0, Ending{Status: Done}, "ok"},
		{"ben", "review", 0, Ending{Status: Failed}, "ok"},
		{"ben", "review", 0, Ending{}, "finished"},
		{"ben", "review", 1, Ending{Status: Done}, "finished"},
		{"ana", "done", 0, Ending{Status: Done}, "repeated"},
		{"ana", "done", 0, Ending{Status: Done, Note: "more"}, "finished"},
		{"ana", "done", 0, Ending{Status: Failed}, "finished"},
		{"ben", "done", 0, Ending{Status: Done}, "finished"},
		{"ana", "missing", 0, Ending{}, "not_found"},
	} {
		_, repeated, err := board.MayEnd(Actor{Agent: test.agent}, test.task, test.generation, test.ending)
		if got := outcome(repeated, err); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestWhatMayBeCancelled(t *testing.T) {
	board := everyState(t)
	for task, want := range map[string]string{
		"blocked": "ok", "ready": "ok", "claimed": "ok", "review": "ok", "failed": "ok", "done": "finished", "cancelled": "repeated", "missing": "not_found",
	} {
		_, repeated, err := board.MayEnd(Actor{Agent: "cat"}, task, 0, Ending{Status: Cancelled})
		if got := outcome(repeated, err); got != want {
			t.Errorf("%s: got %s, want %s", task, got, want)
		}
	}
}

func TestSelect(t *testing.T) {
	board := everyState(t)
	for _, test := range []struct {
		filter Filter
		want   []string
	}{
		{Filter{}, []string{"first", "blocked", "ready", "claimed", "review", "done", "failed", "cancelled"}},
		{Filter{Unfinished: true}, []string{"first", "blocked", "ready", "claimed", "review", "failed"}},
		{Filter{Unfinished: true, States: []State{Done, Claimed}}, []string{"claimed", "done"}},
	} {
		if got := IDs(board.Select(test.filter)); !slices.Equal(got, test.want) {
			t.Errorf("%+v: got %v", test.filter, got)
		}
	}
}
