package codebase

import "testing"

func TestASaveThatCannotBeDroppedSparesNoOther(t *testing.T) {
	c := newClone(t)
	origin := c.In(c.Git("remote", "get-url", "origin"))
	for generation := 1; generation <= 3; generation++ {
		origin.Git("update-ref", saveRef("T1", generation), "main")
	}
	origin.WriteFile("hooks/pre-receive", "#!/bin/sh\n! mkdir refused-once\n")
	if err := c.DropSaves(t.Context(), "T1", 3); err == nil {
		t.Error("the refusal was not reported")
	}
	if left := must(c.saves(t.Context(), "T1"))(t); len(left) != 1 {
		t.Errorf("left on the remote: %v", left)
	}
}
