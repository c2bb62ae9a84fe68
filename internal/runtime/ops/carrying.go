package ops

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"collab/gitstate/offer"
	"collab/gitstate/tree"
	"collab/internal/domain/presence"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/version"
	"collab/internal/runtime/replay"
	"collab/internal/state/team"
)

// runner runs the operations in offers, teammates' and this machine's own.
type runner struct{ *Link }

func (runner) Build() string { return version.Build() }

func (r runner) Observe(state *tree.View) json.RawMessage {
	now, uptime := r.Now(), r.Service.Clock().Uptime
	observed := replay.Observed{
		Time: now.Time.UTC(), Clock: now.Clock, Stood: map[string]time.Duration{}, Slots: r.Service.LiveSlots(), Session: state.Version(session.File),
	}
	r.seen.mu.Lock()
	defer r.seen.mu.Unlock()
	for key, since := range r.seen.at {
		observed.Stood[key] = (uptime - since).Truncate(time.Millisecond)
	}
	data, _ := json.Marshal(observed) // An offer without it applies nowhere.
	return data
}

func (r runner) Run(tx *tree.Tx, o *offer.Offer, op offer.Op) (result []byte, err error) {
	defer r.Service.survive("an offer", &err)
	return replay.Run(tx, o, op, func(w *team.Writer, call replay.Call) ([]byte, error) {
		if !r.Service.offers(call.Op) {
			return nil, fault.New(fault.Invalid, "%q cannot be carried.", call.Op)
		}
		return r.Service.apply(w, call)
	})
}

// apply runs a call of an operation that was made with Write or Queued.
func (s *Service) apply(w *team.Writer, call replay.Call) ([]byte, error) {
	op, err := s.operation(call.Op)
	if err != nil {
		return nil, err
	}
	if call.Ref != "" {
		w.Ref, w.AskedAt = call.Ref, call.AskedAt
	}
	return op.deliver(w, call.Input, call.Checked)
}

// offers reports whether an operation's calls may go into offers.
func (s *Service) offers(name string) bool {
	op, err := s.operation(name)
	return err == nil && op.offered()
}

// offer encodes a call for a job, or returns nil if it must stay on this machine.
func (s *Service) offer(call replay.Call) json.RawMessage {
	if !s.offers(call.Op) {
		return nil
	}
	return call.Encode()
}

// SweepOffers deletes the refs of machines that went away without leaving. Each join does so, which
// bounds their number; it costs no request while everyone is around.
func (c *Call) SweepOffers(ctx context.Context) {
	snapshot, _ := c.Link.Engine.Cached()
	if snapshot == nil {
		return
	}
	roster := presence.Read(snapshot.View())
	around := roster.Machines(c.Link.Now())
	gone := func(machine string) bool { return !slices.Contains(around, machine) }
	if slices.ContainsFunc(roster.Agents, func(agent *presence.Agent) bool { return !agent.Left && gone(agent.Clone) }) {
		_ = c.Link.Engine.DeleteOffers(ctx, gone) // The next join tries again.
	}
}
