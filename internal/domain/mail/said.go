package mail

import (
	"slices"

	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/domain/presence"
	"collab/internal/domain/turn"
)

// How many of the owner's messages a turn is given, and how far back they are looked for.
const (
	saidInPerson = 20
	saidByAgents = 5
	saidWithin   = 2000
	saidText     = 600
)

// OwnerSaid returns the owner's latest messages, oldest first, so that the worker does not
// contradict them. Their agents' answers have a share of their own, and cannot crowd them out.
func OwnerSaid(v *tree.View, owner string) []turn.Statement {
	var said []turn.Statement
	inPerson, byAgents := 0, 0
	last := inbox.Last(v)
	for n := last; n > max(0, last-saidWithin) && inPerson < saidInPerson; n-- {
		m := inbox.Get(v, n)
		switch {
		case m == nil || presence.Handle(m.From) != owner || m.Via != "" || !m.Kind.Spoken() || m.Kind == inbox.Question:
			continue
		case !m.ByModel:
			inPerson++
		case m.Kind == inbox.Answer && byAgents < saidByAgents:
			byAgents++
		default:
			continue
		}
		statement := turn.Statement{To: m.Recipients(), Text: turn.Clip(string(m.Text), saidText), At: m.At, ByAgent: m.ByModel}
		if asked := byID(v, m.ReplyTo); asked != nil {
			statement.Asked = turn.Clip(string(asked.Text), saidText)
		}
		said = append(said, statement)
	}
	slices.Reverse(said)
	return said
}

// WorkerSaid returns the words, if an event of the history is a reply by the owner's worker or persona.
func WorkerSaid(v *tree.View, owner string, event tree.Event) (words string, found bool) {
	if event.By != owner || event.Kind != ViaWorker && event.Kind != ViaPersona {
		return "", false
	}
	m := byID(v, event.Subject)
	if m == nil || !m.Kind.Spoken() {
		return "", false
	}
	return string(m.Text), true
}
