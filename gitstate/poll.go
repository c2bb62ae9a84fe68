package gitstate

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/internal/leaf/backoff"
	"collab/internal/leaf/fault"
)

// activeFor is how long someone is taken to be there after a command, or after being shown the state.
const activeFor = 2 * time.Minute

// Demand is what decides how often to poll.
type Demand struct {
	// Idle is the time since anyone here ran a command or the team did anything; zero while someone waits.
	Idle time.Duration
	// Machines is how many are polling the same remote.
	Machines int
	// Doorbell says that changes are announced, so that polling only catches what was missed.
	Doorbell bool
}

// Interval keeps a whole team under ten reads a second, with room for the fetches that follow.
func (d Demand) Interval() time.Duration {
	const fastest, perMachine, slowest = 900 * time.Millisecond, 140 * time.Millisecond, 30 * time.Second
	// In a large team nearly every poll finds news, which costs a second request.
	const smallTeam = 10
	interval := max(fastest, time.Duration(d.Machines+max(d.Machines-smallTeam, 0))*perMachine)
	switch {
	case d.Doorbell:
		return max(interval, min(10*interval, slowest))
	case d.Idle > 30*time.Minute:
		return max(interval, slowest)
	case d.Idle > activeFor:
		return max(interval, min(5*interval, slowest))
	default:
		return interval
	}
}

// retryInterval is the wait after so many failed polls. It stays short while anyone is there, unless
// the host itself said no: asking often prolongs a rate limit, and failed logins can lock an account.
func (d Demand) retryInterval(failure error, failures int, looking bool) time.Duration {
	const longestWatched = 8 * time.Second
	wait := backoff.Doubling{First: time.Second, Longest: time.Minute}.After(failures)
	if looking || d.Idle <= activeFor {
		d = Demand{Machines: d.Machines}
		if !fault.Is(failure, fault.Throttled, fault.Denied) {
			wait = min(wait, longestWatched)
		}
	}
	return max(wait, d.Interval())
}

// Poller keeps an engine's snapshot fresh.
type Poller struct {
	engine *Engine
	demand func() Demand
	nudged chan struct{}
	rung   chan store.Hash

	lookedAt atomic.Pointer[time.Time]
}

// NewPoller prepares to poll as often as demand calls for.
func NewPoller(engine *Engine, demand func() Demand) *Poller {
	return &Poller{engine: engine, demand: demand, nudged: make(chan struct{}, 1), rung: make(chan store.Hash, 1)}
}

// trySend sends unless the channel is full.
func trySend[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}

// Nudge has the poller look at the demand again.
func (p *Poller) Nudge() { trySend(p.nudged, struct{}{}) }

// Ring has the poller fetch now, unless it already has the announced tip, given in hex.
func (p *Poller) Ring(tip string) {
	select {
	case <-p.rung:
	default:
	}
	trySend(p.rung, parseHash(tip))
}

// Look notes that someone is being shown the state, and so wants to see the end of an outage soon.
func (p *Poller) Look() {
	now := time.Now()
	if before := p.lookedAt.Swap(&now); before == nil || now.Sub(*before) > activeFor {
		p.Nudge()
	}
}

// Run polls until the context ends. It backs off while the remote fails, and honours Retry-After.
func (p *Poller) Run(ctx context.Context) {
	e := p.engine
	defer e.expectPoll(time.Time{})
	var last time.Time
	failures, spread := 0, 1.0
	for ctx.Err() == nil {
		var announced store.Hash
		demand, failure := p.demand(), e.Contact().Err
		interval := demand.Interval()
		if failure == nil {
			failures = 0
		} else {
			lookedAt := p.lookedAt.Load()
			interval = demand.retryInterval(failure, failures, lookedAt != nil && time.Since(*lookedAt) < activeFor)
		}
		wait := max(time.Until(last.Add(time.Duration(spread*float64(interval)))), 0)
		e.expectPoll(time.Now().Add(wait))
		select {
		case <-ctx.Done():
			return
		case <-p.nudged:
			// Someone is here and wants an answer, so an outage is probed at the usual pace again.
			failures = min(failures, 1)
			continue
		case tip := <-p.rung:
			announced = tip // Only the remote says what the tip is.
			if cached, _ := e.Cached(); !tip.IsZero() && cached != nil && e.store.Has(tip) && e.descends(cached.Tip(), tip) {
				continue
			}
		case <-time.After(max(wait, e.pause())):
			if e.Writing() && e.answeredWithin(interval+time.Second) {
				last = time.Now() // The write learns the tip anyway.
				continue
			}
		}
		last, spread = time.Now(), backoff.Spread(time.Second, 0.15).Seconds()
		e.expectPoll(last)
		if p.poll(ctx, announced) != nil {
			failures++
		}
	}
}

// poll asks the remote until something answers or fails. A request that is overdue may be a long
// download or may hang for good, so it is left running, and new ones are tried beside it, one at a time.
func (p *Poller) poll(ctx context.Context, announced store.Hash) error {
	e := p.engine
	var requests sync.WaitGroup
	defer requests.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan error, 1)
	ask := func(ctx context.Context) {
		if _, err := e.syncOnce(ctx, transport.Fetch{Announced: announced}); err == nil || ctx.Err() == nil {
			trySend(ended, err)
		}
	}
	requests.Go(func() { ask(ctx) })
	for {
		select {
		case err := <-ended:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(e.patience):
		}
		e.Announce() // The state has just become stale.
		e.Reconnect()
		requests.Go(func() {
			ctx, cancel := context.WithTimeout(ctx, e.patience)
			defer cancel()
			ask(ctx)
		})
	}
}
