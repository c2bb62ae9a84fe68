package systemtest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"collab/gitstate"
	"collab/gitstate/commits"
	"collab/gitstate/offer"
	"collab/gitstate/store"
	"collab/gitstate/tree"
	"collab/internal/domain/landings"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/replay"
	"collab/internal/testkit/testhost"
)

func TestEachKindOfWriteIsCarriedWithItsOwnResult(t *testing.T) {
	team := testhost.NewTeam(t)
	ana, ben, cy := member(team, "ana", mode{}), member(team, "ben", mode{systemGit: true}), member(team, "cy", mode{})
	addTasks(ana, 4)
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
		{`"task":"T4"`, "work", "T4"},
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
	if events(team, "claimed ben") != 3 || !strings.Contains(team.Git("show", stateRef+":README.md"), "ben") {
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

// race is three clones in one process, of which ben holds T1.
type race struct {
	*world
	ana, ben, cy *clone
}

func newRace(t *testing.T) race {
	w := newWorld(t)
	r := race{w, w.join("ana"), w.join("ben"), w.join("cy")}
	r.ben.call(t, "task add", `{"title":"One"}`)
	r.ben.call(t, "claim", `{"id":"T1"}`)
	return r
}

// call runs an operation by its name, as a daemon does for a client.
func (c *clone) call(t *testing.T, op, input string) {
	request := ops.Request{ID: gitstate.NewID(), Op: op, Caller: c.caller, Input: json.RawMessage(input)}
	c.service.Handle(t.Context(), request, func(reply ops.Reply) error {
		if reply.Error != nil {
			t.Errorf("%s of %s: %v", op, c.handle, reply.Error)
		}
		return nil
	})
}

// lose has ben's write lose a race to ana. Before he hears of it, meanwhile runs, and then cy, who
// has lost too, pushes. It returns the last commit of her push.
func (r race) lose(t *testing.T, write, meanwhile func()) *commits.Commit {
	t.Helper()
	for _, c := range []*clone{r.ana, r.ben, r.cy} {
		c.poll(t)
	}
	r.ana.call(t, "task note", `{"id":"T1","text":"first"}`)
	var tip store.Hash
	carry := sync.OnceFunc(func() {
		meanwhile()
		r.cy.call(t, "task note", `{"id":"T1","text":"second"}`)
		tip = r.tip()
	})
	r.setFaults(func(machine string, commits int) memoryFault {
		if machine == "ben" && commits == 0 {
			carry()
		}
		return ""
	})
	defer r.setFaults(nil)
	write()
	data, err := r.objects.Read(tip, commits.MaxSize)
	check(t, err)
	commit, err := commits.Decode(tip, data)
	check(t, err)
	return commit
}

// carried requires that cy carries a write of ben's, who then adds nothing, and returns a file as it is then.
func (r race) carried(t *testing.T, write func(), path string) string {
	t.Helper()
	commit := r.lose(t, write, func() {})
	if commit.Carried == nil || commit.Hash != r.tip() {
		t.Fatalf("the write of %s was not carried: %+v", path, commit)
	}
	data, _ := tree.Open(r.objects, commit.Tree, &tree.NewTx().View).Read(path)
	return string(data)
}

func TestARenewalIsCarried(t *testing.T) {
	r := newRace(t)
	r.elapsed.Add(int64(8 * time.Minute))
	claim := r.carried(t, func() { check(t, r.ben.service.Tick(t.Context())) }, "claims/T1.yaml")
	if !strings.Contains(claim, "renewed_at: "+r.clock().Wall.Format("2006-01-02T15:04:05")) {
		t.Errorf("at %s, the claim is\n%s", r.clock().Wall, claim)
	}
}

func TestWritesToTheLandingQueueAreCarried(t *testing.T) {
	r, run := newRace(t), landings.NewID()
	write := func(op, input string) string {
		return r.carried(t, func() { r.ben.call(t, op, strings.Replace(input, "RUN", run, 1)) }, "queue/T1.yaml")
	}
	if entry := write("queue enter", `{"task":"T1","id":"RUN","generation":1,"onto":"main"}`); !strings.Contains(entry, "holder: ben") {
		t.Errorf("the entry is\n%s", entry)
	}
	if entry := write("queue extend", `{"id":"RUN","stage":"verifying"}`); !strings.Contains(entry, "stage: verifying") {
		t.Errorf("the extended entry is\n%s", entry)
	}
	if entry := write("queue leave", `{"id":"RUN"}`); entry != "" {
		t.Errorf("after leaving, the entry is\n%s", entry)
	}
}

func TestOnlyAnOfferOfAPureWriteIsCarried(t *testing.T) {
	r := newRace(t)
	for _, c := range []struct {
		op, input string
		carried   bool
	}{
		{"task add", `{"title":"Two"}`, true},
		{"task import", `{"text":"- [ ] Three"}`, false}, // Its input must stay on its machine.
		{"claims", `{}`, false},
		{"land", `{"id":"T1"}`, false},
		{"no such operation", `{}`, false},
	} {
		// Ben's offer is made to name another operation.
		replace := func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			machine := r.ben.service.Local.Member().Clone
			o, err := offer.Parse(r.offers[machine][0].Data, store.Hash{})
			check(t, err)
			var call replay.Call
			check(t, json.Unmarshal(o.Ops[0].Call, &call))
			call.Op, call.Input = c.op, json.RawMessage(c.input)
			o.Ops = []offer.Op{{ID: gitstate.NewID(), Call: call.Encode()}}
			r.offers[machine], err = o.Seal()
			check(t, err)
		}
		commit := r.lose(t, func() { r.ben.call(t, "task note", `{"id":"T1","text":"third"}`) }, replace)
		if carried := commit.Carried != nil; carried != c.carried {
			t.Errorf("%s: carried is %t", c.op, carried)
		}
	}
}
