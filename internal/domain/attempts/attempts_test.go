package attempts_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"collab/internal/domain/attempts"
	"collab/internal/domain/queue"
	"collab/internal/leaf/fault"
)

var noon = time.Date(2030, 1, 1, 12, 30, 0, 0, time.UTC)

func TestWhenATaskIsGivenUp(t *testing.T) {
	red, lost := attempts.Setback{Kind: attempts.VerifyFailed, Text: "red"}, attempts.Setback{Kind: attempts.Conflict, Overtaken: true}
	free := []attempts.Setback{lost, {Kind: attempts.Changed}, {Kind: attempts.Untracked}, {Kind: attempts.NeverPassed}}
	for name, c := range map[string]struct {
		record   attempts.Record
		setbacks []attempts.Setback
		want     string
	}{
		"a new task":                  {},
		"two failures":                {setbacks: []attempts.Setback{red, red}},
		"two, and much else":          {setbacks: slices.Concat(free, []attempts.Setback{red, red}, free)},
		"three failures of any kind":  {setbacks: []attempts.Setback{{Kind: attempts.NoWork}, lost, {Kind: attempts.Conflict}, red}, want: "3 attempts failed. The last: red"},
		"just within both caps":       {record: attempts.Record{Time: 59 * time.Minute, Charge: 9.99}},
		"out of time":                 {record: attempts.Record{Time: time.Hour}, want: "--task-time"},
		"out of money, by no failure": {record: attempts.Record{Charge: 10}, setbacks: free, want: "--task-cost"},
	} {
		for _, setback := range c.setbacks {
			c.record.SendBack(setback)
		}
		if got := attempts.DefaultCaps().Exhausted(c.record); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestWhoseDoingACollisionIs(t *testing.T) {
	for name, c := range map[string]struct {
		before    *attempts.Setback
		has       string
		overtaken bool
	}{
		"a teammate landed first":         {overtaken: true},
		"after a failure of another kind": {before: &attempts.Setback{Kind: attempts.VerifyFailed}, overtaken: true},
		"merged, and overtaken again":     {before: &attempts.Setback{Base: "old"}, has: "old", overtaken: true},
		"told to merge, and did not":      {before: &attempts.Setback{Base: "old"}},
		"merged, and left markers":        {before: &attempts.Setback{Base: "tip"}, has: "tip"},
	} {
		if got := (attempts.Record{Setback: c.before}).Overtaken("tip", func(commit string) bool { return commit == c.has }); got != c.overtaken {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestWhatCanBeHandedIn(t *testing.T) {
	files := []string{"a.go"}
	for name, c := range map[string]struct {
		work     attempts.Work
		reminded bool
		want     attempts.Kind
	}{
		"a commit":                  {work: attempts.Work{Coding: true, Committed: true}},
		"only words":                {work: attempts.Work{Coding: true, Said: "All done!"}, want: attempts.NoWork},
		"only new files":            {work: attempts.Work{Coding: true, Untracked: files}, reminded: true, want: attempts.NoWork},
		"a commit, then a crash":    {work: attempts.Work{Coding: true, Committed: true, Failure: "exit status 1"}, want: attempts.BrokeOff},
		"a commit, and more edits":  {work: attempts.Work{Coding: true, Committed: true, Modified: files}, want: attempts.Uncommitted},
		"half a merge":              {work: attempts.Work{Coding: true, Committed: true, Merging: true}, want: attempts.Uncommitted},
		"a commit, and a new file":  {work: attempts.Work{Coding: true, Committed: true, Untracked: files}, want: attempts.Untracked},
		"the same, after one word":  {work: attempts.Work{Coding: true, Committed: true, Untracked: files}, reminded: true},
		"research, with scribbles":  {work: attempts.Work{Said: "Use SQLite.", Modified: files}},
		"research without a result": {work: attempts.Work{Said: " ", Committed: true}, want: attempts.NoWork},
	} {
		var got attempts.Kind
		if setback := (attempts.Record{Reminded: c.reminded}).Inspect(c.work); setback != nil {
			got = setback.Kind
		}
		if got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestTheDaysCharge(t *testing.T) {
	var ledger attempts.Ledger
	ledger.Spend("T1", noon, time.Minute, 4)
	ledger.Spend("T1", noon, time.Minute, -1)
	ledger.Spend("T2", noon.Add(10*time.Hour), 0, 2)
	for after, want := range map[time.Duration]float64{-48 * time.Hour: 5, 24 * time.Hour: 5, 25 * time.Hour: 2, 35 * time.Hour: 0} {
		if got := ledger.DayCharge(noon.Add(after)); got != want {
			t.Errorf("after %s: got %v", after, got)
		}
	}
	if got := ledger.Tasks["T1"]; got.Charge != 3 || got.Time != 2*time.Minute {
		t.Errorf("got %+v", got)
	}
}

func TestPausesDoubleAndAreShared(t *testing.T) {
	var pause attempts.Pause
	now := noon
	for _, seconds := range []float64{2, 4, 8, 16, 32, 64, 128, 256, 512, 600, 600} {
		pause.Extend(now, "limit")
		pause.Extend(now.Add(time.Second), "the same limit, met by another job")
		if got := pause.Until.Sub(now); got.Seconds() != seconds || pause.Long(now) != (seconds >= 32) {
			t.Fatalf("got %s for %v seconds, and long is %v", got, seconds, pause.Long(now))
		}
		now = pause.Until
	}
}

func TestOnlyTheAgentsOwnFailuresGoBackToIt(t *testing.T) {
	for want, codes := range map[attempts.Response][]fault.Code{
		attempts.SendBack:  {fault.MergeConflict, fault.VerifyFailed, fault.Secret},
		attempts.Retry:     {fault.Unreachable, fault.Throttled, fault.UnknownOutcome},
		attempts.WaitOut:   {fault.BaseBroken, fault.Frozen},
		attempts.LookAgain: {fault.LeaseLost, fault.Finished},
		attempts.Halt:      {fault.Untrusted, fault.LocalDisk, fault.FormatTooNew, fault.ProviderFailed},
	} {
		for _, code := range codes {
			if got := attempts.Respond(fault.New(code, "It failed.")); got != want {
				t.Errorf("%s: got %v", code, got)
			}
		}
	}
}

func TestWhenATaskMustMakeVerifyPass(t *testing.T) {
	for name, c := range map[string]struct {
		cause           queue.Cause
		good            string
		refusals, tries int
		want            bool
	}{
		"a new project":              {queue.BaseFailsHere, "", 2, 0, true},
		"before any waiting":         {queue.BaseFailsHere, "", 1, 0, false},
		"it has been tried enough":   {queue.BaseFailsHere, "", 9, 3, false},
		"it passes for others":       {queue.BaseFailsHere, "abc", 2, 0, false},
		"the team has a task for it": {queue.BrokenBase, "", 2, 0, false},
	} {
		if got := (attempts.Record{FirstPasses: c.tries}).MustMakePass(c.cause, queue.Base{Good: queue.Point{Commit: c.good}}, c.refusals); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestWhenAFailedSetupRunsAgain(t *testing.T) {
	own := &attempts.Setback{Kind: attempts.SetupFailed}
	for name, c := range map[string]struct {
		record attempts.Record
		want   bool
	}{
		"a new task":               {attempts.Record{}, true},
		"its agent is to mend it":  {attempts.Record{Failures: 1, Setback: own}, false},
		"its agent says it has":    {attempts.Record{Failures: 1, Setback: own, Built: "abc"}, true},
		"sent back for other work": {attempts.Record{Failures: 2, Setback: &attempts.Setback{Kind: attempts.NoWork}}, true},
		"it is to be given up":     {attempts.Record{Failures: 3, Setback: &attempts.Setback{Kind: attempts.NoWork}}, false},
	} {
		if got := c.record.SetupComesFirst(); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAFailedSetupCountsOnlyAgainstFinishedWork(t *testing.T) {
	var record attempts.Record
	for _, kind := range []attempts.Kind{attempts.SetupFailed, attempts.BrokeOff, attempts.SetupFailed} {
		record.SendBack(attempts.Setback{Kind: kind})
	}
	record.Built = "abc"
	record.SendBack(attempts.Setback{Kind: attempts.SetupFailed})
	if record.Failures != 2 {
		t.Errorf("two attempts count as %d failures", record.Failures)
	}
}

func TestHowLongAFailingSetupIsTried(t *testing.T) {
	for _, c := range []struct {
		failures         int
		failingFor, wait time.Duration
		again            bool
	}{
		{1, 0, time.Second / 2, true},
		{2, time.Hour, time.Second, true}, // A slow set-up gets its tries too.
		{10, 4 * time.Minute, time.Minute, true},
		{3, 5 * time.Minute, 2 * time.Second, false},
	} {
		if wait, again := attempts.SetupWait(c.failures, c.failingFor); wait != c.wait || again != c.again {
			t.Errorf("%+v: got %s, %v", c, wait, again)
		}
	}
}
