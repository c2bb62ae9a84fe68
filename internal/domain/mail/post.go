package mail

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/domain/turn"
)

// Batch is what one step of a worker has to say about the messages up to Cursor.
type Batch struct {
	Cursor      int               `json:"cursor"`
	Mode        turn.Mode         `json:"mode,omitempty"`
	Replies     []turn.Reply      `json:"replies,omitempty"`
	Escalations []turn.Escalation `json:"escalations,omitempty"`
}

// progress is the record workers/<handle>/cursor.yaml.
type progress struct {
	Cursor  int          `yaml:"cursor"`
	Unknown tree.Unknown `yaml:",inline"`
}

func cursorPath(owner string) string { return workersDir + "/" + owner + "/cursor.yaml" }

// loadProgress disbelieves a cursor past the last message, which would silence the worker.
func loadProgress(v *tree.View, owner string) (found progress) {
	if stored := tree.Load[progress](v, cursorPath(owner)).Value; stored != nil {
		found = *stored
	}
	if found.Cursor > inbox.Last(v) {
		found.Cursor = 0
	}
	return found
}

// Decide records a persona's answer to a question, and returns the flag's id.
type Decide func(question *inbox.Message, answer turn.Reply) (flag string, err error)

// Post stores a batch with its cursor. It drops what is about a message behind the stored cursor,
// so a batch that comes twice, or from two machines, counts once; and what is about a message that
// has been dealt with meanwhile, so the owner's own word comes first.
func Post(tx *tree.Tx, now time.Time, owner string, batch Batch, decide Decide) error {
	before, posted := tx.Fork(), loadProgress(&tx.View, owner)
	open := func(id string) *inbox.Message {
		if m := byID(&before.View, id); m != nil && m.Number > posted.Cursor && !dealtWith(&before.View, m, owner) {
			return m
		}
		return nil
	}
	via := ViaWorker
	if batch.Mode == turn.Persona {
		via = ViaPersona
	}
	speaker := inbox.Speaker{Agent: owner, ByModel: true, Via: via}
	batch.Escalations = slices.Concat(batch.Escalations, repeats(&before.View, owner, batch))
	for _, reply := range batch.Replies {
		event := open(reply.InReplyTo)
		escalated := turn.Output{Escalations: batch.Escalations}.Escalates(reply.InReplyTo)
		if event == nil || escalated && batch.Mode == turn.Persona {
			continue
		}
		message := inbox.Message{
			Kind: inbox.Note, From: owner, Agents: []string{event.From}, At: now, Via: via, ByModel: true,
			ReplyTo: event.ID, Thread: event.ThreadID(), Text: tree.Text(reply.Text),
		}
		switch {
		case reply.To != event.From && strings.Contains(reply.To, "/"):
			message.Agents = []string{reply.To}
		case reply.To != event.From:
			message.To, message.Agents = []string{reply.To}, nil
		case !escalated && speaker.Closes(event):
			message.Kind = inbox.Answer
			inbox.Settle(tx, event.Number)
		}
		if batch.Mode == turn.Persona {
			var err error
			if message.Subject, err = decide(event, reply); err != nil {
				return err
			}
			message.Text = tree.Text(fmt.Sprintf("%s\n\n%s", reply.Text, Provenance(owner, message.Subject)))
		}
		id := inbox.Post(tx, message).ID
		tx.Record(tree.Event{Kind: via, By: owner, Subject: id, Text: fmt.Sprintf("replied to %s (via %s)", reply.To, via)})
	}
	for _, escalation := range batch.Escalations {
		if event := open(escalation.InReplyTo); event != nil {
			escalate(tx, now, owner, event, escalation)
		}
	}
	if batch.Cursor > posted.Cursor {
		tree.Save(tx, cursorPath(owner), &progress{Cursor: batch.Cursor, Unknown: posted.Unknown})
	}
	return before.Err()
}

// Provenance tells an agent who decided, and how much that counts.
func Provenance(owner, flag string) string {
	return fmt.Sprintf("Decided by %s's persona and recorded as %s; anything %[1]s says in person outranks it.", owner, flag)
}

// repeats escalates each question that got only a reply, though the same words already wait for
// the owner. Such a reply must neither close the question nor decide it.
func repeats(v *tree.View, owner string, batch Batch) (escalations []turn.Escalation) {
	for _, reply := range batch.Replies {
		event := byID(v, reply.InReplyTo)
		if event == nil || event.Kind != inbox.Question || (turn.Output{Escalations: slices.Concat(batch.Escalations, escalations)}).Escalates(event.ID) {
			continue
		}
		for _, p := range Waiting(v, owner) {
			if p.asks(v, string(event.Text)) {
				escalations = append(escalations, turn.Escalation{Reason: p.Reason, Question: string(p.Question), InReplyTo: event.ID, SameAs: p.InReplyTo})
				break
			}
		}
	}
	return escalations
}

// PersonaFlag returns the flag with which a persona answered a question, if one did.
func PersonaFlag(v *tree.View, question *inbox.Message) string {
	for n, last := question.Number+1, inbox.Last(v); n <= last; n++ {
		if m := inbox.Get(v, n); m != nil && m.Via == ViaPersona && m.ReplyTo == question.ID {
			return m.Subject
		}
	}
	return ""
}
