package ops

import (
	"fmt"
	"slices"
	"time"

	"collab/claims"
	"collab/gitstate"
	"collab/internal/domain/inbox"
	"collab/internal/domain/presence"
	"collab/internal/domain/session"
	"collab/internal/leaf/lease"
)

// Identity is who acts. It is zero for a reader who has not joined.
type Identity struct {
	claims.Actor
	Handle string
	// Seat is the agent's place in its clone.
	Seat presence.Seat
	// ByModel says that a model's client is calling, and not a person at a shell.
	ByModel bool
}

// State is what an operation works on: the branch at one commit, a time, and who is asking.
type State struct {
	View *gitstate.View
	// Tx is nil in a read; in a write, View is its view.
	Tx      *gitstate.Tx
	Now     lease.Now
	Session *session.Session
	Me      Identity
	// Snapshot and Stale are set in a read: the commit, and whether it may be out of date. StaleReason says why.
	Snapshot    *gitstate.Snapshot
	Stale       bool
	StaleReason gitstate.Staleness
	// Delivery is set while a queued operation is applied, and nil while it is validated.
	Delivery *Delivery

	call   *Call
	broken []gitstate.Broken
}

// Delivery describes the outbox item that is being applied.
type Delivery struct {
	// Ref is the provisional id that the caller may have been given.
	Ref string
	At  time.Time
	// Attended says that the caller is still waiting, so that a refusal reaches them and loses nothing.
	Attended bool
}

func (c *Call) identity() Identity {
	if c.participant == nil {
		return Identity{}
	}
	return Identity{
		Actor: claims.Actor{Clone: c.participant.Clone}, Handle: c.participant.Handle, ByModel: c.Caller.PID != 0 || c.Caller.ModelShell,
		Seat: presence.Seat{Handle: c.participant.Handle, Clone: c.participant.Clone, Key: c.seat.Key, Name: c.seat.Name, Nth: c.seat.Nth},
	}
}

// state names the caller's agent, whether or not the branch has a record of it yet.
func (c *Call) state(view *gitstate.View, me Identity) (s *State, err error) {
	s = &State{View: view, Now: c.link.now(), Me: me, call: c}
	if s.Session, s.broken, err = session.Read(view); err != nil {
		return nil, err
	}
	if c.participant != nil && !s.Session.Continues(c.participant.StartedAt) {
		return nil, errReplaced()
	}
	if err := c.checkHome(s.Session); err != nil {
		return nil, err
	}
	if me.Handle != "" {
		s.Me.Agent, _ = s.place(false)
	}
	return s, nil
}

// place finds or names the caller's agent. One that was resumed away from this clone is taken
// back only when that is asked for.
func (s *State) place(takeBack bool) (string, *presence.Agent) {
	return s.Roster().Place(s.Me.Seat, func(agent *presence.Agent) bool {
		if slices.Contains(agent.Fenced, s.Me.Clone) && !takeBack {
			return false
		}
		holding, lapsed := s.holdings(agent)
		return lapsed || !holding && !agent.Around(s.Now)
	})
}

// holdings reports whether an agent has claims, and whether all of them have expired.
func (s *State) holdings(agent *presence.Agent) (holding, lapsed bool) {
	held := claims.HeldBy(s.View, claims.Actor{Agent: agent.ID, Clone: agent.Clone})
	standing := func(claim *claims.Claim) bool { return claim.Standing(s.Now) != lease.Expired }
	return len(held) > 0, len(held) > 0 && !slices.ContainsFunc(held, standing) && s.Now.Time.Sub(agent.ActiveAt).Abs() > held[0].Length()
}

// enrol gives the caller's agent a record, or moves a dormant one, with its claims, to this clone.
func (s *State) enrol(takeBack bool) {
	id, existing := s.place(takeBack)
	if s.Me.Agent = id; existing != nil && existing.Clone == s.Me.Clone && existing.Seat == s.Me.Seat.Key && !(existing.Left && takeBack) {
		return
	}
	agent := presence.Agent{ID: id, FirstMessage: inbox.Last(s.View) + 1}
	verb := "joined"
	if existing != nil {
		agent, verb = *existing, "is back"
		if existing.Clone != s.Me.Clone {
			agent.Fenced = append(slices.DeleteFunc(slices.Clone(agent.Fenced), func(clone string) bool { return clone == s.Me.Clone }), existing.Clone)
			claims.Resume(s.Tx, s.Now, claims.Actor{Agent: id, Clone: existing.Clone}, s.Me.Actor, s.Session.GenerationFloor)
		}
	}
	agent.Clone, agent.Seat, agent.Left, agent.Activity = s.Me.Clone, s.Me.Seat.Key, false, nil
	s.saveAgent(agent)
	if s.Roster().Person(s.Me.Handle) == nil {
		presence.AddPerson(s.Tx, presence.Person{Handle: s.Me.Handle, JoinedAt: s.Now.Second(), FirstMessage: agent.FirstMessage})
	}
	s.Event("joined", "", "%s", verb)
}

// presenceLeases is how many claim leases an agent's own lasts: being seen is worth fewer pushes.
const presenceLeases = 3

// saveAgent stores the caller's own agent, as active now.
func (s *State) saveAgent(agent presence.Agent) {
	agent.Lease, agent.ActiveAt = s.Now.Stamp(presenceLeases*max(s.Session.Lease, lease.Default)), s.Now.Second()
	agent.Save(s.Tx)
}

// changeAgent stores a changed copy of the caller's agent.
func (s *State) changeAgent(change func(*presence.Agent)) {
	if stored := s.Roster().Agent(s.Me.Agent); stored != nil {
		agent := *stored
		change(&agent)
		s.saveAgent(agent)
	}
}

// Board is the tasks and claims. Read it again after changing either.
func (s *State) Board() claims.Board { return claims.Read(s.View, s.Now) }

// Roster is the people and agents.
func (s *State) Roster() presence.Roster { return presence.Read(s.View) }

// Settings are this clone's local settings.
func (s *State) Settings() Settings { return s.call.Service.Settings() }

// Event adds a line to the audit log. The text continues a sentence that starts with the agent's name.
func (s *State) Event(kind, subject, format string, args ...any) {
	s.Tx.Record(gitstate.Event{Kind: kind, By: s.Me.Agent, Subject: subject, Text: fmt.Sprintf(format, args...)})
}

// Post sends a message or a notice from the calling agent.
func (s *State) Post(message inbox.Message) *inbox.Message {
	message.From, message.At = s.Me.Agent, s.Now.Second()
	if message.ByModel = message.ByModel || s.Me.ByModel; s.Delivery != nil {
		message.At = s.Delivery.At
	}
	return inbox.Post(s.Tx, message)
}

// Notify sends a notice about a task or flag to one agent, unless that is the caller.
func (s *State) Notify(agent string, kind inbox.Kind, subject, format string, args ...any) {
	if agent != s.Me.Agent {
		s.Post(inbox.Message{Kind: kind, Agents: []string{agent}, Subject: subject, Text: gitstate.Text(fmt.Sprintf(format, args...))})
	}
}

// Reader is the calling agent as a recipient of messages.
func (s *State) Reader() inbox.Reader {
	roster := s.Roster()
	reader := inbox.Reader{Agent: s.Me.Agent, FirstPersonal: 1, FirstGroup: 1}
	if person := roster.Person(s.Me.Handle); person != nil {
		reader.FirstPersonal, reader.FirstGroup = max(person.FirstMessage, 1), max(person.FirstMessage, 1)
	}
	if agent := roster.Agent(s.Me.Agent); agent != nil {
		reader.FirstGroup = max(agent.FirstMessage, 1)
	}
	return reader
}

// SyncedAt is when the remote last confirmed this state.
func (s *State) SyncedAt() time.Time {
	return s.call.link.engine.SyncedAt().UTC().Truncate(time.Second)
}

// History visits the commits that this clone has, newest first, until visit returns false. It
// reports whether the remote has older ones. It is for reads only.
func (s *State) History(visit func(*gitstate.Commit) bool) (more bool) {
	return s.call.link.engine.History(s.Snapshot, visit)
}
