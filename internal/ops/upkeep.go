package ops

import (
	"context"
	"errors"
	"hash/crc32"
	"slices"
	"time"

	"collab/gitstate"
	"collab/internal/domain/presence"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
)

// ridingShare is how much of a lease must have passed for its renewal to ride on another write.
const ridingShare = 1.0 / 6

// dueShare is how much must have passed for a push of its own: a third, and a little that differs
// between machines, so that those which joined together do not renew together.
func dueShare(clone string) float64 { return 0.35 + float64(crc32.ChecksumIEEE([]byte(clone))%64)/1000 }

// liveAgents are this clone's agents that somebody or something is still behind.
func (s *State) liveAgents() (live []*presence.Agent) {
	service, roster := s.call.Service, s.Roster()
	for _, place := range service.seats() {
		if agent := roster.Seated(s.Me.Handle, s.Me.Clone, place.Key); agent != nil && !agent.Left && place.live(service.Clock().Wall) {
			live = append(live, agent)
		}
	}
	return live
}

// renewals returns what renews this machine's leases, if any has used up the share. They are all
// renewed together, so that they fall due together.
func (s *State) renewals(share float64) (renewals []func()) {
	live := s.liveAgents()
	due := false
	for _, held := range leasesIn(s.View) {
		if held.Holder.Clone == s.Me.Clone && slices.ContainsFunc(live, func(agent *presence.Agent) bool { return agent.ID == held.Holder.Agent }) {
			due = due || held.Used(s.Now) >= share
			renewals = append(renewals, func() { held.Renew(s.Tx, s.Now) })
		}
	}
	for _, agent := range live {
		if used := agent.Used(s.Now); used >= ridingShare/2 {
			due = due || used >= share
			renewals = append(renewals, func() {
				renewed := *s.Roster().Agent(agent.ID)
				renewed.Lease = s.Now.Stamp(agent.Length())
				renewed.Save(s.Tx)
			})
		}
	}
	if !due {
		return nil
	}
	return renewals
}

// renew lets the machine's renewals, and the news that the caller is active, ride on a write.
func (s *State) renew(share float64) {
	const activeResolution = 2 * time.Minute
	for _, renew := range s.renewals(share) {
		renew()
	}
	if me := s.Roster().Agent(s.Me.Agent); me != nil && !me.Left && !s.call.Caller.Background && s.Now.Time.Sub(me.ActiveAt).Abs() > activeResolution {
		s.saveAgent(*me)
	}
}

// idleExit is how long a daemon outlives the last sign of anyone using it.
const idleExit = 30 * time.Minute

// Background opens the state for work that nobody typed, as the clone's main agent.
func (s *Service) Background(ctx context.Context) (*Call, error) {
	call, err := s.open(ctx, Request{Caller: Caller{Repo: s.Repo, Dir: s.Repo.Dir(), Background: true, Cached: true}})
	if err != nil {
		return nil, err
	}
	return call, call.Member()
}

// Follow has the service poll, and listen to its doorbell, until it is closed. It fails if there
// is no session to follow. Call it again from time to time, in case the remote's address has changed.
func (s *Service) Follow(ctx context.Context) error {
	call, err := s.Background(ctx)
	if err != nil {
		return err
	}
	if cached, _ := call.link.engine.Cached(); cached != nil {
		if record, _, err := session.Read(cached.View()); fault.Is(err, fault.FormatTooNew) {
			return err
		} else if err == nil && record.Ended() {
			return sessionEnded(record)
		}
	}
	call.link.follow()
	return nil
}

// PollInterval is how long the service would now wait between polls.
func (s *Service) PollInterval(ctx context.Context) (time.Duration, error) {
	call, err := s.Background(ctx)
	if err != nil {
		return 0, err
	}
	return call.link.demand().Interval(), nil
}

// Tick does whatever periodic work is due, and is cheap when none is: it checks in after a sleep,
// delivers the outbox, renews leases and tidies the store. Calls must not overlap.
func (s *Service) Tick(ctx context.Context) error {
	call, err := s.Background(ctx)
	if err != nil {
		return s.retireIfFinal(err)
	}
	engine, now := call.link.engine, s.Clock()
	if slept := !s.tickedAt.Wall.IsZero() && !now.Follows(s.tickedAt); slept {
		s.Log("the clock jumped or the machine slept; checking claims")
		engine.Reconnect()
		_, _ = engine.Sync(ctx) // A failure shows in the contact, and polling goes on.
	}
	s.tickedAt = now
	var ended, renew bool
	err = call.Read(ctx, func(state *State) error {
		ended, renew = state.Session.Ended(), state.renewals(dueShare(state.Me.Clone)) != nil
		return nil
	})
	if fault.Is(err, fault.FormatTooNew, fault.NeedsRecovery) {
		return s.retireIfFinal(err)
	}
	s.failingSince = nil
	switch {
	case ended:
		return &Retired{"The session has ended."}
	case s.idle(now):
		return &Retired{"Nobody has used this clone for a while."}
	}
	// While polls fail, they alone probe the remote, with their back-off.
	if engine.Contact().Err != nil || err != nil {
		return nil
	}
	call.link.vercelRoots(ctx) // So that no write waits for the search.
	return errors.Join(call.pushWhatIsDue(ctx, now, renew), watchReviews(ctx, call), engine.Tidy(ctx))
}

func (c *Call) pushWhatIsDue(ctx context.Context, now gitstate.Moment, renew bool) error {
	box := c.Service.outbox()
	if wait := box.attempts().NextTry.Sub(now.Wall); wait > 0 && wait < time.Minute {
		return nil
	}
	stamp := c.link.now().Time
	if !renew && (c.link.engine.Writing() || !slices.ContainsFunc(box.waiting(), func(item outboxItem) bool { return !item.Lazy || stamp.Sub(item.At).Abs() >= lazyDelay })) {
		return nil
	}
	// Nobody waits for this push, and a read is cheaper for the host than a push on an old tip.
	if now.Uptime-c.link.engine.Contact().At.Uptime > time.Second {
		if _, err := c.link.engine.Sync(ctx); err != nil {
			return err
		}
	}
	if renew {
		_, err := Transact(ctx, c, Terms{anonymous: true}, func(s *State) (None, error) {
			if !s.Session.Ended() {
				s.renew(ridingShare)
			}
			return None{}, nil
		})
		box.noteAttempt(now.Wall, err)
		return err
	}
	c.deliver(ctx, nil)
	return nil
}

func (s *Service) idle(now gitstate.Moment) bool {
	s.mu.Lock()
	quiet := now.Uptime-s.activeAt > idleExit
	for _, l := range s.links {
		quiet = quiet && l.waiting.Load() == 0
	}
	s.mu.Unlock()
	return quiet && s.knowsItsUsers() && !workerOn(s) && len(s.outbox().waiting()) == 0 && s.seats().find(func(place *seat) bool { return place.live(now.Wall) }) == nil
}

// Flush delivers lazy items now, for a daemon that is about to stop.
func (s *Service) Flush(ctx context.Context) {
	if call, err := s.Background(ctx); err == nil && call.link.engine.Contact().Err == nil {
		call.deliver(ctx, nil)
	}
}

// AwaitRequest parks until the state is no longer at Tip.
type AwaitRequest struct {
	Tip     string        `json:"tip"`
	Timeout time.Duration `json:"timeout"`
}

// AwaitResult is where the state stands now. It may be where it stood: the wait also ends at the
// timeout, when the remote is lost or regained, and when this machine queues something.
type AwaitResult struct {
	Tip string `json:"tip"`
}

// Await parks until something may have changed, and keeps polling brisk meanwhile. An empty Tip
// returns promptly, with the tip to pass next. Follow it with reads from Client.Cached.
var Await = hosted("await", func(ctx context.Context, c *Call, request AwaitRequest) (AwaitResult, error) {
	l := c.link
	l.waiting.Add(1)
	defer l.waiting.Add(-1)
	l.follow()
	// A standing wait has the pace looked at again, but must not undo the back-off from an outage.
	if l.engine.Contact().Err == nil {
		l.poller.Nudge()
	}
	// Cached announces a tip that another process has stored, so it goes before Changed.
	_, _ = l.engine.Cached()
	changed := l.engine.Changed()
	if snapshot, _ := l.engine.Cached(); snapshot.Tip().String() != request.Tip {
		if l.engine.Polled() {
			return AwaitResult{Tip: snapshot.Tip().String()}, nil
		}
		// The first poll gets a moment, so that a view does not open as stale.
		request.Timeout = min(request.Timeout, time.Second)
	}
	select {
	case <-changed:
	case <-time.After(request.Timeout):
	case <-l.life.Done():
	case <-ctx.Done():
		return AwaitResult{}, ctx.Err()
	}
	snapshot, _ := l.engine.Cached()
	return AwaitResult{Tip: snapshot.Tip().String()}, nil
}).reading()
