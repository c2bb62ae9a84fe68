package ops

import (
	"context"
	"encoding/json"
	"errors"
	"hash/crc32"
	"slices"
	"time"

	"collab/gitstate"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/runtime/replay"
	"collab/internal/state/local"
	"collab/internal/state/team"
)

// idleExit is how long a daemon outlives the last sign of anyone using it.
const idleExit = 30 * time.Minute

// Retired is Tick's word that the daemon has no more reason to run.
type Retired struct{ Why string }

func (r *Retired) Error() string { return r.Why }

// dueShare is how much of a lease must have passed for its renewal to get a push of its own: a third,
// and a little that differs between machines, so that those which joined together do not renew together.
func dueShare(clone string) float64 { return 0.35 + float64(crc32.ChecksumIEEE([]byte(clone))%64)/1000 }

// Background returns a client for work that nobody typed, as the clone's main agent.
func (s *Service) Background() *Client {
	return s.Client(Caller{Repo: s.Repo, Dir: s.Repo.Dir(), Background: true, Cached: true})
}

// Follow has the service poll, and listen to its doorbell, until it is closed. It fails if there
// is no session to follow. Call it again from time to time, in case the remote's address has changed.
func (s *Service) Follow(ctx context.Context) error {
	call, err := s.Background().Member(ctx)
	if err != nil {
		return err
	}
	if cached, _ := call.Link.Engine.Cached(); cached != nil {
		record, _, err := session.Read(cached.View())
		if err == nil {
			err = record.CheckOpen()
		}
		if fault.Is(err, fault.FormatTooNew, fault.Ended) {
			return err
		}
	}
	call.Link.Follow()
	return nil
}

// Tick does whatever periodic work is due, and is cheap when none is: it checks in after a sleep,
// delivers the outbox, renews leases and tidies the store. Calls must not overlap.
func (s *Service) Tick(ctx context.Context) error {
	call, err := s.Background().Member(ctx)
	if err != nil {
		return s.retireIfFinal(err)
	}
	engine, now := call.Link.Engine, s.Clock()
	if slept := !s.tickedAt.Wall.IsZero() && !now.Follows(s.tickedAt); slept {
		s.Log("the clock jumped or the machine slept; checking claims")
		engine.Reconnect()
		_, _ = engine.Sync(ctx) // A failure shows in the contact, and polling goes on.
	}
	s.tickedAt = now
	var ended, renew bool
	err = call.Read(ctx, func(r *Reading) error {
		ended, renew = r.Session.Ended(), r.RenewalDue(s.LiveSlots(), dueShare(r.Me.Clone))
		return nil
	})
	if fault.Is(err, fault.FormatTooNew, fault.NeedsRecovery) {
		return s.retireIfFinal(err)
	}
	s.failingSince = nil
	switch {
	case ended:
		return &Retired{"The session has ended."}
	case s.idle():
		return &Retired{"Nobody has used this clone for a while."}
	case engine.Contact().Err != nil || err != nil:
		return nil // While polls fail, they alone probe the remote, with their back-off.
	}
	err = call.pushWhatIsDue(ctx, now, renew)
	for _, feature := range s.Features {
		if feature.Tick != nil {
			err = errors.Join(err, feature.Tick(ctx, call))
		}
	}
	return errors.Join(err, engine.Tidy(ctx))
}

// retireIfFinal decides what a failure to open the session means for the daemon. Whatever is local
// may pass, such as a file that is being replaced, so it ends the daemon only by lasting.
func (s *Service) retireIfFinal(err error) error {
	now := s.Clock().Uptime
	if s.failingSince == nil {
		s.failingSince = &now
	}
	if s.Local.Markers.Left() || fault.Is(err, fault.FormatTooNew) || now-*s.failingSince > idleExit {
		return &Retired{err.Error()}
	}
	return err
}

func (s *Service) idle() bool {
	return s.sinceLastCall() > idleExit && !s.busy() && s.Local.Readable() && len(s.Local.Outbox().Waiting())+len(s.LiveSlots()) == 0
}

func (c *Call) pushWhatIsDue(ctx context.Context, now gitstate.Moment, renew bool) error {
	box, engine, stamp := c.Service.Local.Outbox(), c.Link.Engine, c.Link.Now().Time
	if wait := box.Attempts().NextTry.Sub(now.Wall); wait > 0 && wait < time.Minute {
		return nil
	}
	due := func(item local.Item) bool { return !item.Lazy || stamp.Sub(item.At).Abs() >= lazyDelay }
	if !renew && (engine.Writing() || !slices.ContainsFunc(box.Waiting(), due)) {
		return nil
	}
	// Nobody waits for this push, and a read is cheaper for the host than a push on an old tip.
	if now.Uptime-engine.Contact().At.Uptime > time.Second {
		if _, err := engine.Sync(ctx); err != nil {
			return err
		}
	}
	if !renew {
		c.Deliver(ctx)
		return nil
	}
	push := Push{NoAgent: true, call: replay.Call{Me: c.Identity()}.Encode()}
	_, err := Transact(ctx, c, push, func(w *team.Writer) (json.RawMessage, error) { return replay.Renew(w, c.Service.LiveSlots()) })
	box.NoteAttempt(now.Wall, err)
	return err
}

// Flush delivers lazy items now, for a daemon that is about to stop.
func (s *Service) Flush(ctx context.Context) {
	if call, err := s.Background().Member(ctx); err == nil && call.Link.Engine.Contact().Err == nil {
		call.Deliver(ctx)
	}
}
