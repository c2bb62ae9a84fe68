package codebase

import (
	"fmt"
	"strings"
	"testing"

	"collab/gitstate"
	"collab/internal/domain/landings"
)

func TestPredictBlamesTheRightPairs(t *testing.T) {
	c := newClone(t)
	lines := func(first, last string) string { return first + strings.Repeat("\nsame", 9) + "\n" + last + "\n" }
	push := func() { c.Git("push", "--quiet", "origin", "HEAD:main") }
	c.commit("Base", "shared.txt", lines("a", "z"), "old/one.txt", "one\n")
	push()
	var candidates []Candidate
	add := func(task string, files ...string) {
		candidates = append(candidates, Candidate{task, c.commit(task, files...)})
		c.branch("next")
	}
	add("T1", "shared.txt", lines("stale", "z"))
	c.commit("Main moves", "shared.txt", lines("moved", "z"))
	push()
	add("T2", "shared.txt", lines("moved", "two"))
	add("T3", "shared.txt", lines("moved", "three"))
	c.Git("mv", "old", "new")
	add("T4")
	add("T5", "old/two.txt", "two\n")

	for focus, want := range map[string]string{
		"":   "[{T1  [shared.txt] 0} {T2 T3 [shared.txt] 0} {T4 T5 [new/two.txt] 0}]",
		"T3": "[{T2 T3 [shared.txt] 0}]",
	} {
		if got := fmt.Sprint(must(c.Predict(t.Context(), c.look(), candidates, focus))(t)); got != want {
			t.Errorf("focus %q: got %s; want %s", focus, got, want)
		}
	}
}

func TestCheckpointsKeepEachCollisionOnce(t *testing.T) {
	tx := gitstate.NewTx()
	save := func(task string, collisions ...Collision) int {
		return len(Checkpoint{Task: task, Commit: strings.Repeat("a", 40), Collisions: collisions}.Save(tx))
	}
	expect := func(want string) {
		t.Helper()
		if got := fmt.Sprint(Collisions(&tx.View)); got != want || tx.Err() != nil {
			t.Errorf("got %s, %v; want %s", got, tx.Err(), want)
		}
	}
	one, two := landings.NewCollision("T2", "T1", []string{"a"}), landings.NewCollision("T1", "T2", []string{"a", "b"})
	if news := fmt.Sprint(save("T1"), save("T2", one), save("T1", one), save("T2", two)); news != "0 1 0 1" {
		t.Errorf("news at each checkpoint: %s", news)
	}
	expect("[{T1 T2 [a b] 0}]")
	save("T1")
	expect("[]")
	save("T1", one)
	DropCheckpoint(tx, "T1", true)
	expect("[{T2  [a] 0}]")
}
