package claims

import (
	"strings"
	"testing"

	"collab/gitstate/tree"
	"collab/internal/leaf/lease"
)

func TestAResultIsNoInputOnceAnOverrideHasOutdatedIt(t *testing.T) {
	for _, c := range []struct {
		name       string
		overridden bool
		ending     Ending
		input      tree.Text
		noted      bool
	}{
		{name: "done again, with no override", ending: Ending{Status: Done}, input: "Postgres"},
		{name: "released during the rework", overridden: true},
		{name: "cancelled during the rework", overridden: true, ending: Ending{Status: Cancelled}},
		{name: "reworked without a result", overridden: true, ending: Ending{Status: Done}, noted: true},
		{name: "reworked with a result", overridden: true, ending: Ending{Status: Done, Result: "SQLite"}, input: "SQLite"},
	} {
		t.Run(c.name, func(t *testing.T) {
			tx, now := tree.NewTx(), lease.Now{}
			added, err := Add(tx, now, "ana", []Task{{Title: "Choose", Result: "Postgres"}})
			if err != nil {
				t.Fatal(err)
			}
			task := added[0]
			if c.overridden {
				task = Update(tx, task, func(t *Task) { t.Rework = []string{"F1"} })
			}
			task = End(tx, now, task, c.ending)
			var input tree.Text
			for _, before := range Read(&tx.View, now).Inputs(&Task{After: []string{"T1", "T9"}}) {
				input += before.Result
			}
			noted := len(task.Notes) == 1 && strings.HasSuffix(string(task.Notes[0].Text), "Postgres")
			if carried := Unnumbered(&tx.View)[0].Result; input != c.input || carried != c.input || noted != c.noted {
				t.Errorf("the input is %q, another session gets %q, and the notes are %v", input, carried, task.Notes)
			}
		})
	}
}

func TestADecisionIsAnInputOfAllThatIsBuiltOnIt(t *testing.T) {
	tx, now := tree.NewTx(), lease.Now{}
	if _, err := Add(tx, now, "ana", []Task{
		{ID: "CHOOSE", Title: "Choose", Type: Decision, Result: "JSON"},
		{ID: "STUDY", Title: "Study", Type: Research, Result: "Notes"},
		{ID: "STORE", Title: "Store", After: []string{"CHOOSE", "STUDY"}, Result: "store.js"},
		{ID: "PARSE", Title: "Parse", After: []string{"CHOOSE"}},
	}); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, input := range Read(&tx.View, now).Inputs(&Task{After: []string{"STORE", "PARSE"}}) {
		got = append(got, input.ID)
	}
	if strings.Join(got, " ") != "STORE CHOOSE" {
		t.Errorf("got %v", got)
	}
}
