// Package mail is a worker's side of the state branch: the messages that wait for it, what it
// posts, and the questions that it has left to its owner. Its functions are pure.
package mail

import (
	"slices"

	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/domain/presence"
	"collab/internal/domain/turn"
)

// The values of a message's Via.
const (
	ViaWorker  = "worker"
	ViaPersona = "persona"
)

// How much of a thread comes with an event.
const (
	earlierMessages = 4
	earlierText     = 1000
)

// FirstCursor is where a new worker starts: just before the oldest question that is still open.
func FirstCursor(v *tree.View) int {
	if open := inbox.OpenQuestions(v); len(open) > 0 {
		return open[0].Number - 1
	}
	return inbox.Last(v)
}

// Queue returns the owner's messages after cursor that nobody has dealt with. Of those up to
// backlog, which are older than the worker, it takes only open questions.
func Queue(v *tree.View, owner string, cursor, backlog int) []turn.Incoming {
	var queue []turn.Incoming
	for n, last := max(cursor, loadProgress(v, owner).Cursor)+1, inbox.Last(v); n <= last; n++ {
		if n <= backlog && !inbox.Pending(v, n) {
			continue
		}
		if m := inbox.Get(v, n); m != nil && concerns(m, owner) && !dealtWith(v, m, owner) {
			event := turn.Event{ID: m.ID, Kind: string(m.Kind), From: m.From, Text: string(m.Text), At: m.At, Via: m.Via, Earlier: earlier(v, m)}
			queue = append(queue, turn.Incoming{Event: event, Number: n, Thread: m.ThreadID(), ByWorkers: byWorkers(v, m)})
		}
	}
	return queue
}

func names(agents []string, owner string) bool {
	return slices.ContainsFunc(agents, func(agent string) bool { return presence.Handle(agent) == owner })
}

// addressed leaves out messages to everyone or to a room: each would cost every worker a turn.
func addressed(m *inbox.Message, owner string) bool {
	return m.Room == "" && (names(m.To, owner) || names(m.Agents, owner))
}

func concerns(m *inbox.Message, owner string) bool {
	if presence.Handle(m.From) == owner {
		// What one of the owner's agents asks another is not a question to the owner.
		return m.Kind.Spoken() && slices.Contains(m.To, owner)
	}
	return m.Kind.Spoken() && (addressed(m, owner) || names(m.Mentions, owner))
}

func dealtWith(v *tree.View, m *inbox.Message, owner string) bool {
	acked := func(agent string) bool {
		return presence.Handle(agent) == owner && inbox.Acked(v, inbox.Recipient{Agent: agent}, m.Number)
	}
	return m.Kind == inbox.Question && !inbox.Pending(v, m.Number) ||
		acked(owner) || slices.ContainsFunc(m.Agents, acked) || slices.ContainsFunc(m.Mentions, acked)
}

func byID(v *tree.View, id string) *inbox.Message { return inbox.Get(v, inbox.Number(id)) }

func earlier(v *tree.View, m *inbox.Message) []turn.Said {
	var said []turn.Said
	for m = byID(v, m.ReplyTo); m != nil && len(said) < earlierMessages; m = byID(v, m.ReplyTo) {
		said = append(said, turn.Said{From: m.From, Text: turn.Clip(string(m.Text), earlierText)})
	}
	slices.Reverse(said)
	return said
}

// byWorkers counts the workers' messages in m's thread, from m back to the last one that a person wrote.
func byWorkers(v *tree.View, m *inbox.Message) int {
	count := 0
	for n := m.Number; n >= min(inbox.Number(m.ThreadID()), m.Number) && count < turn.MaxWorkerMessages; n-- {
		said := inbox.Get(v, n)
		if said == nil || !said.Kind.Spoken() || said.ThreadID() != m.ThreadID() {
			continue
		}
		if said.Via != "" {
			count++
		} else if !said.ByModel {
			break
		}
	}
	return count
}
