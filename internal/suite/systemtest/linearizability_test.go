package systemtest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"collab/internal/leaf/list"
	"collab/internal/testkit/testhost"
)

var (
	operations = flag.Int("operations", 100, "how many commands the linearizability run makes")
	seed       = flag.Uint64("seed", 1, "the seed of commands, faults and the simulation")
)

const tasksPerRound, commandsPerRound = 3, 200

// A crowd is two agents on a machine of each mode, and an auditor whom no fault strikes.
type crowd struct {
	*recorder
	team    *testhost.Team
	agents  []*agent
	auditor *agent
	// sent is each agent's messages in order, and whether it was told that they were safe.
	sent [][]bool
	// firstRound varies the commands between the crowds of one run.
	firstRound int
}

func newCrowd(t *testing.T, modes []mode, rounds int) *crowd {
	t.Helper()
	c := &crowd{recorder: newRecorder(t), team: testhost.NewTeam(t)}
	// Machines that speak HTTP stamp leases with this clock, and the others with their own.
	c.team.Host.SetClock(func() time.Time { return time.Now().Add(time.Hour) })
	c.auditor = &agent{name: "auditor", machine: member(c.team, "auditor", mode{})}
	c.auditor.machine.Collab("config", "lease", "45m")
	addTasks(c.auditor.machine, tasksPerRound*rounds)
	for i, m := range modes {
		machine := member(c.team, fmt.Sprint("m", i), m)
		second := machine.With("COLLAB_AGENT=b")
		second.Collab("join")
		c.agents = append(c.agents, &agent{name: machine.Name, machine: machine, mode: m}, &agent{name: machine.Name + "/b", machine: second, mode: m})
	}
	c.sent = make([][]bool, len(c.agents))
	return c
}

func roundTasks(round int) (tasks []string) {
	for i := range tasksPerRound {
		tasks = append(tasks, fmt.Sprint("T", tasksPerRound*round+i+1))
	}
	return tasks
}

// play has every agent run its share of commands, all on the same few tasks.
func (c *crowd) play(round, commands int) {
	tasks := roundTasks(round)
	together(len(c.agents), func(i int) {
		a, random := c.agents[i], rand.New(rand.NewPCG(*seed, uint64((c.firstRound+round)*len(c.agents)+i)))
		holding := ""
		for range (commands + len(c.agents) - 1) / len(c.agents) {
			verbs := []verb{take, take, take, steal, steal, borrow, reopen, reopen, look, look, release, finish}
			next := command{task: tasks[random.IntN(len(tasks))], to: c.agents[(i+1+random.IntN(len(c.agents)-1))%len(c.agents)].name}
			if holding != "" {
				verbs, next.task = []verb{release, release, release, handOff, handOff, finish, giveUp, take, look}, holding
			}
			next.verb, holding = verbs[random.IntN(len(verbs))], ""
			if c.do(a, next).holder == a.name {
				holding = next.task
			}
			if random.IntN(10) == 0 {
				got, killed := a.run(c.t, "send", c.auditor.name, fmt.Sprint(i, " ", len(c.sent[i])))
				c.sent[i] = append(c.sent[i], !killed && got.Error.Code == "")
			}
		}
	})
}

// audit brings each task's last state, its generation included, into the history.
func (c *crowd) audit(round int) {
	for _, task := range roundTasks(round) {
		for _, verb := range []verb{look, reopen, steal, finish} {
			c.do(c.auditor, command{verb: verb, task: task})
		}
	}
}

func (c *crowd) checkMessages() {
	for _, a := range c.agents {
		testhost.Eventually(c.t, "the outbox is empty", func() bool {
			var status struct{ Outbox struct{ Queued []struct{} } }
			a.machine.JSON(&status, "status", "--fresh")
			return len(status.Outbox.Queued) == 0
		})
	}
	var items []struct{ Kind, Text string }
	for more := true; more; {
		var part struct {
			Items []struct{ Kind, Text string }
			More  int
		}
		c.auditor.machine.JSON(&part, "inbox", "--limit", "1000000", "--skip", fmt.Sprint(len(items)))
		items, more = append(items, part.Items...), part.More > 0
	}
	c.checkArrived(list.Map(items, func(item struct{ Kind, Text string }) string { return item.Text }))
}

// checkArrived compares the texts in the auditor's inbox with what their senders were told.
func (c *crowd) checkArrived(texts []string) {
	arrived := make([][]int, len(c.agents))
	for _, text := range texts {
		var from, n int
		if _, err := fmt.Sscan(text, &from, &n); err == nil {
			arrived[from] = append(arrived[from], n)
			c.count("messages delivered")
		}
	}
	for i, sent := range c.sent {
		var promised []int
		for n, safe := range sent {
			if safe {
				promised = append(promised, n)
			}
		}
		once := len(slices.Compact(slices.Sorted(slices.Values(arrived[i])))) == len(arrived[i])
		if kept := slices.DeleteFunc(slices.Clone(arrived[i]), func(n int) bool { return !sent[n] }); !once || !slices.Equal(kept, promised) {
			c.t.Errorf("%s was promised %v, and %v arrived", c.agents[i].name, promised, arrived[i])
		}
	}
}

const carriedCalls = "calls that a teammate carried"

// checkHistory finds no operation twice on the remote, and counts those that were carried.
func (c *crowd) checkHistory() {
	applied := map[string]bool{}
	for line := range strings.Lines(c.team.Git("log", "--format=%(trailers:key=Collab-Op,valueonly,separator=%x20)|%(trailers:key=Collab-Carried,separator=%x20)", stateRef)) {
		ids, carried, _ := strings.Cut(strings.TrimSpace(line), "|")
		for id := range strings.FieldsSeq(ids) {
			if applied[id] {
				c.t.Errorf("the operation %s was applied twice", id)
			}
			applied[id] = true
			if carried != "" {
				c.count(carriedCalls)
			}
		}
	}
}

func TestWritesAreLinearizableUnderFaults(t *testing.T) {
	t.Parallel()
	rounds := (*operations + commandsPerRound - 1) / commandsPerRound
	c := newCrowd(t, modes, rounds)
	random := rand.New(rand.NewPCG(*seed, 0))
	w := &faultInjector{recorder: c.recorder, agents: c.agents, random: random, unused: random.Perm(len(faultKinds)), cutUntil: map[string]time.Time{}, outage: time.Second}
	if rounds > 1 {
		w.outage = 25 * time.Second
	}
	for round := range rounds {
		w.lagAt(c.team.Host.Replica(testhost.Repo))
		c.team.Host.SetFault(w.decide)
		c.play(round, min(*operations-round*commandsPerRound, commandsPerRound))
		c.team.Host.SetFault(nil)
		c.audit(round)
		if story := c.illegal(); story != "" {
			t.Errorf("no order of these commands explains their answers:\n%s", story)
		} else {
			t.Logf("round %d of %d is linearizable", round+1, rounds)
		}
	}
	c.checkMessages()
	c.team.Git("fsck", "--strict", "--no-dangling")
	c.checkHistory()
	c.logTally()
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(w.unused) > 0 || c.tally["outcome: written"] < *operations/5 {
		t.Errorf("the run proves too little: %d kinds of fault never struck, and %d writes succeeded", len(w.unused), c.tally["outcome: written"])
	}
}

// The same recorder and model, against a host that lets the last writer win.
func TestTheCheckFailsWithoutCompareAndSwap(t *testing.T) {
	c := newCrowd(t, []mode{{}, {}}, 1)
	race := func(task string) string {
		for _, a := range c.agents {
			c.do(a, command{verb: look, task: task})
		}
		c.do(c.agents[0], command{verb: take, task: task})
		c.do(c.agents[2], command{verb: take, task: task})
		return c.illegal()
	}
	if story := race("T1"); story != "" {
		t.Fatalf("on a sound host:\n%s", story)
	}
	c.team.Host.SetFault(func(request testhost.Request) testhost.Fault {
		if request.Kind == testhost.Push {
			// A push starts with a length and the tip that it expects. Make that true.
			expected, _, _ := strings.Cut(string(request.Body[4:]), " ")
			if moved := c.auditor.machine.In(c.team.Origin).Run("git", "update-ref", stateRef, expected); moved.Exit != 0 {
				t.Error(moved)
			}
		}
		return testhost.Fault{}
	})
	if race("T2") == "" {
		t.Fatal("two winners passed the check")
	}
}
