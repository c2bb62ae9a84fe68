// Package team is the team's state as operations see it, with the rules that span domains. A
// Reader can only look, and a Writer can also change. Neither reaches the disk or the network.
package team

import (
	"slices"

	"collab/claims"
	"collab/flags"
	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/domain/landings"
	"collab/internal/domain/presence"
	"collab/internal/domain/queue"
	"collab/internal/domain/session"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
)

// Identity is who acts. It is zero for someone who has not joined. The outbox stores it.
type Identity struct {
	claims.Actor
	Handle string
	Slot   presence.Slot `json:"Seat"`
	// ByModel says that a model's client is calling, and not a person at a shell.
	ByModel bool
	// Named says that the caller chose its agent with COLLAB_AGENT, as scripts and other clients do.
	Named bool `json:",omitempty"`
}

// Reader is the branch at one commit, a time, and who is asking.
type Reader struct {
	View    *tree.View
	Now     lease.Now
	Session *session.Session
	Me      Identity

	brokenSession []tree.Broken
}

// NewReader names the caller's agent, whether or not the branch has a record of it yet.
func NewReader(view *tree.View, now lease.Now, me Identity) (*Reader, error) {
	record, broken, err := session.Read(view)
	if err != nil {
		return nil, err
	}
	r := &Reader{View: view, Now: now, Session: record, Me: me, brokenSession: broken}
	if me.Handle != "" {
		r.Me.Agent, _ = r.Roster().Place(r.enrolment(false))
	}
	return r, nil
}

// Board is the tasks and claims. Read it again after changing either.
func (r *Reader) Board() claims.Board { return claims.Read(r.View, r.Now) }

// Roster is the people and agents.
func (r *Reader) Roster() presence.Roster { return presence.Read(r.View) }

// Flags is the flagged decisions.
func (r *Reader) Flags() *flags.Set { return flags.Load(r.View) }

// Held is the caller's claims. It reads no task.
func (r *Reader) Held() []*claims.Claim { return claims.HeldBy(r.View, r.Me.Actor) }

// HeldIDs is the tasks that the caller holds.
func (r *Reader) HeldIDs() []string {
	return list.Map(r.Held(), func(claim *claims.Claim) string { return claim.Task })
}

// Recipient is the calling agent as messages reach it.
func (r *Reader) Recipient() inbox.Recipient {
	roster := r.Roster()
	me := inbox.Recipient{Agent: r.Me.Agent, FirstPersonal: 1, FirstGroup: 1}
	if person := roster.Person(r.Me.Handle); person != nil {
		me.FirstPersonal, me.FirstGroup = max(person.FirstMessage, 1), max(person.FirstMessage, 1)
	}
	if agent := roster.Agent(r.Me.Agent); agent != nil {
		me.FirstGroup = max(agent.FirstMessage, 1)
	}
	return me
}

// Broken names the records that were set aside, because they cannot be read.
func (r *Reader) Broken() []tree.Broken {
	return slices.Concat(r.brokenSession, r.Board().Broken(), presence.Broken(r.View), r.Flags().Broken, claims.BrokenReservations(r.View), landings.Broken(r.View), queue.Broken(r.View))
}
