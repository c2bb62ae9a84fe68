package systemtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"collab/internal/testkit/testhost"
)

func TestEachKindOfWriteIsCarriedWithItsOwnResult(t *testing.T) {
	team := testhost.NewTeam(t)
	ana, ben, cy := member(team, "ana", mode{}), member(team, "ben", mode{systemGit: true}), member(team, "cy", mode{})
	addTasks(ana, 3)
	// carry has ben lose a race to ana, and hear of it only after cy, who lost too, has pushed.
	carry := func(args ...string) string {
		t.Helper()
		ben.Collab("status", "--fresh")
		cy.Collab("status", "--fresh")
		ana.Collab("task", "note", "T3", "first")
		team.Host.SetFault(testhost.Once(testhost.Push, testhost.Fault{Served: func() { cy.Try("task", "note", "T3", "second") }}))
		said := ben.Try(append(args, "--json")...)
		if by := team.Git("log", "-1", "--format=%an by %cn", stateRef); said.Exit != 0 || by != "ben by cy" {
			t.Fatalf("%q was written as %s: %s", args, by, said)
		}
		return strings.Join(strings.Fields(said.Stdout), "")
	}
	for _, step := range [][]string{
		{`"holder":"ben"`, "claim", "T1"},
		{`"id":"F1"`, "flag", "add", "T1", "Use SQLite", "--why", "It is small"},
		{`"queued":false`, "send", "ana", "Hello"},
		{`"task":"T2"`, "next"},
		{`"state":"done"`, "done", "T2"},
	} {
		if said := carry(step[1:]...); !strings.Contains(said, step[0]) {
			t.Errorf("%q said %s", step[1:], said)
		}
	}
	ana.Collab("claim", "T3")
	ana.Collab("flag", "add", "T3", "Use Go", "--why", "It is quick")
	carry("flag", "ack", "F2")

	// cy knows the host's time, and ben does not.
	clone := strings.TrimSpace(team.Git("log", "-1", "--format=%(trailers:key=Collab-Machine,valueonly)", stateRef))
	if claim := team.Git("show", stateRef+":claims/T1.yaml"); !strings.Contains(claim, "clock: own") || !strings.Contains(claim, clone) {
		t.Errorf("ben's clone is %s, and the claim is\n%s", clone, claim)
	}
	if events(team, "claimed ben") != 2 || !strings.Contains(team.Git("show", stateRef+":README.md"), "ben") {
		t.Error("the log or the page does not credit ben")
	}
	ben.Collab("leave")
	if refs := team.Git("for-each-ref", "refs/collab/"); strings.Contains(refs, clone) || refs == "" {
		t.Errorf("after ben has left:\n%s", refs)
	}

	// The recipe for a leaked secret, after which offers go on.
	refs := strings.Fields(team.Git("for-each-ref", "--format=%(refname)", "refs/collab/"))
	ana.Git(append([]string{"push", "origin", "--delete"}, refs...)...)
	cy.Collab("task", "note", "T3", "finds its ref gone")
	cy.Collab("task", "note", "T3", "offers again")
	if refs := team.Git("for-each-ref", "--format=%(refname)", "refs/collab/"); len(strings.Fields(refs)) != 1 {
		t.Errorf("after the refs were deleted:\n%s", refs)
	}

	hook := filepath.Join(team.Origin, "hooks", "pre-receive")
	testhost.WriteFile(t, hook, "#!/bin/sh\n! grep -q refs/collab/\n")
	check(t, os.Chmod(hook, 0o700))
	cy.Collab("task", "note", "T3", "is refused its offer")
	if said := cy.Try("doctor").Stdout; !strings.Contains(said, "refuses refs under refs/collab/") {
		t.Errorf("doctor said:\n%s", said)
	}
	check(t, os.Remove(hook))
	ana.Collab("end")
	if refs := team.Git("for-each-ref", "refs/collab/"); refs != "" {
		t.Errorf("after the end:\n%s", refs)
	}
}
