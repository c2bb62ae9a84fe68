package queue

import (
	"slices"
	"strings"
	"testing"
	"time"

	"collab/claims"
	"collab/gitstate/tree"
	"collab/internal/domain/landings"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
)

func at(seconds int) lease.Now {
	return lease.Now{Time: time.Unix(1_800_000_000+int64(seconds), 0), Clock: lease.HostClock}
}

func TestFirstComeFirstServed(t *testing.T) {
	tx := tree.NewTx()
	enter := func(task string) Entry { return Enter(tx, at(0), Entry{Task: task, ID: landings.NewID()}) }
	expect := func(when, want string) {
		t.Helper()
		if got := strings.Join(list.Map(All(&tx.View), func(e Entry) string { return e.Task }), " "); got != want {
			t.Errorf("%s: got %s, want %s", when, got, want)
		}
	}
	first := enter("T9")
	enter("T10")
	last := enter("T1")
	expect("by arrival", "T9 T10 T1")
	if renewed := Enter(tx, at(20), first); !renewed.RenewedAt.After(first.RenewedAt) || !renewed.Since.Equal(first.Since) {
		t.Errorf("a renewal gave %+v", renewed)
	}
	expect("a renewal keeps the place", "T9 T10 T1")
	enter("T9")
	expect("another run starts at the back", "T10 T1 T9")
	if _, present := Ahead(All(&tx.View), first.ID); present {
		t.Error("the replaced run is still in line")
	}
	if ahead, _ := Ahead(All(&tx.View), last.ID); len(ahead) != 1 || ahead[0].Task != "T10" {
		t.Errorf("ahead of T1: %+v", ahead)
	}
	Remove(tx, "T10")
	expect("after one has left", "T1 T9")
}

func TestAnEntryStands(t *testing.T) {
	entry := Entry{Holder: "ana", Clone: "a", Generation: 2, Lease: at(0).Stamp(Deadline(time.Minute))}
	held := &claims.Claim{Holder: "ana", Clone: "a", Generation: 2}
	for name, c := range map[string]struct {
		claim *claims.Claim
		now   lease.Now
		want  bool
	}{
		"while a usual verify runs": {held, at(60), true},
		"when its renewal is due":   {held, at(int(RenewAfter(entry.TTL).Seconds())), true},
		"30 s beyond that verify":   {held, at(90), false},
		"released":                  {nil, at(1), false},
		"stolen":                    {&claims.Claim{Holder: "ben", Clone: "b", Generation: 3}, at(1), false},
		"claimed anew":              {&claims.Claim{Holder: "ana", Clone: "a", Generation: 3}, at(1), false},
		"by a clock that is ahead":  {held, lease.Now{Time: at(900).Time, Clock: lease.OwnClock}, true},
		"seen to stand too long":    {held, lease.Now{Clock: lease.OwnClock, Stood: func(lease.Lease) time.Duration { return 90 * time.Second }}, false},
	} {
		if got := entry.Stands(c.claim, c.now); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestRecordsThatCouldSteerGitAreSetAside(t *testing.T) {
	tx, id := tree.NewTx(), landings.NewID()
	tx.Put("queue/T1.yaml", []byte("task: T1\nid: "+id+"\ncommit: --upload-pack=x\n"))
	tx.Put("queue/T2.yaml", []byte("task: ../T2\nid: "+id+"\n"))
	tx.Put("queue/T3.yaml", []byte("task: T3\nid: ../../settings\n"))
	tx.Put(Base{Branch: "main"}.path(), []byte("branch: main\ntip: {commit: HEAD}\n"))
	if len(All(&tx.View)) > 0 || ReadBase(&tx.View, "main").Tip.Commit != "" || len(Broken(&tx.View)) != 4 {
		t.Errorf("set aside only %+v", Broken(&tx.View))
	}
}

func TestWhatAFailingBaseAmountsTo(t *testing.T) {
	failing := func(tree string, clones ...string) Base { return Base{Failing: tree, FailedOn: clones} }
	good := Base{Good: Point{Tree: "x"}}
	for name, c := range map[string]struct {
		base   Base
		report BaseFailure
		want   Cause
	}{
		"a machine that never passed":         {Base{}, BaseFailure{}, BaseFailsHere},
		"the same machine again":              {failing("x", "a"), BaseFailure{}, BaseFailsHere},
		"a second machine":                    {failing("x", "b"), BaseFailure{}, BrokenBase},
		"a second machine, on another tree":   {failing("y", "b"), BaseFailure{}, BaseFailsHere},
		"a machine that has passed":           {Base{}, BaseFailure{PassedBefore: true}, BrokenBase},
		"one that lacks a new tool":           {Base{}, BaseFailure{PassedBefore: true, MissingTool: true}, BaseFailsHere},
		"a tree that passed here":             {Base{}, BaseFailure{PassedBefore: true, PassedSame: true}, FlakyBase},
		"a tree that a teammate passed":       {good, BaseFailure{PassedBefore: true}, FlakyBase},
		"that, where nothing ever passed":     {good, BaseFailure{}, BaseFailsHere},
		"a passed tree that fails everywhere": {failing("x", "b"), BaseFailure{PassedBefore: true, PassedSame: true}, BrokenBase},
		"after a verified landing":            {failing("x", "b").Landed(Point{Tree: "y"}, true), BaseFailure{}, BaseFailsHere},
		"after one that was not verified":     {failing("x", "b").Landed(Point{Tree: "y"}, false), BaseFailure{}, BrokenBase},
	} {
		c.report.Tree, c.report.Clone = "x", "a"
		if base, got := c.base.Failed(c.report); got != c.want || got.Own() || !slices.Contains(base.FailedOn, "a") {
			t.Errorf("%s: got %s and %+v", name, got, base)
		}
	}
}

func TestAdmit(t *testing.T) {
	for name, c := range map[string]struct {
		others        []*Ticket
		mine          Ticket
		jobs          int
		runs, crowded bool
	}{
		"idle":                       {nil, Ticket{Number: 5}, 1, true, false},
		"full":                       {[]*Ticket{{Number: 9, Running: true}}, Ticket{Number: 5}, 1, false, false},
		"beside another":             {[]*Ticket{{Running: true}}, Ticket{Number: 5}, 2, true, true},
		"one ahead in line waits":    {[]*Ticket{{Number: 4}}, Ticket{Number: 5}, 2, false, false},
		"one behind asked first":     {[]*Ticket{{Number: 6}}, Ticket{Number: 5}, 1, true, false},
		"an equal asked first":       {[]*Ticket{{Number: 5}}, Ticket{Number: 5}, 1, false, false},
		"wants to be alone":          {[]*Ticket{{Running: true}}, Ticket{Alone: true}, 4, false, false},
		"another wanted to be alone": {[]*Ticket{{Running: true, Alone: true}}, Ticket{}, 4, false, false},
	} {
		runs := Admit(append(c.others, &c.mine), &c.mine, c.jobs)
		if runs != c.runs || c.mine.Crowded != c.crowded || c.crowded && !c.others[0].Crowded {
			t.Errorf("%s: got %v, %+v", name, runs, c.mine)
		}
	}
}

func TestRuns(t *testing.T) {
	subject := Subject{Tree: "t", BaseTree: "b", Command: "c"}
	runs := Runs{}.With(Run{subject, true, time.Second})
	for other, want := range map[Subject]bool{subject: true, {"u", "b", "c"}: false, {"t", "a", "c"}: false, {"t", "b", "d"}: false} {
		if runs.Passed(other) != want {
			t.Errorf("a pass of %v counts for %v: %v", subject, other, !want)
		}
	}
	if runs.Flaky(subject) || !runs.EverPassed("c", "") || runs.EverPassed("c", "u") || runs.EverPassed("d", "") {
		t.Error("one pass is misread")
	}
	if runs = runs.With(Run{subject, false, time.Hour}); runs.Passed(subject) || !runs.Flaky(subject) {
		t.Error("a later failure neither outdates the pass nor makes it flaky")
	}
	runs = runs.With(Run{subject, true, time.Minute}).With(Run{subject, true, 3 * time.Second})
	if usual := runs.Usual("c"); usual != 3*time.Second || runs.Usual("d") != 0 {
		t.Errorf("the usual time is %s", usual)
	}
}

func TestPatience(t *testing.T) {
	run := func(passed bool, took time.Duration) Run { return Run{Subject{Command: "c"}, passed, took} }
	quick, slow := run(true, time.Second), run(true, time.Hour)
	for name, c := range map[string]struct {
		runs Runs
		want time.Duration
	}{
		"the first run":        {nil, time.Minute},
		"a quick suite":        {Runs{quick}, time.Minute},
		"one slow pass":        {Runs{quick, quick, slow, quick}, 4 * time.Hour},
		"a slow pass long ago": {Runs{slow, quick, quick, quick, quick, quick}, time.Minute},
		"a hang that failed":   {Runs{run(false, time.Hour)}, time.Minute},
	} {
		if got := c.runs.Patience("c", time.Minute); got != c.want {
			t.Errorf("%s: got %s; want %s", name, got, c.want)
		}
	}
}
