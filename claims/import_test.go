package claims

import (
	"strings"
	"testing"

	"collab/gitstate"
	"collab/internal/leaf/lease"
)

// draftsOf reads "T1=Title<T2+T3!", where < gives dependencies and ! says that it is done.
func draftsOf(list string) (tasks []Task) {
	for item := range strings.SplitSeq(list, ", ") {
		var task Task
		item, done := strings.CutSuffix(item, "!")
		item, after, _ := strings.Cut(item, "<")
		id, title, _ := strings.Cut(item, "=")
		task.ID, task.Title, task.After = id, gitstate.Text(title), strings.Fields(strings.ReplaceAll(after, "+", " "))
		if done {
			task.Status = Done
		}
		tasks = append(tasks, task)
	}
	return tasks
}

func backlogOf(tx *gitstate.Tx) string {
	var items []string
	for _, task := range Read(&tx.View, lease.Now{}).Tasks() {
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
		terms      ImportTerms
		want       string
	}{
		{"another list", "T1=x, T4=y<T1", ImportTerms{}, "The list calls T1"},
		{"one title in common", "T1=a, T2=y", ImportTerms{}, "The list calls T2"},
		{"renumbered", "T1=a, T2=b, T3=new, T4=c", ImportTerms{}, "The list calls T3"},
		{"the id of a typed task", first + ", T9=x", ImportTerms{}, "The list calls T9"},
		{"with a prefix", "T001=x, T2=y<T001", ImportTerms{Prefix: "b"}, before + ", b-T1=x, b-T2=y<b-T1"},
		{"a prefixed list's missing id", "T2=y<T1", ImportTerms{Prefix: "b"}, "no such task"},
		{"one retitled", "T1=a, T2=b, T3=x!", ImportTerms{}, before + "!"},
		{"all retitled", "T3=x!", ImportTerms{SameIDs: true}, before + "!"},
		{"grown", "T1=a!, T2=b<T4, T4=d", ImportTerms{}, "T9=typed, T1=a!, T2=b<T4, T3=c, T4=d"},
		{"a cycle through a known task", "T2=b<T4, T4=d<T2", ImportTerms{}, "cycle"},
		{"a typed list names the team's task", "T4=d<T9", ImportTerms{}, before + ", T4=d<T9"},
		{"another tool's does not", "T4=d<T9", ImportTerms{Foreign: true}, "no such task"},
		{"but names what was imported", "T4=d<T1+T9", ImportTerms{Foreign: true, DropMissing: true}, before + ", T4=d<T1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			tx := gitstate.NewTx()
			if _, err := Add(tx, lease.Now{}, "ana", draftsOf("T9=typed")); err != nil {
				t.Fatal(err)
			}
			if _, err := Import(tx, lease.Now{}, "ana", draftsOf(first), ImportTerms{}); err != nil {
				t.Fatal(err)
			}
			c.terms.MayClose = func(*Task) bool { return true }
			imported, err := Import(tx, lease.Now{}, "ana", draftsOf(c.list), c.terms)
			if err != nil {
				if !strings.Contains(err.Error(), c.want) || backlogOf(tx) != before {
					t.Fatalf("got %v, and %s", err, backlogOf(tx))
				}
				return
			}
			if got := backlogOf(tx); got != c.want {
				t.Fatalf("got %s, want %s", got, c.want)
			}
			for _, undo := range []struct {
				number int
				want   string
			}{{imported.Number, before}, {1, "T9=typed"}} {
				if _, err := Undo(tx, lease.Now{}, undo.number, func(*Task) bool { return false }); err != nil || backlogOf(tx) != undo.want {
					t.Fatalf("undoing %d left %s: %v", undo.number, backlogOf(tx), err)
				}
			}
		})
	}
}
