package flags_test

import (
	"testing"

	"collab/flags"
	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
)

func TestAnAckAppliesOnlyToTheRevisionThatWasShown(t *testing.T) {
	for _, c := range []struct {
		name     string
		revision *int
		refused  bool
	}{{"before the override", new(0), true}, {"the override", new(1), false}, {"whichever is in force", nil, false}} {
		tx := tree.NewTx()
		flag := must(flags.Add(tx, flags.Draft{Task: "T1", Author: "ana", Decision: "SQLite"}, noon))
		flag = must(flags.Override(tx, flag, flags.Ruling{Decision: "Postgres", By: "ben", Held: []string{"T1"}}, noon))
		_, err := flags.Acknowledge(tx, flag, flags.Ack{By: "ana", InPerson: true, Held: []string{"T1"}, Revision: c.revision})
		if stillWaits := flags.Load(&tx.View).MayFinish("T1") != nil; fault.Is(err, fault.Outdated) != c.refused || stillWaits != c.refused {
			t.Errorf("%s: %v, and the override still waits: %t", c.name, err, stillWaits)
		}
	}
}

func TestCancelledTasksDoNotRestOnADecisionButWhatFollowsThemDoes(t *testing.T) {
	tasks := graph{after: map[string][]string{"T2": {"T1"}, "T3": {"T2"}, "T4": {"T1"}}, cancelled: map[string]bool{"T2": true, "T4": true}}
	if got := flags.Rank(tasks, []*flags.Flag{{Task: "T1"}})[0].Dependents; got != 1 {
		t.Errorf("%d tasks rest on it, want T3 alone", got)
	}
}
