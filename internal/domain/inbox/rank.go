package inbox

import (
	"slices"

	"collab/internal/domain/presence"
)

// Rank orders what an agent is told, most important first.
type Rank int

// The ranks. RankUnblocked and RankNews are for events from the history, which are not messages.
const (
	RankAlarm Rank = iota
	RankEscalation
	RankDirect
	RankMention
	RankUnblocked
	RankGroup
	RankNews
	rankCount
)

// Urgent reports whether something of this rank is worth interrupting for.
func (r Rank) Urgent() bool { return r <= RankMention }

// Recipient is an agent as messages reach it.
type Recipient struct {
	Agent string
	// FirstPersonal and FirstGroup are the first messages that can be for its person and for it
	// as one of everyone.
	FirstPersonal, FirstGroup int
}

func (r Recipient) handle() string { return presence.Handle(r.Agent) }

// personal reports whether the message is for the reader's person, so that any of their agents
// can deal with it for all of them.
func (m *Message) personal(r Recipient) bool {
	return slices.Contains(m.To, r.handle()) || slices.Contains(m.Mentions, r.handle())
}

// RankFor says whether a message concerns a reader, and how much.
func (m *Message) RankFor(r Recipient) (Rank, bool) {
	rank, concerns := m.rankByAddress(r)
	// A person who speaks to everyone means to be heard by those at work. What models say can wait.
	if rank == RankGroup && slices.Contains(m.To, presence.Everyone) && m.Kind.Spoken() && !m.ByModel && m.Via == "" {
		return RankMention, true
	}
	return rank, concerns
}

// Calls reports whether a message asks something of the reader in particular, as a remark to everyone does not.
func (m *Message) Calls(r Recipient) bool {
	rank, concerns := m.rankByAddress(r)
	return concerns && rank.Urgent()
}

func (m *Message) rankByAddress(r Recipient) (Rank, bool) {
	named := slices.Contains(m.To, r.handle()) || slices.Contains(m.Agents, r.Agent)
	toEveryone := slices.Contains(m.To, presence.Everyone) && m.Number >= r.FirstGroup
	mentioned := slices.Contains(m.Mentions, r.handle()) || slices.Contains(m.Mentions, r.Agent) ||
		slices.Contains(m.Mentions, presence.Everyone) && (named || toEveryone)
	// What a worker or persona writes to its owner bears the owner's name, but is news to them.
	fromAssistant := m.Via != "" && named
	own := m.From == r.Agent && (m.Kind.Spoken() || m.Kind == Flag) && !fromAssistant && !m.answersOwnAgent()
	switch {
	case own, !named && !toEveryone && !mentioned:
		return 0, false
	case m.Kind == LeaseLost, m.Kind == Override:
		return RankAlarm, true
	case m.Kind == Escalation, m.Kind == Worker:
		return RankEscalation, true
	case named && m.Room == "", m.Kind == Question && (named || toEveryone):
		return RankDirect, true
	case mentioned:
		return RankMention, true
	default:
		return RankGroup, true
	}
}
