package claims_test

import (
	"strings"
	"testing"

	"collab/claims"
	"collab/claims/undo"
	"collab/gitstate/tree"
	"collab/internal/leaf/lease"
)

// draftsOf reads "T1=Title<T2+T3!", where < gives dependencies and ! says that it is done.
func draftsOf(list string) (tasks []claims.Task) {
	for item := range strings.SplitSeq(list, ", ") {
		var task claims.Task
		item, done := strings.CutSuffix(item, "!")
		item, after, _ := strings.Cut(item, "<")
		id, title, _ := strings.Cut(item, "=")
		task.ID, task.Title, task.After = id, tree.Text(title), strings.Fields(strings.ReplaceAll(after, "+", " "))
		if done {
			task.Status = claims.Done
		}
		tasks = append(tasks, task)
	}
	return tasks
}

func backlogOf(tx *tree.Tx) string {
	var items []string
	for _, task := range claims.Read(&tx.View, lease.Now{}).Tasks() {
		item := strings.TrimSuffix(task.ID+"="+string(task.Title)+"<"+strings.Join(task.After, "+"), "<")
		if !task.Open() {
			item += "!"
		}
		items = append(items, item)
	}
	return strings.Join(items, ", ")
}

func TestASecondListMeetsTheFirstAndCanBeUndone(t *testing.T) {
	const first = "T1=a, T2=b, T3=c"
	const before = "T9=typed, " + first
	for _, c := range []struct {
		name, list string
		terms      claims.ImportTerms
		want       string
	}{
		{"another list", "T1=x, T4=y<T1", claims.ImportTerms{}, "The list calls T1"},
		{"one title in common", "T1=a, T2=y", claims.ImportTerms{}, "The list calls T2"},
		{"renumbered", "T1=a, T2=b, T3=new, T4=c", claims.ImportTerms{}, "The list calls T3"},
		{"the id of a typed task", first + ", T9=x", claims.ImportTerms{}, "The list calls T9"},
		{"with a prefix", "T001=x, T2=y<T001", claims.ImportTerms{Prefix: "b"}, before + ", b-T1=x, b-T2=y<b-T1"},
		{"a prefixed list's missing id", "T2=y<T1", claims.ImportTerms{Prefix: "b"}, "no such task"},
		{"one retitled", "T1=a, T2=b, T3=x!", claims.ImportTerms{}, before + "!"},
		{"all retitled", "T3=x!", claims.ImportTerms{SameIDs: true}, before + "!"},
		{"grown", "T1=a!, T2=b<T4, T4=d", claims.ImportTerms{}, "T9=typed, T1=a!, T2=b<T4, T3=c, T4=d"},
		{"a cycle through a known task", "T2=b<T4, T4=d<T2", claims.ImportTerms{}, "cycle"},
		{"a typed list names the team's task", "T4=d<T9", claims.ImportTerms{}, before + ", T4=d<T9"},
		{"another tool's does not", "T4=d<T9", claims.ImportTerms{Foreign: true}, "no such task"},
		{"but names what was imported", "T4=d<T1+T9", claims.ImportTerms{Foreign: true, DropMissing: true}, before + ", T4=d<T1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			tx := tree.NewTx()
			if _, err := claims.Add(tx, lease.Now{}, "ana", draftsOf("T9=typed")); err != nil {
				t.Fatal(err)
			}
			if _, err := claims.Import(tx, lease.Now{}, "ana", draftsOf(first), claims.ImportTerms{}); err != nil {
				t.Fatal(err)
			}
			c.terms.MayClose = func(*claims.Task) bool { return true }
			imported, err := claims.Import(tx, lease.Now{}, "ana", draftsOf(c.list), c.terms)
			if err != nil {
				if !strings.Contains(err.Error(), c.want) || backlogOf(tx) != before {
					t.Fatalf("got %v, and %s", err, backlogOf(tx))
				}
				return
			}
			if got := backlogOf(tx); got != c.want {
				t.Fatalf("got %s, want %s", got, c.want)
			}
			for _, step := range []struct {
				number int
				want   string
			}{{imported.Number, before}, {1, "T9=typed"}} {
				if _, err := undo.Import(tx, lease.Now{}, step.number, func(*claims.Task) bool { return false }); err != nil || backlogOf(tx) != step.want {
					t.Fatalf("undoing %d left %s: %v", step.number, backlogOf(tx), err)
				}
			}
		})
	}
}

func TestAKnownTaskWaitsForTheFirstOfSeveralNewNamesakes(t *testing.T) {
	for range 20 { // The choice must not rest on a map's order.
		tx := tree.NewTx()
		for _, list := range []string{"T1=a", "T1=a<d, T2=d, T3=d, T4=d, T5=d"} {
			if _, err := claims.Import(tx, lease.Now{}, "ana", draftsOf(list), claims.ImportTerms{}); err != nil {
				t.Fatal(err)
			}
		}
		if got := backlogOf(tx); !strings.HasPrefix(got, "T1=a<T2,") {
			t.Fatalf("got %s", got)
		}
	}
}
