package views

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"collab/claims"
	"collab/gitstate/tree"
	"collab/internal/domain/page"
	"collab/internal/domain/session"
	"collab/internal/leaf/lease"
)

// backlog has n tasks. Every third is done, in no particular order, and every third waits.
func backlog(tb testing.TB, n int) *tree.View {
	tb.Helper()
	tx := tree.NewTx()
	session.Create(tx, session.Session{Code: "test"})
	for i := 1; i <= n; i++ {
		task := claims.Task{ID: fmt.Sprint("T", i), Title: tree.Text(fmt.Sprint("Do the chore with number ", i)), Order: i}
		switch i % 3 {
		case 0:
			task.Status, task.FinishedAt = claims.Done, time.Unix(int64(1+i*7919%n), 0).UTC()
		case 2:
			task.After = []string{fmt.Sprint("T", i-1)}
		}
		claims.Update(tx, &task, func(*claims.Task) {})
	}
	writePage(nil, tx, &tree.NewTx().View)
	if err := tx.Err(); err != nil {
		tb.Fatal(err)
	}
	return &tx.View
}

func TestColumnsListTheLatestAndCountEveryMatch(t *testing.T) {
	g, o := pageWithoutTasks(backlog(t, 300))
	done := slices.DeleteFunc(slices.Clone(g.Board().Tasks()), (*claims.Task).Open)
	slices.SortFunc(done, func(a, b *claims.Task) int { return b.FinishedAt.Compare(a.FinishedAt) })
	for _, g.filter = range [][]string{nil, {"chore", "number"}} {
		o.Columns = g.columns(g.Board())
		var shown []string
		for _, task := range o.Column(claims.Done).Items {
			shown = append(shown, task.ID)
		}
		if want := claims.IDs(done[:g.rows]); !slices.Equal(shown, want) {
			t.Errorf("filter %v: done = %v, want %v", g.filter, shown, want)
		}
		for _, state := range []claims.State{claims.Ready, claims.Blocked, claims.Done} {
			if column := o.Column(state); column.Total != 100 || column.Count != 100 || len(column.Items) != g.rows {
				t.Errorf("filter %v: %s lists %d of %d of %d", g.filter, state, len(column.Items), column.Total, column.Count)
			}
		}
	}
}

func TestThePageIsTheSameWhateverStateCameBefore(t *testing.T) {
	now, base := lease.Now{Time: time.Unix(1e9, 0)}, backlog(t, 30)
	take := func(agent string) func(*tree.Tx, *claims.Task) {
		return func(tx *tree.Tx, task *claims.Task) {
			if _, err := claims.Take(tx, now, claims.Actor{Agent: agent}, task.ID, claims.Terms{Steal: true}); err != nil {
				t.Fatal(err)
			}
		}
	}
	for step, change := range []func(*tree.Tx, *claims.Task){
		take("ana"),
		take("ben"),
		func(tx *tree.Tx, task *claims.Task) { claims.End(tx, now, task, claims.Ending{By: "ben"}) },
		func(tx *tree.Tx, task *claims.Task) {
			claims.Update(tx, task, func(t *claims.Task) { t.Priority = -1 })
		},
		func(tx *tree.Tx, task *claims.Task) {
			claims.End(tx, now, task, claims.Ending{Status: claims.Done})
		},
	} {
		tx := base.Fork()
		change(tx, claims.Read(base, now).Find("T1"))
		afresh := tx.Fork()
		writePage(nil, afresh, &tree.NewTx().View)
		writePage(nil, tx, base)
		if version := tx.Version(page.Path); version != afresh.Version(page.Path) || version == base.Version(page.Path) {
			got, _ := tx.Read(page.Path)
			t.Fatalf("step %d left the page out of date:\n%s", step, got)
		}
		base = &tx.View
	}
}

func TestThePageCountsAllThatATaskWaitsFor(t *testing.T) {
	base := backlog(t, 30)
	tx := base.Fork()
	claims.Update(tx, claims.Read(base, lease.Now{}).Find("T2"), func(task *claims.Task) {
		task.After = []string{"T1", "T4", "T7", "T10", "T13", "T16", "T19", "T22"}
	})
	writePage(nil, tx, base)
	if got, _ := tx.Read(page.Path); !bytes.Contains(got, []byte("after T1, T4, T7 and 5 more")) {
		t.Errorf("the page is:\n%s", got)
	}
}

// BenchmarkPage compares a claim's own work with the same plus its page.
func BenchmarkPage(b *testing.B) {
	now := lease.Now{Time: time.Unix(1e9, 0)}
	for _, n := range []int{100, 10_000} {
		base := backlog(b, n)
		for _, withPage := range []bool{false, true} {
			b.Run(fmt.Sprintf("tasks=%d/page=%t", n, withPage), func(b *testing.B) {
				for b.Loop() {
					tx := base.Fork()
					if _, err := claims.Take(tx, now, claims.Actor{Agent: "ana"}, "T1", claims.Terms{}); err != nil {
						b.Fatal(err)
					}
					tx.Version("")
					if withPage {
						writePage(nil, tx, base)
					}
				}
			})
		}
	}
}
