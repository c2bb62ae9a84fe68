package flags_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"collab/flags"
	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
)

var noon = time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func add(tx *tree.Tx, task string) *flags.Flag {
	return must(flags.Add(tx, flags.Draft{Task: task, Author: "ana", Decision: "SQLite", Why: "no server"}, noon))
}

type graph struct {
	after     map[string][]string
	started   map[string]bool
	cancelled map[string]bool
}

func (g graph) Cancelled(task string) bool { return g.cancelled[task] }

func (g graph) Dependencies(task string) []string { return g.after[task] }
func (g graph) Started(task string) bool          { return g.started[task] }

func (g graph) Dependents(task string) (dependents []string) {
	for other, after := range g.after {
		if slices.Contains(after, task) {
			dependents = append(dependents, other)
		}
	}
	return dependents
}

func TestAFlagIsFoundHoweverItIsSpelled(t *testing.T) {
	tx := tree.NewTx()
	add(tx, "T1")
	must(flags.Add(tx, flags.Draft{Task: "T1", Author: "ana", Decision: "REST", Alias: "F-ab12"}, noon))
	for _, id := range []string{"F2", "f002", "2", " f-AB12 "} {
		if flag, err := flags.Load(&tx.View).Find(id); err != nil || flag.Decision != "REST" {
			t.Errorf("Find(%q) = %v, %v", id, flag, err)
		}
	}
	for _, id := range []string{"F3", "", "T1"} {
		if _, err := flags.Load(&tx.View).Find(id); !fault.Is(err, fault.NotFound) {
			t.Errorf("Find(%q): %v", id, err)
		}
	}
}

func TestBadDraftsAreRefused(t *testing.T) {
	for code, draft := range map[fault.Code]flags.Draft{
		fault.Invalid:  {Decision: " \n"},
		fault.Secret:   {Decision: "x", Alternatives: []string{"ghp_" + strings.Repeat("a", 36)}},
		fault.TooLarge: {Decision: "x", Alternatives: make([]string, flags.MaxAlternatives+1)},
	} {
		if _, err := flags.Add(tree.NewTx(), draft, noon); !fault.Is(err, code) {
			t.Errorf("want %s, got %v", code, err)
		}
	}
}

func TestHandWrittenFlagsCountAndBrokenOnesKeepTheirID(t *testing.T) {
	tx := tree.NewTx()
	tx.Put("flags/f3.yml", []byte("task: T1\r\ndecision: tabs\r\nticket: X-9\r\n"))
	tx.Put("flags/0/F7.yaml", []byte("decision: [unclosed"))
	if id := add(tx, "T1").ID; id != "F8" {
		t.Errorf("the next id is %s", id)
	}
	set := flags.Load(&tx.View)
	if _, err := set.Find("F7"); !fault.Is(err, fault.BrokenRecord) || len(set.Broken) != 1 {
		t.Errorf("F7: %v, broken: %v", err, set.Broken)
	}
	must(flags.Acknowledge(tx, must(set.Find("F3")), flags.Ack{By: "ben", InPerson: true}))
	stored := string(must(tx.Read("flags/f3.yml")))
	if !strings.Contains(stored, "ticket: X-9") || !strings.Contains(stored, "status: acknowledged") {
		t.Errorf("stored:\n%s", stored)
	}
}

func TestAnOverrideReplacesOnlyWhatItsAuthorHasSeen(t *testing.T) {
	tx := tree.NewTx()
	flag := must(flags.Override(tx, add(tx, "T1"), flags.Ruling{Decision: "Postgres", By: "ben"}, noon))
	_, err := flags.Override(tx, flag, flags.Ruling{Decision: "it's Redis", By: "cy"}, noon)
	if refusal := fault.From(err); !fault.Is(err, fault.Outdated) || !strings.Contains(refusal.Message, "ben has already overridden F1: Postgres") ||
		!strings.HasSuffix(refusal.Hint, `F1 'it'\''s Redis' --replace 1`) {
		t.Fatalf("got %+v", refusal)
	}
	flag = must(flags.Override(tx, flag, flags.Ruling{Decision: "Redis", By: "cy", Seen: 1}, noon))
	if _, err := flags.Override(tx, flag, flags.Ruling{Decision: "Mongo", By: "dee", Seen: 1}, noon); !fault.Is(err, fault.Outdated) {
		t.Errorf("a second replacement of the same override: %v", err)
	}
	flag = must(flags.Override(tx, flag, flags.Ruling{Decision: "Valkey", By: "cy"}, noon))
	var story []string
	for _, change := range flag.History {
		story = append(story, fmt.Sprintf("%s/%s/%s", change.Previous, change.PreviousWhy, change.By))
	}
	if want := []string{"SQLite/no server/ben", "Postgres//cy", "Redis//cy"}; !slices.Equal(story, want) || flag.Decision != "Valkey" {
		t.Errorf("history %v, decision %s", story, flag.Decision)
	}
	if must(flags.Acknowledge(tx, flag, flags.Ack{By: "ana", InPerson: true})).Status != flags.Overridden {
		t.Error("accepting hid the override")
	}
}

func TestEachHolderAcknowledgesEachOverride(t *testing.T) {
	tx := tree.NewTx()
	stuck := func() []string {
		return slices.DeleteFunc([]string{"T1", "T2", "T3"}, func(task string) bool { return flags.Load(&tx.View).MayFinish(task) == nil })
	}
	flag := must(flags.Override(tx, add(tx, "T1"), flags.Ruling{Decision: "Postgres", By: "ben", Held: []string{"T1", "T2"}}, noon))
	flag = must(flags.Heed(tx, flag, "ana", []string{"T1"}))
	if got := stuck(); !slices.Equal(got, []string{"T2"}) {
		t.Errorf("after one acknowledgement: %v", got)
	}
	must(flags.Override(tx, flag, flags.Ruling{Decision: "Redis", By: "ben", Held: []string{"T1"}}, noon))
	if got := stuck(); !slices.Equal(got, []string{"T1", "T2"}) {
		t.Errorf("after another override: %v", got)
	}
}

func TestRankingAndDecisionsInForce(t *testing.T) {
	tasks := graph{
		after:   map[string][]string{"T2": {"T1"}, "T3": {"T2"}, "T5": {"T4"}, "T7": {"T6"}},
		started: map[string]bool{"T7": true},
	}
	tx := tree.NewTx()
	must(flags.Acknowledge(tx, add(tx, "T1"), flags.Ack{By: "ben", InPerson: true}))
	for _, task := range []string{"T3", "T4", "T6", "T1"} {
		add(tx, task)
	}
	set := flags.Load(&tx.View)
	var order, binding []string
	for _, flag := range flags.Rank(tasks, set.All) {
		order = append(order, flag.ID)
	}
	for _, flag := range set.InForce(tasks, "T3") {
		binding = append(binding, flag.ID)
	}
	if !slices.Equal(order, []string{"F4", "F5", "F3", "F2", "F1"}) || !slices.Equal(binding, []string{"F2", "F1", "F5"}) {
		t.Errorf("order %v, in force %v", order, binding)
	}
}

func TestReworkIsExactlyTheTaskAndItsStartedDependents(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ids := strings.Fields("T1 T2 T3 T4 T5 T6 T7 T8 T9")
		tasks := graph{after: map[string][]string{}, started: map[string]bool{}}
		for _, id := range ids {
			tasks.after[id] = rapid.SliceOfN(rapid.SampledFrom(ids), 0, 2).Draw(t, "after")
			tasks.started[id] = rapid.Bool().Draw(t, "started")
		}
		root := rapid.SampledFrom(ids).Draw(t, "root")
		rests := map[string]bool{root: true}
		for range ids {
			for _, id := range ids {
				rests[id] = rests[id] || slices.ContainsFunc(tasks.after[id], func(other string) bool { return rests[other] })
			}
		}
		want := slices.DeleteFunc(ids, func(id string) bool { return id != root && (!rests[id] || !tasks.started[id]) })
		if got := flags.Rework(tasks, root); got[0] != root || !slices.Equal(slices.Sorted(slices.Values(got)), want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		ranked := flags.Rank(tasks, []*flags.Flag{{Task: "T1"}, {Task: "T2"}, {Task: root, Status: flags.Open}})
		if ranked[0].Started != len(want)-1 {
			t.Fatalf("the weight is %+v, but the rework is %v", ranked[0].Weight, want)
		}
	})
}
