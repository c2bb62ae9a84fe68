package systemtest

import (
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"collab/internal/testkit/testhost"
)

// faultInjector decides the fate of each request to the host.
type faultInjector struct {
	*recorder
	agents []*agent
	// outage is the longest partition. Above 20 s, commands give up inside one.
	outage time.Duration

	mu      sync.Mutex
	random  *rand.Rand
	replica *testhost.Replica
	// cutUntil ends each machine's partition.
	cutUntil map[string]time.Time
	// unused are the faultKinds that have not happened yet, so that even a short run has each.
	unused []int
}

// A faultKind is one kind of fault. It affects pushes, or reads, or both.
type faultKind struct {
	name          string
	pushes, reads bool
	// percent is its share of the requests that it can affect.
	percent float64
	inject  func(w *faultInjector, client string) testhost.Fault
}

func just(fault testhost.Fault) func(*faultInjector, string) testhost.Fault {
	return func(*faultInjector, string) testhost.Fault { return fault }
}

var faultKinds = []faultKind{
	{"request dropped", true, true, 2, just(testhost.Fault{Drop: true})},
	{"answer lost", true, false, 5, just(testhost.Fault{LoseAnswer: true})},
	{"429", true, true, 0.3, just(testhost.Fault{Status: http.StatusTooManyRequests, RetryAfter: time.Second})},
	{"5xx", true, true, 2, just(testhost.Fault{Status: http.StatusBadGateway})},
	{"stale read", false, true, 2, func(w *faultInjector, client string) testhost.Fault {
		w.mislead(client)
		w.mu.Lock()
		defer w.mu.Unlock()
		return testhost.Fault{Replica: w.replica}
	}},
	{"partition after a push", true, false, 0.5, func(w *faultInjector, client string) testhost.Fault {
		w.mu.Lock()
		defer w.mu.Unlock()
		length := time.Second
		if w.random.IntN(10) == 0 {
			length = w.outage
		}
		w.cutUntil[client] = time.Now().Add(length)
		return testhost.Fault{LoseAnswer: true}
	}},
	{"killed before a late push", true, false, 1.5, func(w *faultInjector, client string) testhost.Fault {
		w.kill(client)
		late := make(chan struct{})
		time.AfterFunc(rand.N(300*time.Millisecond), func() { close(late) })
		return testhost.Fault{Hold: late}
	}},
	{"killed after a push", true, false, 1.5, func(w *faultInjector, client string) testhost.Fault {
		return testhost.Fault{Served: func() { w.kill(client) }}
	}},
	{"killed at any moment", true, true, 0.5, func(w *faultInjector, client string) testhost.Fault {
		time.AfterFunc(rand.N(50*time.Millisecond), func() { w.killCommands(client) })
		return testhost.Fault{}
	}},
}

func (w *faultInjector) decide(request testhost.Request) testhost.Fault {
	w.mu.Lock()
	if time.Now().Before(w.cutUntil[request.Client]) {
		w.mu.Unlock()
		return testhost.Fault{Drop: true}
	}
	chosen := w.choose(request.Kind)
	w.mu.Unlock()
	if chosen == nil {
		return testhost.Fault{}
	}
	w.count("fault: " + chosen.name)
	return chosen.inject(w, request.Client)
}

func (w *faultInjector) choose(kind testhost.Kind) *faultKind {
	fits := func(s faultKind) bool {
		return s.pushes && kind == testhost.Push || s.reads && (kind == testhost.Refs || kind == testhost.Fetch)
	}
	roll := 100 * w.random.Float64()
	if len(w.unused) > 0 && roll > 50 {
		if next := &faultKinds[w.unused[0]]; fits(*next) {
			w.unused = w.unused[1:]
			return next
		}
	}
	for i, s := range faultKinds {
		if !fits(s) {
			continue
		}
		if roll -= s.percent; roll < 0 {
			return &faultKinds[i]
		}
	}
	return nil
}

func (w *faultInjector) lagAt(replica *testhost.Replica) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.replica = replica
}

// kill sends SIGKILL to whatever is pushing: the machine's daemon, or else its commands.
func (w *faultInjector) kill(client string) {
	for _, a := range w.agents {
		if a.machine.Name == client && a.mode.daemon && killDaemon(a.machine) {
			w.count("killed: daemons")
			return
		}
	}
	w.killCommands(client)
}

func (w *faultInjector) killCommands(client string) {
	for _, a := range w.agents {
		if a.machine.Name == client && a.kill() {
			w.count("killed: commands")
		}
	}
}
