package systemtest

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

// An agent runs one command at a time.
type agent struct {
	name    string
	machine *testhost.Machine
	mode    mode
	running atomic.Pointer[os.Process]
	// call, if set, runs commands in this process.
	call func(args []string) answer
}

func (a *agent) kill() bool {
	process := a.running.Load()
	return process != nil && process.Kill() == nil
}

// run is Machine.Try for a command that may be killed.
func (a *agent) run(t *testing.T, args ...string) (got answer, killed bool) {
	t.Helper()
	if a.call != nil {
		return a.call(args), false
	}
	var stdout, stderr bytes.Buffer
	cmd := a.machine.Command("collab", append(args, "--json")...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	if err := cmd.Start(); err != nil {
		t.Error(err)
		return answer{}, true
	}
	a.running.Store(cmd.Process)
	watchdog := time.AfterFunc(3*testhost.Patience, func() {
		t.Errorf("%s: %q hung", a.name, args)
		a.kill()
	})
	_ = cmd.Wait() // The output says how it went.
	watchdog.Stop()
	a.running.Store(nil)
	exit := cmd.ProcessState.ExitCode()
	return decode(testhost.Result{Args: cmd.Args, Exit: exit, Stdout: stdout.String(), Stderr: stderr.String()}), exit < 0
}

// A recorder runs commands, and keeps what was asked and answered on one clock.
type recorder struct {
	t     *testing.T
	clock atomic.Int64

	mu      sync.Mutex
	history []porcupine.Operation
	// misled is when each machine was last answered by a replica that lags.
	misled map[string]int64
	tally  map[string]int
}

func newRecorder(t *testing.T) *recorder {
	t.Helper()
	return &recorder{t: t, misled: map[string]int64{}, tally: map[string]int{}}
}

func (r *recorder) count(what string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tally[what]++
}

func (r *recorder) logTally() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, what := range slices.Sorted(maps.Keys(r.tally)) {
		r.t.Logf("%6d %s", r.tally[what], what)
	}
}

func (r *recorder) mislead(machine string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.misled[machine] = r.clock.Add(1)
}

func (r *recorder) do(a *agent, c command) outcome {
	c.agent = a.name
	called := r.clock.Add(1)
	got, killed := a.run(r.t, c.args()...)
	returned := r.clock.Add(1)
	result := outcome{refusal: got.Error.Code, already: got.Already, holder: got.Holder, generation: got.Generation}
	for _, held := range got.Claims {
		if held.Task == c.task {
			result.holder, result.generation = held.Holder, held.Generation
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	wrote := result.refusal == "" && !result.already && c.verb != look
	switch code := got.Error.Code; {
	case c.verb == look && (killed || got.Stale), !killed && (code == fault.Unreachable || code == fault.Throttled):
		// The caller was told that nothing changed, so leaving it out checks that too.
		r.tally["outcome: no effect"]++
		return outcome{unknown: true}
	case killed || code == fault.UnknownOutcome:
		r.tally["outcome: unknown"]++
		result, returned = outcome{unknown: true}, math.MaxInt64
	case r.misled[a.machine.Name] > called && c.verb == reopen:
		// Its answer does not tell a change from a no-op.
		r.tally["outcome: from a lagging replica"]++
		result = outcome{unknown: true}
		returned = math.MaxInt64
	case r.misled[a.machine.Name] > called && !wrote && (code == "" || code.Exit() == fault.Held.Exit() || code == fault.NotFound):
		// Reads and refusals are only as fresh as the host's answers.
		r.tally["outcome: from a lagging replica"]++
		return outcome{unknown: true}
	case code != "" && code.Exit() != fault.Held.Exit():
		r.t.Errorf("%s: %q: %+v", a.name, c.args(), got.Error)
		return outcome{unknown: true}
	case wrote:
		r.tally["outcome: written"]++
	default:
		r.tally["outcome: read or refused"]++
	}
	r.history = append(r.history, porcupine.Operation{Input: c, Output: result, Call: called, Return: returned})
	return result
}

// illegal checks the history so far and forgets it. It describes a task that no order explains.
func (r *recorder) illegal() string {
	history := r.history
	r.history = nil
	for _, operations := range model.Partition(history) {
		switch porcupine.CheckOperationsTimeout(model, operations, testhost.Patience) {
		case porcupine.Ok:
			continue
		case porcupine.Unknown:
			r.t.Fatal("the checker gave up")
		case porcupine.Illegal:
		}
		slices.SortFunc(operations, func(a, b porcupine.Operation) int { return cmp.Compare(a.Call, b.Call) })
		var story strings.Builder
		for _, operation := range operations {
			fmt.Fprintf(&story, "%6d..%-6d %s\n", operation.Call, min(operation.Return, 999_999), model.DescribeOperation(operation.Input, operation.Output))
		}
		return story.String()
	}
	return ""
}
