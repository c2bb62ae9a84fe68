package systemtest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"collab/claims"
	"collab/internal/domain/inbox"
	"collab/internal/feature/decisions"
	"collab/internal/feature/membership"
	"collab/internal/feature/messages"
	"collab/internal/feature/paths"
	"collab/internal/feature/tasks"
	"collab/internal/feature/views"
	"collab/internal/leaf/fault"
	"collab/internal/runtime/ops"
	"collab/internal/state/view"
)

var (
	machineCount = flag.Int("machines", 3, "machines in the simulated hackathon, with three agents and fifty tasks each")
	simulated    = flag.Duration("hours", 2*time.Hour, "how long the simulated hackathon lasts")
	leaseLength  = flag.String("lease", "10m", "the simulated team's lease")
)

const (
	agentsPerMachine, tasksPerMachine = 3, 50
	// step is how often the daemons' periodic work runs.
	step = 10 * time.Second
)

// A day drives clones through simulated time, as their daemons' timers would.
type day struct {
	*world
	clones   []*clone
	nextPoll []time.Duration
	// minutes is the traffic so far at the end of each minute, and commits the branch's length then.
	minutes []traffic
	commits []int
}

func newDay(t *testing.T, machines int) *day {
	t.Helper()
	d := &day{world: newWorld(t), nextPoll: make([]time.Duration, machines)}
	for i := range machines {
		d.clones = append(d.clones, d.join(fmt.Sprint("m", i)))
		d.nextPoll[i] = time.Duration(i) * 137 * time.Millisecond
	}
	return d
}

// run moves the clock a second at a time, and has the agents act in each.
func (d *day) run(length time.Duration, act func()) {
	d.traffic, d.minutes, d.commits = traffic{}, []traffic{{}}, []int{len(d.tips)}
	intervals := make([]time.Duration, len(d.clones))
	for d.now() < length {
		for i, c := range d.clones {
			if (d.now()+time.Duration(i)*time.Second)%step == 0 || intervals[i] == 0 {
				call, err := c.service.Background().Member(d.tb.Context())
				check(d.tb, err)
				intervals[i] = call.Link.PollInterval()
				check(d.tb, err)
				c.remote.travel(0)
				check(d.tb, c.service.Tick(d.tb.Context()))
			}
			for d.nextPoll[i] = min(d.nextPoll[i], d.now()+intervals[i]); d.nextPoll[i] <= d.now(); d.nextPoll[i] += intervals[i] {
				if c.remote.has == len(d.tips)-1 {
					d.traffic.reads++ // A poll that finds nothing new is only counted.
				} else {
					c.poll(d.tb)
				}
			}
		}
		act()
		d.elapsed.Add(int64(time.Second))
		if d.now()%time.Minute == 0 {
			d.minutes, d.commits = append(d.minutes, d.traffic), append(d.commits, len(d.tips))
		}
	}
}

// perMinute is the mean, and the mean of the busiest window.
func (d *day) perMinute(window int, of func(traffic) int) (mean, peak float64) {
	for i := window; i < len(d.minutes); i++ {
		peak = max(peak, float64(of(d.minutes[i])-of(d.minutes[i-window]))/float64(window))
	}
	return float64(of(d.traffic)) / float64(len(d.minutes)-1), peak
}

func pushes(t traffic) int { return t.pushes }
func reads(t traffic) int  { return t.reads }

// A hacker is an agent that works without rest: about seventy minutes a task, with one reservation
// and one flagged decision, an activity note every quarter of an hour, a message every half, and a
// look at its news every two minutes.
type hacker struct {
	name                         string
	client                       *ops.Client
	task                         string
	switches, notes, says, looks time.Duration
	// chores are the task's steps that are still to come, one at each activity note.
	chores []func()
}

type hackathon struct {
	*day
	random         *rand.Rand
	hackers        []*hacker
	finished       map[string]bool
	sent, received int
}

func (h *hackathon) in(mean time.Duration) time.Duration {
	return h.now() + mean/2 + time.Duration(h.random.Int64N(int64(mean)))
}

func (h *hackathon) act() {
	for _, a := range h.hackers {
		switch now := h.now(); {
		case now >= a.switches:
			h.switchTask(a)
		case now >= a.notes:
			do(h.tb, a.client, messages.Activity, messages.ActivityRequest{Note: "Working on " + h.words(6)})
			a.notes = h.in(15 * time.Minute)
			if len(a.chores) > 0 {
				a.chores[0]()
				a.chores = a.chores[1:]
			}
		case now >= a.says:
			if to := h.hackers[h.random.IntN(len(h.hackers))]; to != a {
				do(h.tb, a.client, messages.Send, messages.SendRequest{To: to.name, Text: h.words(30)})
				h.sent++
			}
			a.says = h.in(30 * time.Minute)
		case now >= a.looks:
			h.catchUp(a)
		}
	}
}

func (h *hackathon) switchTask(a *hacker) {
	if a.task != "" {
		do(h.tb, a.client, tasks.Done, tasks.DoneRequest{ReleaseRequest: tasks.ReleaseRequest{Held: tasks.Held{ID: a.task}, Note: h.words(15)}})
		if h.finished[a.task] {
			h.tb.Fatalf("%s was finished twice", a.task)
		}
		h.finished[a.task] = true
	}
	a.chores = nil
	got, err := ops.Do(h.tb.Context(), a.client, tasks.Next, tasks.NextRequest{})
	a.task, a.switches = got.Task, h.in(70*time.Minute)
	switch {
	case fault.Is(err, fault.NothingReady):
		a.switches = h.in(5 * time.Minute)
	case err != nil || got.PreviousHolder != "":
		h.tb.Fatalf("%s: next took %s from %q: %v", a.name, got.Task, got.PreviousHolder, err)
	default:
		do(h.tb, a.client, paths.Reserve, paths.ReserveRequest{Globs: []string{"src/" + a.task + "/**"}})
		var flagged string
		a.chores = []func(){func() {
			flagged = do(h.tb, a.client, decisions.Add, decisions.AddRequest{Task: a.task, Decision: h.words(10), Why: h.words(20)}).ID
		}, func() {
			do(h.tb, h.clones[0].as(""), decisions.Ack, decisions.AckRequest{IDs: []string{flagged}})
		}}
	}
}

func (h *hackathon) catchUp(a *hacker) {
	news := do(h.tb, a.client, messages.Sync, messages.ListRequest{Limit: 500})
	do(h.tb, a.client.Cached(), messages.MarkSeen, news.IDs())
	for _, item := range news.Items {
		if strings.HasPrefix(item.ID, "M") {
			do(h.tb, a.client, messages.Ack, messages.AckRequest{IDs: []string{item.ID}})
			if item.Kind == string(inbox.Note) {
				h.received++
			}
		}
	}
	if news.More > 0 {
		h.catchUp(a)
	}
	a.looks = h.in(2 * time.Minute)
}

// words compress about as badly as people's do.
func (h *hackathon) words(count int) string {
	words := make([]string, count)
	for i := range words {
		words[i] = fmt.Sprintf("w%x", h.random.IntN(20_000))
	}
	return strings.Join(words, " ")
}

func TestAHackathon(t *testing.T) {
	h := &hackathon{day: newDay(t, *machineCount), random: rand.New(rand.NewPCG(*seed, 0)), finished: map[string]bool{}}
	var backlog strings.Builder
	for i := 1; i <= tasksPerMachine**machineCount; i++ {
		fmt.Fprintf(&backlog, "- T%d: %s", i, h.words(6))
		if i%5 == 0 {
			fmt.Fprintf(&backlog, " (after T%d)", 1+h.random.IntN(i-1))
		}
		fmt.Fprintf(&backlog, "\n  %s\n", h.words(40))
	}
	do(t, h.clones[0].as(""), tasks.Import, tasks.ImportRequest{Text: backlog.String()})
	for _, c := range h.clones {
		for i := range agentsPerMachine {
			client := c.as(fmt.Sprint("a", i))
			client.Alert = func(alert string) { t.Errorf("%s was alerted: %s", c.handle, alert) }
			start := time.Duration(h.random.Int64N(int64(20 * time.Minute)))
			h.hackers = append(h.hackers, &hacker{
				name: do(t, client, membership.Join, membership.JoinRequest{}).Agent, client: client,
				switches: start, looks: start, notes: start + h.in(15*time.Minute), says: start + h.in(30*time.Minute),
			})
		}
	}
	h.run(*simulated, h.act)
	meanPushes, peakPushes := h.perMinute(10, pushes)
	meanReads, peakReads := h.perMinute(1, reads)
	t.Logf("%d machines, %d agents, %v: %d tasks done, %d messages, %d commits", len(h.clones), len(h.hackers), *simulated, len(h.finished), h.sent, len(h.tips)-1)
	t.Logf("pushes a minute: %.1f, and %.1f in the busiest ten; %.0f%% lost a race", meanPushes, peakPushes, 100*float64(h.traffic.lostPushes)/float64(h.traffic.pushes))
	t.Logf("reads a second: %.1f, and %.1f in the busiest minute", meanReads/60, peakReads/60)
	if meanReads > 10*60 || meanPushes > float64(len(h.clones)) {
		t.Error("that is over ten reads a second, or a push a minute for each machine")
	}

	for _, c := range h.clones {
		c.poll(t)
	}
	for _, a := range h.hackers {
		h.catchUp(a)
	}
	counts := do(t, h.hackers[0].client, views.Status, views.StatusRequest{}).Counts
	if len(h.finished) == 0 || counts[claims.Done] != len(h.finished) || h.received != h.sent {
		t.Errorf("%d tasks were finished and the branch has %v; %d messages were sent and %d received", len(h.finished), counts, h.sent, h.received)
	}
	h.reportSizes(t)
}

func (h *hackathon) reportSizes(t *testing.T) {
	t.Helper()
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	t.Logf("live heap for each machine, the simulation's own included: %.1f MB", float64(memory.HeapAlloc)/1e6/float64(len(h.clones)))
	h.export()
	hourAgo := h.tips[h.commits[max(len(h.commits)-61, 0)]-1]
	t.Logf("git fetch brings %d kB for the whole branch, and %d kB for its last hour", h.fetchSize(h.tips[0])/1000, h.fetchSize(hourAgo)/1000)
	latecomer := member(h.team, "latecomer", mode{daemon: true})
	latecomer.Collab("status")
	latecomer.Collab("sync")
	if runtime.GOOS == "linux" {
		t.Logf("a real daemon on the final branch peaks at %.0f MB", peakMemory(t, daemonOf(latecomer)))
	}
}

func TestTenIdleMachinesKeepTheirClaimsOnThreePushesAMinute(t *testing.T) {
	d := newDay(t, 10)
	do(t, d.clones[0].as(""), tasks.Import, tasks.ImportRequest{Text: taskList(30)})
	for _, c := range d.clones {
		for _, agent := range []string{"", "a", "b"} {
			do(t, c.as(agent), tasks.Next, tasks.NextRequest{})
		}
	}
	d.run(time.Hour, func() {})
	mean, _ := d.perMinute(1, pushes)
	_, peakReads := d.perMinute(1, reads)
	t.Logf("%.2f pushes a minute, and at most %.1f reads a second", mean, peakReads/60)
	if mean > 3 || peakReads > 10*60 {
		t.Error("that is too many")
	}
	d.clones[0].poll(t)
	held := do(t, d.clones[0].as(""), tasks.Claims, ops.None{}).Claims
	if len(held) != 30 || slices.ContainsFunc(held, func(c view.Claim) bool { return c.ExpiresAt.Before(d.clock().Wall) }) {
		t.Errorf("after an hour: %+v", held)
	}
}
