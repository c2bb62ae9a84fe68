package gitstate

import (
	"context"
	"net/http"
	"sync"
	"testing"
	"time"

	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

func (r *rig) poll(engine *Engine) {
	var running sync.WaitGroup
	ctx, cancel := context.WithCancel(context.Background())
	running.Go(func() { NewPoller(engine, func() Demand { return Demand{} }).Run(ctx) })
	r.t.Cleanup(running.Wait)
	r.t.Cleanup(cancel)
}

// await looks only when the engine announces a change, as a live view does.
func (r *rig) await(engine *Engine, want Staleness) {
	r.t.Helper()
	for changed := engine.Changed(); engine.Staleness() != want; changed = engine.Changed() {
		select {
		case <-changed:
		case <-time.After(10 * time.Second):
			r.t.Fatalf("the staleness is %q, want %q", engine.Staleness(), want)
		}
	}
}

func TestASilentRemoteIsStaleUntilItIsBack(t *testing.T) {
	for _, name := range []string{"http", "git"} {
		t.Run(name, func(t *testing.T) {
			r, first := newRig(t)
			r.options.Resident, r.options.SystemGit = true, name == "git"
			engine := r.engine(first.options.Dir)
			engine.patience = time.Second
			if got := engine.Staleness(); got != Unconfirmed {
				t.Errorf("before its first answer, a daemon's staleness is %q", got)
			}
			r.poll(engine)
			r.await(engine, Fresh)
			r.Host.SetFault(testhost.Always(testhost.Fault{HoldAnswer: make(chan struct{})}))
			r.await(engine, Unreachable)
			r.Host.SetFault(nil) // What is held stays held.
			r.await(engine, Fresh)
		})
	}
}

func TestARefusalIsToldFromSilence(t *testing.T) {
	r, engine := newRig(t)
	r.poll(engine)
	r.Host.SetFault(testhost.Always(testhost.Fault{Status: http.StatusTooManyRequests}))
	r.await(engine, Throttled)
	r.Host.SetWriteToken("another")
	r.await(engine, Denied)
}

func TestWithoutPollingTheStateIsJudgedByItsAge(t *testing.T) {
	r, first := newRig(t)
	later := r.engine(first.options.Dir)
	for _, want := range []Staleness{Fresh, Unconfirmed} {
		if first.Staleness() != want || later.Staleness() != want {
			t.Errorf("got %q and %q, want %q", first.Staleness(), later.Staleness(), want)
		}
		r.passed.Add(int64(time.Minute))
	}
}

func TestRetryInterval(t *testing.T) {
	down, away := fault.New(fault.Unreachable, "Down."), Demand{Idle: time.Hour}
	for name, c := range map[string]struct {
		demand  Demand
		failure error
		looking bool
		want    time.Duration
	}{
		"someone waits":      {Demand{}, down, false, 8 * time.Second},
		"with a doorbell":    {Demand{Doorbell: true, Machines: 20}, down, false, 8 * time.Second},
		"a status line":      {away, down, true, 8 * time.Second},
		"nobody is there":    {away, down, false, time.Minute},
		"a rate limit":       {Demand{}, fault.New(fault.Throttled, "Slow down."), true, time.Minute},
		"a login that fails": {Demand{}, fault.New(fault.Denied, "No."), true, time.Minute},
	} {
		if got := c.demand.retryInterval(c.failure, 20, c.looking); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}
