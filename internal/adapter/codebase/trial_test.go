package codebase

import (
	"fmt"
	"strings"
	"testing"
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
