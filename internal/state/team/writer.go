package team

import (
	"fmt"
	"time"

	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
)

// Writer is a Reader that reads its own changes, within one transaction.
type Writer struct {
	Reader
	Tx *tree.Tx
	// AskedAt is when the caller asked for the change: earlier than Now if it waited in the outbox.
	AskedAt time.Time
	// Ref is the provisional id that the caller of a queued write may have been given.
	Ref string

	// inherited says that the caller got its claims in this transaction, with a dormant agent's name.
	inherited bool
}

// NewWriter changes the transaction that a Reader looks at.
func NewWriter(r *Reader, tx *tree.Tx) *Writer {
	w := &Writer{Reader: *r, Tx: tx, AskedAt: r.Now.Second()}
	w.View = &tx.View
	return w
}

// Trial returns a Writer whose changes are thrown away.
func (r *Reader) Trial() *Writer { return NewWriter(r, r.View.Fork()) }

// As returns a Writer that acts in another agent's name.
func (w *Writer) As(agent string) *Writer {
	other := *w
	other.Me.Agent = agent
	return &other
}

// Event adds a line to the audit log. The text continues a sentence that starts with the agent's name.
func (w *Writer) Event(kind, subject, format string, args ...any) {
	w.Tx.Record(tree.Event{Kind: kind, By: w.Me.Agent, Subject: subject, Text: fmt.Sprintf(format, args...)})
}

// Post sends a message or a notice from the calling agent.
func (w *Writer) Post(message inbox.Message) *inbox.Message {
	message.From, message.At = w.Me.Agent, w.AskedAt
	message.ByModel = message.ByModel || w.Me.ByModel
	return inbox.Post(w.Tx, message)
}

// Notify sends a notice about a task or flag to one agent, unless that is the caller.
func (w *Writer) Notify(agent string, kind inbox.Kind, subject, format string, args ...any) {
	if agent != w.Me.Agent {
		w.Post(inbox.Message{Kind: kind, Agents: []string{agent}, Subject: subject, Text: tree.Text(fmt.Sprintf(format, args...))})
	}
}
