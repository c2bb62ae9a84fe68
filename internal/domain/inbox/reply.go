package inbox

import (
	"slices"

	"collab/internal/domain/presence"
	"collab/internal/leaf/list"
)

// Speaker is who replies. A person and their first agent can have the same name; ByModel tells them apart.
type Speaker struct {
	Agent   string
	ByModel bool
	// Via is set for a worker or a persona.
	Via string
}

// Handle is the person whom the speaker is, or acts for.
func (s Speaker) Handle() string { return presence.Handle(s.Agent) }

// Wrote reports whether the message is the speaker's own.
func (s Speaker) Wrote(m *Message) bool {
	return m.From == s.Agent && m.Kind.Spoken() && (!m.AsksOwnSide() || m.ByModel == s.ByModel && m.Via == s.Via)
}

// Closes reports whether a reply by the speaker closes a question: it must have been put to their
// person, by somebody else. A worker speaks for one person, and so closes no question to a group.
func (s Speaker) Closes(question *Message) bool {
	if question.Kind != Question || s.Wrote(question) {
		return false
	}
	toEveryone := slices.Contains(question.To, presence.Everyone)
	if s.Via != "" && (toEveryone || question.Room != "") {
		return false
	}
	return toEveryone || slices.Contains(list.Map(question.Recipients(), presence.Handle), s.Handle())
}

// Reply addresses the speaker's reply to a message: to its author, or to its recipients if the
// speaker wrote it. A reply that leaves a question open is a note, not an answer.
func (s Speaker) Reply(to *Message) Message {
	reply := Message{Kind: Answer, Agents: []string{to.From}, ReplyTo: to.ID, Thread: to.ThreadID(), Subject: to.Subject}
	if to.Kind == Question && !s.Closes(to) {
		reply.Kind = Note
	}
	if s.Wrote(to) {
		reply.To, reply.Agents = to.To, to.Agents
	}
	return reply
}

// AsksOwnSide reports whether it is a question to its author's own person, as an agent's to its user.
func (m *Message) AsksOwnSide() bool {
	return m.Kind == Question && slices.Contains(m.To, presence.Handle(m.From))
}

// answersOwnAgent reports whether a person answered an agent that has the same name as they do.
func (m *Message) answersOwnAgent() bool {
	return m.Kind == Answer && !m.ByModel && slices.Equal(m.Agents, []string{m.From})
}
