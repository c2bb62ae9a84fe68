package ops

import (
	"slices"
	"time"

	"collab/claims"
	"collab/flags"
	"collab/gitstate"
	"collab/internal/domain/inbox"
	"collab/internal/domain/presence"
	"collab/internal/leaf/text"
)

// Freshness says how far a read can be trusted.
type Freshness struct {
	// Stale says that the remote has not confirmed this state lately, and StaleReason why.
	Stale       bool               `json:"stale"`
	StaleReason gitstate.Staleness `json:"stale_reason,omitempty"`
	SyncedAt    time.Time          `json:"synced_at"`
	// Broken names the records that were set aside.
	Broken []gitstate.Broken `json:"broken"`
}

// Freshness describes this read.
func (s *State) Freshness() Freshness {
	return Freshness{Stale: s.Stale, StaleReason: s.StaleReason, SyncedAt: s.SyncedAt(), Broken: orEmpty(slices.Concat(s.broken, s.Board().Broken(), s.Roster().Broken, flags.Load(s.View).Broken, brokenCodeRecords(s.View)))}
}

// Participant is a person and their agents.
type Participant struct {
	Handle string      `json:"handle"`
	Agents []AgentView `json:"agents"`
}

// AgentView is one line of the roster.
type AgentView struct {
	Agent string         `json:"agent"`
	Role  string         `json:"role,omitempty"`
	Model string         `json:"model,omitempty"`
	State presence.State `json:"state"`
	// Detail qualifies the state: "40%, 12m left", "over by 5m", "on ben".
	Detail    string    `json:"detail,omitempty"`
	Activity  string    `json:"activity,omitempty"`
	BlockedOn string    `json:"blocked_on,omitempty"`
	LastSeen  time.Time `json:"last_seen"`
	Claims    []string  `json:"claims"`
	Rooms     []string  `json:"rooms,omitempty"`
}

// Participants is the roster, without those who have left.
func (s *State) Participants() []Participant {
	participants := []Participant{}
	for _, agent := range s.Roster().Agents {
		if agent.Left {
			continue
		}
		handle := presence.Handle(agent.ID)
		i := slices.IndexFunc(participants, func(p Participant) bool { return p.Handle == handle })
		if i < 0 {
			i, participants = len(participants), append(participants, Participant{Handle: handle})
		}
		participants[i].Agents = append(participants[i].Agents, s.viewAgent(agent))
	}
	return participants
}

func (s *State) viewAgent(agent *presence.Agent) AgentView {
	view := AgentView{Agent: agent.ID, Role: agent.Role, Model: agent.Model, LastSeen: agent.RenewedAt, Claims: []string{}, Rooms: agent.Rooms}
	for _, claim := range claims.HeldBy(s.View, claims.Actor{Agent: agent.ID, Clone: agent.Clone}) {
		if view.Claims = append(view.Claims, claim.Task); claim.RenewedAt.After(view.LastSeen) && claim.HandedBy == "" {
			view.LastSeen = claim.RenewedAt
		}
	}
	view.LastSeen = view.LastSeen.UTC().Truncate(time.Second)
	holding, lapsed := s.holdings(agent)
	if view.State, view.Detail = agent.Present(s.Now, holding, lapsed); agent.Activity != nil {
		view.Activity, view.BlockedOn = string(agent.Activity.Note), agent.Activity.BlockedOn
	}
	return view
}

// Waiting is someone who cannot go on without the caller, or a question that the caller has put.
type Waiting struct {
	// Kind is "blocked" or "question"; a question has its ID.
	Kind  string    `json:"kind"`
	ID    string    `json:"id,omitempty"`
	From  string    `json:"from"`
	Text  string    `json:"text"`
	Since time.Time `json:"since"`
}

// WaitingOnMe lists who is blocked on the caller, and the open questions put to them.
func (s *State) WaitingOnMe() []Waiting {
	waiting := []Waiting{}
	if s.Me.Agent == "" {
		return waiting
	}
	for _, agent := range s.Roster().Agents {
		if a := agent.Activity; a != nil && !agent.Left && agent.ID != s.Me.Agent && (a.BlockedOn == s.Me.Handle || a.BlockedOn == s.Me.Agent) {
			waiting = append(waiting, Waiting{Kind: "blocked", From: agent.ID, Text: string(a.Note), Since: a.Since})
		}
	}
	reader := s.Reader()
	for _, question := range inbox.OpenQuestions(s.View) {
		if rank, concerns := question.RankFor(reader); concerns && rank == inbox.RankDirect {
			waiting = append(waiting, Waiting{Kind: "question", ID: question.ID, From: question.From, Text: string(question.Text), Since: question.At})
		}
	}
	return waiting
}

// StatusRequest may shorten the lists that grow.
type StatusRequest struct {
	Limit int `json:"limit,omitempty" jsonschema:"list at most this many ready tasks and flags; all by default"`
}

// StatusResult is the session at a glance.
type StatusResult struct {
	Whereabouts
	WaitingOnYou []Waiting     `json:"waiting_on_you"`
	Participants []Participant `json:"participants"`
	Claims       []ClaimView   `json:"claims"`
	Flags        []FlagView    `json:"flags"`
	Ready        []TaskView    `json:"ready"`
	Counts       Counts        `json:"counts"`
	// FlagCount includes the flags that the limit left out.
	FlagCount int `json:"flag_count"`
	// Unread counts the caller's messages that have not been acknowledged.
	Unread   int          `json:"unread"`
	Outbox   OutboxResult `json:"outbox"`
	Worker   string       `json:"worker,omitempty"`
	Lease    string       `json:"lease"`
	Deadline time.Time    `json:"deadline,omitzero"`
	EndedBy  string       `json:"ended_by,omitempty"`
	// Rewritten says that the branch's history was replaced since `recover` last ran.
	Rewritten bool `json:"rewritten,omitempty"`
	// Now is the time by which the rest was judged.
	Now time.Time `json:"now"`
	Freshness
}

// Status is the session at a glance.
var Status = read("status", func(s *State, request StatusRequest) (StatusResult, error) {
	result := StatusResult{
		Whereabouts: s.whereabouts(), WaitingOnYou: s.WaitingOnMe(), Participants: s.Participants(), Claims: s.claimViews(),
		Flags: orEmpty(statusFlags(s)), Ready: s.readyViews(request.Limit), Counts: s.Board().Counts(), Outbox: s.call.Service.describeOutbox(),
		Lease: text.Span(s.Session.Lease), Deadline: s.Session.Deadline, EndedBy: s.Session.EndedBy, Now: s.Now.Second(), Freshness: s.Freshness(),
	}
	if result.FlagCount = len(result.Flags); request.Limit > 0 {
		result.Flags = result.Flags[:min(result.FlagCount, request.Limit)]
	}
	if s.Me.Agent != "" {
		_, result.Unread = s.Cursor().Index.List(s.View, false, 0)
		result.Worker, result.Rewritten = workerLine(s), s.call.link.engine.Standing().Rewritten
	}
	return result, nil
})
