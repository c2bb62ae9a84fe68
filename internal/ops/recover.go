package ops

import (
	"context"
	"errors"
	"fmt"

	"collab/gitstate"
	"collab/internal/domain/session"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	recovery "collab/recover"
)

// RecoverRequest asks for a diagnosis, and with Yes for its remedy too.
type RecoverRequest struct {
	Yes bool `json:"yes,omitempty" jsonschema:"apply the remedy; show the diagnosis to the user first"`
	// Abandon finishes a leave even if the remote cannot be told.
	Abandon bool `json:"abandon,omitempty" jsonschema:"finish leaving even though the remote is gone for good"`
}

// RecoverResult is the diagnosis, and whether its remedy was applied.
type RecoverResult struct {
	recovery.Diagnosis
	Applied bool `json:"applied"`
	// Released are the claims that the remedy gave back.
	Released []string `json:"released"`
	Notes    []string `json:"notes"`
}

// Recover diagnoses this clone, and mends it on confirmation.
var Recover = flow("recover", func(ctx context.Context, c *Client, request RecoverRequest) (RecoverResult, error) {
	participant, diagnosis, unreachable := c.Service.diagnose(ctx, c.Caller)
	if request.Abandon && diagnosis.Class == recovery.StaleParticipant {
		diagnosis.Plan = "Clear the markers even if the remote cannot be told. Claims then expire, and what is queued is set aside."
	}
	m := &mending{client: c, request: request, participant: participant, result: RecoverResult{Diagnosis: diagnosis, Released: []string{}, Notes: []string{}}}
	if unreachable != nil {
		m.note("The remote could not be checked: %s", unreachable)
	}
	if diagnosis.Class == recovery.Healthy && unreachable == nil {
		return m.result, recoverLandings(ctx, c, request, &m.result)
	}
	if diagnosis.Remedy == recovery.None || !request.Yes && (c.Confirm == nil || !c.Confirm(diagnosis.Finding+"\n"+diagnosis.Plan+"\nDo that now?")) {
		return m.result, nil
	}
	if c.Daemon != nil {
		if err := c.Daemon.Stop(ctx); err != nil {
			return m.result, err
		}
	}
	if err := m.apply(ctx); err != nil {
		return m.result, err
	}
	if m.result.Applied = true; c.Daemon != nil && c.Service.Joined() {
		_ = c.Daemon.Start(ctx) // Everything works without it.
	}
	return m.result, nil
})

// diagnose gathers the facts. The remote is asked only if the markers are in order.
func (s *Service) diagnose(ctx context.Context, caller Caller) (_ *recovery.Participant, _ recovery.Diagnosis, unreachable error) {
	participant, facts := s.facts()
	if recovery.Classify(facts).Class != recovery.Healthy {
		return participant, recovery.Classify(facts), nil
	}
	call, err := s.reachJoined(ctx, caller, participant)
	if facts.Repointed = err == nil && repointed(participant, call.link.endpoint); err != nil || facts.Repointed {
		return participant, recovery.Classify(facts), err
	}
	engine := call.link.engine
	// A fetch would mend the store unasked, so a damaged one is reported first.
	if facts.StoreDamaged = errors.Is(engine.Verify(), gitstate.ErrDamaged) || engine.Standing().Tip == ""; facts.StoreDamaged {
		return participant, recovery.Classify(facts), nil
	}
	snapshot, err := engine.Settle(ctx)
	if errors.Is(err, gitstate.ErrNoBranch) {
		facts.BranchDeleted, err = true, nil
	} else if err == nil {
		record, _, _ := session.Read(snapshot.View()) // Other commands name what is wrong with it.
		facts.Replaced = record != nil && !record.Continues(participant.StartedAt)
	}
	facts.BranchRewritten = engine.Standing().Rewritten
	return participant, recovery.Classify(facts), err
}

// mending is one run of a remedy.
type mending struct {
	client      *Client
	request     RecoverRequest
	participant *recovery.Participant
	result      RecoverResult
}

func (m *mending) note(format string, args ...any) {
	m.result.Notes = append(m.result.Notes, fmt.Sprintf(format, args...))
}

func (m *mending) apply(ctx context.Context) error {
	switch m.result.Remedy {
	case recovery.Reset:
		return m.reset(ctx)
	case recovery.Repair:
		return m.repair(ctx)
	case recovery.Rejoin:
		return m.rejoin(ctx)
	case recovery.Migrate:
		return m.migrate(ctx)
	case recovery.Restore:
		return m.restore(ctx)
	default:
		return m.refetch(ctx)
	}
}

func (m *mending) reset(ctx context.Context) error {
	if m.participant == nil {
		return m.client.Service.markers.Leave()
	}
	call, err := m.client.Service.rejoin(ctx, m.client.Caller, m.participant)
	if err != nil {
		return err
	}
	if m.result.Released, err = withdraw(ctx, m.client, call, m.request.Abandon); err != nil {
		return fault.From(err).WithHint("Run `collab recover --yes` again once the remote answers. If it is gone for good, add --abandon.")
	}
	return nil
}

// enter joins as a new clone, with the handle and at the place of an earlier participant, if known.
func (m *mending) enter(ctx context.Context, like *recovery.Participant, e entry) error {
	client := *m.client
	if like != nil {
		client.Caller.Remote, client.Caller.Branch, e.As = like.Remote, like.Branch, like.Handle
	}
	joined, err := register(ctx, &client, e)
	if err == nil {
		m.note("You are %s in session %s.", joined.Agent, joined.Session)
	}
	return err
}

func (m *mending) repair(ctx context.Context) error {
	s := m.client.Service
	if spare := s.markers.Spare(); spare != nil {
		return s.markers.Join(spare, func() error { return nil })
	}
	m.note("Nothing says who this clone was, so it joins afresh. Its old claims will expire.")
	if err := s.markers.Leave(); err != nil {
		return err
	}
	if err := m.enter(ctx, nil, entry{}); !fault.Is(err, fault.NoSession) {
		return err
	}
	m.note("There is no session to rejoin, so the marker was cleared.")
	return nil
}

// rejoin gives a copied folder an identity of its own. What was queued is the original's to send.
func (m *mending) rejoin(ctx context.Context) error {
	s := m.client.Service
	if err := s.outbox().setAllAside("It was queued in the clone that this one was copied from."); err != nil {
		return err
	}
	if err := s.markers.Leave(); err != nil {
		return err
	}
	return m.enter(ctx, m.participant, entry{})
}

func (m *mending) migrate(ctx context.Context) error {
	s, old := m.client.Service, m.participant
	call, err := s.reach(ctx, m.client.Caller, old.Remote, old.Branch)
	if err != nil {
		return err
	}
	snapshot, err := call.link.engine.Sync(ctx)
	// The old session is left only once nothing stands in the way of the new one.
	if errors.Is(err, gitstate.ErrNoBranch) {
		err = call.requireCode(ctx)
	} else if err == nil {
		record, _, _ := session.Read(snapshot.View()) // Joining names what is wrong with it.
		if record != nil && record.Code == old.Session {
			return m.follow(ctx, call, record)
		}
		if record != nil && !record.LivesAt(call.link.place()) && !record.IsCalled(call.Caller.SameAs, old.Branch) {
			err = record.NotHome(call.link.place()).WithHint("Run `collab leave --all`, then `collab join`.")
		}
	}
	if err != nil {
		return err
	}
	if call, err = s.rejoin(ctx, m.client.Caller, old); err == nil {
		m.result.Released, err = withdraw(ctx, m.client, call, true)
	}
	if err != nil {
		return err
	}
	return m.enter(ctx, old, entry{creates: true})
}

// follow is a migration to the same session at a new address, as after a rename: claims and the
// outbox come along.
func (m *mending) follow(ctx context.Context, call *Call, record *session.Session) error {
	s, moved := m.client.Service, *m.participant
	moved.URL = call.link.endpoint.String()
	if !record.LivesAt(call.link.place()) {
		if err := call.become(&moved); err != nil {
			return err
		}
		if err := call.confirmAlias(ctx, record, m.participant.URL); err != nil {
			return err
		}
	}
	m.note("It is the same session at a new address, so your claims stand.")
	return s.markers.Join(&moved, func() error {
		for _, item := range s.outbox().waiting() {
			if item.Session == sessionKey(m.participant.URL, moved.Branch) {
				item.Session = sessionKey(moved.URL, moved.Branch)
				if err := disk.WriteJSON(item.file, item); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// refetch starts the store afresh, which also erases whatever a rewrite was meant to purge.
func (m *mending) refetch(ctx context.Context) error {
	call, err := m.client.Service.reachJoined(ctx, m.client.Caller, m.participant)
	if err != nil {
		return err
	}
	if err := call.link.engine.Discard(); err != nil {
		return err
	}
	if _, err := call.link.engine.Sync(ctx); err != nil {
		call.participant = m.participant
		return call.explain(err)
	}
	return call.link.engine.Acknowledge()
}
