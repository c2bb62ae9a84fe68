package mail

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/domain/turn"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Pending is the record workers/<handle>/pending/<id>.yaml, which exists while an escalation waits.
// Its id is that of the notice in the owner's inbox.
type Pending struct {
	ID        string      `yaml:"id" json:"id"`
	Reason    turn.Reason `yaml:"reason" json:"reason"`
	Question  tree.Text   `yaml:"question" json:"question"`
	From      string      `yaml:"from" json:"from"`
	InReplyTo string      `yaml:"in_reply_to" json:"in_reply_to"`
	At        time.Time   `yaml:"at" json:"at"`
	// Irreversible is the model's own judgement.
	Irreversible bool `yaml:"irreversible,omitempty" json:"irreversible,omitempty"`
	// SameAs is the message that first asked this, if another did.
	SameAs string `yaml:"same_as,omitempty" json:"same_as,omitempty"`

	Unknown tree.Unknown `yaml:",inline" json:"-"`
	number  int
}

// Validate takes the id from the file's name.
func (p *Pending) Validate(file string) error {
	p.number = inbox.NumberOfFile(file)
	p.ID = inbox.ID(p.number)
	if p.number == 0 || path.Base(file) != p.ID+".yaml" {
		return errors.New("it is not named after a message")
	}
	return nil
}

const workersDir = "workers"

func pendingDir(owner string) string      { return workersDir + "/" + owner + "/pending" }
func pendingPath(owner, id string) string { return pendingDir(owner) + "/" + id + ".yaml" }

// firstAsked is the same for all escalations that one answer settles.
func (p *Pending) firstAsked() string { return cmp.Or(p.SameAs, p.InReplyTo) }

// asks reports whether the message behind the escalation has these words.
func (p *Pending) asks(v *tree.View, words string) bool {
	asked := byID(v, p.InReplyTo)
	return asked != nil && slices.Equal(strings.Fields(strings.ToLower(string(asked.Text))), strings.Fields(strings.ToLower(words)))
}

func escalate(tx *tree.Tx, now time.Time, owner string, event *inbox.Message, e turn.Escalation) {
	id := inbox.ID(inbox.Last(&tx.View) + 1)
	pending := Pending{ID: id, Reason: e.Reason, Question: tree.Text(e.Question), From: event.From, InReplyTo: event.ID, Irreversible: e.Irreversible, At: now}
	notice := fmt.Sprintf("%s needs you (%s): %s\nFor %s in person, not for an agent: collab worker reply %s TEXT", event.From, e.Reason, e.Question, owner, id)
	if first, err := Find(&tx.View, owner, e.SameAs); err == nil {
		pending.SameAs = first.firstAsked()
		notice += fmt.Sprintf("\n%s waits for the same answer, and one reply goes to both.", first.ID)
	}
	inbox.Post(tx, inbox.Message{
		Kind: inbox.Escalation, From: owner, To: []string{owner}, Via: ViaWorker, At: now, ReplyTo: event.ID, Thread: event.ThreadID(), Text: tree.Text(notice),
	})
	tree.Save(tx, pendingPath(owner, id), &pending)
	tx.Record(tree.Event{Kind: ViaWorker, By: owner, Subject: id, Text: fmt.Sprintf("is needed for %s from %s (via worker)", event.ID, event.From)})
}

// Waiting returns the escalations that the owner has not settled, oldest first.
func Waiting(v *tree.View, owner string) []Pending {
	all := tree.Copies[Pending](v, pendingDir(owner))
	slices.SortFunc(all, func(a, b Pending) int { return a.number - b.number })
	return all
}

// Find returns an escalation by its own id, or by that of the message behind it.
func Find(v *tree.View, owner, id string) (Pending, error) {
	n := inbox.Number(id)
	for _, p := range Waiting(v, owner) {
		if p.number == n || p.InReplyTo == inbox.ID(n) {
			return p, nil
		}
	}
	return Pending{}, fault.New(fault.NotFound, "No escalation %s waits for you.", text.Line(id, 40)).WithHint("See those that do with `collab worker pending`.")
}

// Close ends an escalation, and takes its notice out of the owner's inbox.
func Close(tx *tree.Tx, owner string, p Pending) {
	tx.Delete(pendingPath(owner, p.ID))
	if notice := byID(&tx.View, p.ID); notice != nil {
		inbox.Ack(tx, inbox.Recipient{Agent: owner}, notice)
	}
}
