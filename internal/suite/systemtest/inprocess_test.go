package systemtest

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"collab/internal/feature/membership"
	"collab/internal/feature/messages"
	"collab/internal/feature/tasks"
	"collab/internal/leaf/fault"
	"collab/internal/runtime/ops"
	"collab/internal/testkit/testhost"
)

var (
	calls   = flag.Int("calls", 600, "how many calls the linearizability run in one process makes")
	mutants = flag.Bool("mutants", false, "check that the linearizability run fails without the rules on stale and applied offers")
)

// inProcess runs one of the crowd's command lines as the command would, but for starting a process.
func inProcess(ctx context.Context, client *ops.Client, args []string) (any, error) {
	held := tasks.ReleaseRequest{Held: tasks.Held{ID: args[len(args)-1]}}
	switch args[0] {
	case "claim":
		request := tasks.ClaimRequest{ID: args[1], Steal: slices.Contains(args, "--steal")}
		if slices.Contains(args, "--ttl") {
			request.TTL = args[3]
		}
		return ops.Do(ctx, client, tasks.Claim, request)
	case "release":
		return ops.Do(ctx, client, tasks.Release, held)
	case "done":
		return ops.Do(ctx, client, tasks.Done, tasks.DoneRequest{ReleaseRequest: held})
	case "fail":
		return ops.Do(ctx, client, tasks.Fail, tasks.FailRequest{Held: tasks.Held{ID: args[1]}, Reason: args[2]})
	case "handoff":
		held.ID = args[1]
		return ops.Do(ctx, client, tasks.Handoff, tasks.HandoffRequest{ReleaseRequest: held, To: args[2]})
	case "task":
		return ops.Do(ctx, client, tasks.Reopen, tasks.ReopenRequest{ID: args[2]})
	case "send":
		return ops.Do(ctx, client, messages.Send, messages.SendRequest{To: args[1], Text: args[2]})
	default:
		fresh := *client
		fresh.Caller.Fresh = true
		return ops.Do(ctx, &fresh, tasks.Claims, ops.None{})
	}
}

// callsIn has an agent's commands run in this process. Each takes 20 ms of the world's time, so that
// brief leases run out, and where there are faults a few callers give up halfway.
func (w *world) callsIn(client *ops.Client, impatient bool) func([]string) answer {
	return func(args []string) (got answer) {
		w.elapsed.Add(int64(20 * time.Millisecond))
		patience := testhost.Patience
		if impatient && args[0] != "claims" && args[0] != "send" && rand.IntN(50) == 0 {
			patience = rand.N(10 * time.Millisecond)
		}
		if call, err := client.Open(w.tb.Context()); err == nil && rand.IntN(5) > 0 {
			_, _ = call.Link.Engine.Sync(w.tb.Context()) // The daemon's poll, which may fail too.
		}
		ctx, cancel := context.WithTimeout(w.tb.Context(), patience)
		defer cancel()
		result, err := inProcess(ctx, client, args)
		if err != nil {
			return answer{Error: *fault.From(err)}
		}
		data, err := json.Marshal(result)
		if err != nil {
			w.tb.Error(err)
		}
		return decode(testhost.Result{Stdout: string(data)})
	}
}

// memoryFaults picks the fate of requests to the host in memory.
func memoryFaults(r *recorder, stream uint64) func(machine string, commits int) memoryFault {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(*seed, stream))
	return func(machine string, commits int) memoryFault {
		mu.Lock()
		roll, delay := random.IntN(100), time.Duration(random.Int64N(int64(2*time.Millisecond)))
		mu.Unlock()
		kinds := []memoryFault{unreachable, unreachable, dropped, lagging, lagging}
		if commits > 0 {
			// Pushes arrive in waves, so that many race for one tip; a carrier's comes in between.
			const wave = 10 * time.Millisecond
			if commits == 1 {
				delay = time.Until(time.Now().Truncate(wave).Add(wave))
			}
			kinds = []memoryFault{unreachable, unreachable, dropped, answerLost, answerLost, late, late}
		}
		<-time.After(delay) // The network's, which lets requests overtake each other.
		if roll >= len(kinds) {
			return ""
		}
		r.count("fault: " + string(kinds[roll]))
		if kinds[roll] == lagging {
			r.mislead(machine)
		}
		return kinds[roll]
	}
}

// The same commands, recorder and model as in TestWritesAreLinearizableUnderFaults, with the real
// operations and engine. Without processes and git it makes a hundred times as many calls.
func TestCallsInOneProcessAreLinearizableUnderFaults(t *testing.T) {
	const machines, roundsPerWorld = 6, 10
	r := newRecorder(t)
	planned, enoughCarried := (*calls+commandsPerRound-1)/commandsPerRound, max(1, *calls/500)
	// Whether calls race is up to the scheduler, so a run that has carried too few goes on for a while.
	for first := 0; !t.Failed() && (first < planned || r.tally[carriedCalls] < enoughCarried && first < planned+10*roundsPerWorld); first += roundsPerWorld {
		t.Run(strconv.Itoa(first), func(t *testing.T) {
			w, rounds := newWorld(t), roundsPerWorld
			if first < planned {
				rounds = min(planned-first, roundsPerWorld)
			}
			c := &crowd{recorder: r, team: w.team, firstRound: first}
			auditor := w.join("auditor")
			c.auditor = &agent{name: "auditor", machine: &testhost.Machine{Name: "auditor"}, call: w.callsIn(auditor.as(""), false)}
			do(t, auditor.as(""), membership.Config, membership.ConfigRequest{Key: "lease", Value: new("45m")})
			do(t, auditor.as(""), tasks.Import, tasks.ImportRequest{Text: taskList(tasksPerRound * rounds)})
			var clones []*clone
			for i := range machines {
				clones = append(clones, w.join(fmt.Sprint("m", i)))
				for _, name := range []string{"", "b"}[:1+i%2] {
					client := clones[i].as(name)
					name = do(t, client, membership.Join, membership.JoinRequest{}).Agent
					c.agents = append(c.agents, &agent{name: name, machine: &testhost.Machine{Name: clones[i].handle}, call: w.callsIn(client, true)})
				}
			}
			c.sent = make([][]bool, len(c.agents))
			for round := range rounds {
				w.setFaults(memoryFaults(r, uint64(first+round)))
				c.play(round, commandsPerRound)
				w.setFaults(nil)
				c.audit(round)
				if story := c.illegal(); story != "" {
					t.Fatalf("no order of these commands explains their answers:\n%s", story)
				}
			}
			for _, clone := range clones {
				clone.poll(t)
				clone.service.Flush(t.Context())
			}
			w.inFlight.Wait()
			auditor.poll(t)
			var texts []string
			for more := true; more; {
				part := do(t, auditor.as(""), messages.Inbox, messages.InboxRequest{ListRequest: messages.ListRequest{Limit: 1_000_000}, Skip: len(texts)})
				for _, item := range part.Items {
					texts = append(texts, item.Text)
				}
				more = part.More > 0
			}
			c.checkArrived(texts)
			w.export()
			c.checkHistory()
		})
	}
	r.logTally()
	if r.tally["outcome: written"] < *calls/5 || r.tally[carriedCalls] < enoughCarried {
		t.Error("the run proves too little")
	}
}

// TestTheCheckFailsWithoutEachRuleOnOffers builds the run above again, each time with one rule taken out.
// The rule on offers that would be refused alone matters too seldom to show here; the model in
// package offer is what fails without it.
func TestTheCheckFailsWithoutEachRuleOnOffers(t *testing.T) {
	if !*mutants {
		t.Skip("it compiles the program twice; give -mutants")
	}
	type edit struct{ file, from, to string }
	for rule, edits := range map[string][]edit{
		"stale": {
			{"rules.go", "return !o.On(p.Old)", "return false"},
			{"line.go", "markOf(refs[machine]) == wanted", "wanted == wanted"},
		},
		"already applied": {
			{"rules.go", "!p.stale(o) && !p.spent(o)", "!p.stale(o)"},
			{"line.go", " && !slices.Contains(l.Latest.Machines, machine)", ""},
		},
	} {
		dir, overlay := t.TempDir(), struct{ Replace map[string]string }{map[string]string{}}
		for _, e := range edits {
			path, err := filepath.Abs(filepath.Join("..", "..", "..", "gitstate", "offer", e.file))
			check(t, err)
			source, err := os.ReadFile(path)
			if err != nil || strings.Count(string(source), e.from) != 1 {
				t.Fatalf("%s must have %q once: %v", path, e.from, err)
			}
			overlay.Replace[path] = filepath.Join(dir, e.file)
			testhost.WriteFile(t, overlay.Replace[path], strings.Replace(string(source), e.from, e.to, 1))
		}
		data, err := json.Marshal(overlay)
		check(t, err)
		testhost.WriteFile(t, filepath.Join(dir, "overlay.json"), string(data))
		out, _ := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-count=1", "-overlay", filepath.Join(dir, "overlay.json"), ".", "-run", "InOneProcess", "-calls", "20000").CombinedOutput()
		broken := slices.DeleteFunc([]string{"no order of these commands", "was promised", "applied twice"}, func(words string) bool { return !strings.Contains(string(out), words) })
		if len(broken) == 0 {
			t.Errorf("without the rule on offers that are %s:\n%s", rule, out)
		}
		t.Logf("without the rule on offers that are %s, the run reports: %q", rule, broken)
	}
}
