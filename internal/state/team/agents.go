package team

import (
	"slices"

	"collab/claims"
	"collab/internal/domain/inbox"
	"collab/internal/domain/presence"
	"collab/internal/leaf/lease"
)

// presenceLeases is how many claim leases an agent's own lasts: being seen is worth fewer pushes.
const presenceLeases = 3

func (r *Reader) enrolment(rejoin bool) presence.Enrolment {
	return presence.Enrolment{Slot: r.Me.Slot, Now: r.Now, Holdings: r.Holdings, Rejoin: rejoin}
}

// ClaimsOf is any agent's claims.
func (r *Reader) ClaimsOf(agent *presence.Agent) []*claims.Claim {
	return claims.HeldBy(r.View, claims.Actor{Agent: agent.ID, Clone: agent.Clone})
}

// Holdings sums up an agent's claims.
func (r *Reader) Holdings(agent *presence.Agent) presence.Holdings {
	held := r.ClaimsOf(agent)
	if len(held) == 0 {
		return presence.Holdings{}
	}
	stands := func(claim *claims.Claim) bool { return claim.Standing(r.Now) != lease.Expired }
	inactive := r.Now.Time.Sub(agent.ActiveAt).Abs() > held[0].Length()
	return presence.Holdings{Any: true, Lapsed: inactive && !slices.ContainsFunc(held, stands)}
}

// Enrol gives the caller's agent a record, or moves a dormant one, with its claims, to this clone.
func (w *Writer) Enrol(rejoin bool) {
	enrolment := w.enrolment(rejoin)
	id, existing := w.Roster().Place(enrolment)
	w.Me.Agent = id
	agent := enrolment.Enrol(id, existing, inbox.Last(w.View)+1)
	if agent == nil {
		return
	}
	verb := "joined"
	if existing != nil {
		verb = "is back"
	}
	if existing != nil && existing.Clone != w.Me.Clone {
		w.inherited = claims.Resume(w.Tx, w.Now, claims.Actor{Agent: id, Clone: existing.Clone}, w.Me.Actor, w.Session.GenerationFloor)
	}
	w.saveAgent(*agent)
	if w.Roster().Person(w.Me.Handle) == nil {
		presence.AddPerson(w.Tx, presence.Person{Handle: w.Me.Handle, JoinedAt: w.Now.Second(), FirstMessage: agent.FirstMessage})
	}
	w.Event("joined", "", "%s", verb)
}

// saveAgent stores the caller's own agent, as active now.
func (w *Writer) saveAgent(agent presence.Agent) {
	agent.Lease, agent.ActiveAt = w.Now.Stamp(presenceLeases*max(w.Session.Lease, lease.Default)), w.Now.Second()
	agent.Save(w.Tx)
}

// ChangeAgent stores a changed copy of the caller's agent.
func (w *Writer) ChangeAgent(change func(*presence.Agent)) {
	if stored := w.Roster().Agent(w.Me.Agent); stored != nil {
		agent := *stored
		change(&agent)
		w.saveAgent(agent)
	}
}

// TakeOut releases all that an agent of this clone holds, and marks it as gone.
func (w *Writer) TakeOut(agent *presence.Agent) (released []string) {
	leaver := w.As(agent.ID)
	released = leaver.HeldIDs()
	for _, claim := range leaver.Held() {
		if task := w.Board().Find(claim.Task); task != nil {
			leaver.EndTask(task, claims.Ending{})
		} else {
			claims.Drop(w.Tx, claim)
		}
	}
	claims.UnreserveAll(w.Tx, agent.ID)
	if !agent.Left {
		gone := *agent
		gone.Left, gone.Activity = true, nil
		gone.Save(w.Tx)
		leaver.Event("left", "", "left")
	}
	return released
}
