package mail

import (
	"slices"

	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/domain/presence"
	"collab/internal/domain/risk"
	"collab/internal/domain/turn"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Behind returns the message that a reply to m is really for: m, unless it is the owner's escalation.
func Behind(v *tree.View, owner string, m *inbox.Message) *inbox.Message {
	if original := byID(v, m.ReplyTo); original != nil && m.Kind == inbox.Escalation && m.From == owner {
		return original
	}
	return m
}

// Reply closes what a reply to m closes, and returns the messages that are to carry its words: the
// first for m, and one for each other asker who waits for the same answer. An escalation ends only
// with a word from its owner's side.
func Reply(tx *tree.Tx, by inbox.Speaker, m *inbox.Message) ([]inbox.Message, error) {
	if err := RefuseModel(&tx.View, by, m); err != nil {
		return nil, err
	}
	if by.Wrote(m) {
		return []inbox.Message{by.Reply(m)}, nil
	}
	asked := []*inbox.Message{m}
	for _, p := range together(&tx.View, by.Handle(), m.ID) {
		Close(tx, by.Handle(), p)
		if other := byID(&tx.View, p.InReplyTo); other != nil && other.ID != m.ID {
			asked = append(asked, other)
		}
	}
	var replies []inbox.Message
	for _, question := range asked {
		if by.Closes(question) {
			inbox.Settle(tx, question.Number)
		}
		replies = append(replies, by.Reply(question))
	}
	inbox.Ack(tx, inbox.Recipient{Agent: by.Agent}, asked...)
	return replies, nil
}

// Withdraw takes a question back, with its escalations, and returns the message that is to say so.
func Withdraw(tx *tree.Tx, by inbox.Speaker, question *inbox.Message) ([]inbox.Message, error) {
	if question.Kind != inbox.Question || presence.Handle(question.From) != by.Handle() {
		return nil, fault.New(fault.Invalid, "%s is not a question of yours, so you cannot withdraw it.", question.ID).WithHint("See yours with `collab sent`.")
	}
	if err := RefuseModel(&tx.View, by, question); err != nil {
		return nil, err
	}
	inbox.Settle(tx, question.Number)
	for _, owner := range tx.List(workersDir) {
		for _, p := range Waiting(&tx.View, owner.Name) {
			if p.InReplyTo == question.ID {
				Close(tx, owner.Name, p)
			}
		}
	}
	return []inbox.Message{{Kind: inbox.Note, To: question.To, Agents: question.Agents, Room: question.Room, ReplyTo: question.ID, Thread: question.ThreadID()}}, nil
}

// Dismiss closes one of the speaker's escalations. Its question stays open.
func Dismiss(tx *tree.Tx, by inbox.Speaker, id string) (Pending, error) {
	found, err := Find(&tx.View, by.Handle(), id)
	if err == nil && by.ByModel {
		err = refuseModel(&tx.View, found.InReplyTo)
	}
	if err == nil {
		Close(tx, by.Handle(), found)
	}
	return found, err
}

// RefuseModel returns an error if the speaker is a model, and m, a question or the notice of its
// escalation, is for a person alone to answer or acknowledge.
func RefuseModel(v *tree.View, by inbox.Speaker, m *inbox.Message) error {
	if !by.ByModel {
		return nil
	}
	return refuseModel(v, Behind(v, m.From, m).ID)
}

func refuseModel(v *tree.View, id string) error {
	for _, owner := range v.List(workersDir) {
		for _, p := range together(v, owner.Name, id) {
			if p.inPerson(v, owner.Name) {
				return fault.New(fault.Blocked, "%s waits for %s in person, so an agent cannot settle it.", p.ID, text.Line(owner.Name, 40)).
					WithHint("Tell your user. It is answered from their own shell (`collab worker reply %s TEXT`), `collab watch` or the board.", p.ID)
			}
		}
	}
	return nil
}

// inPerson reports whether no agent may stand in for the owner: it is their decision, it may be
// irreversible, or one of their own agents asked, and so could answer itself.
func (p *Pending) inPerson(v *tree.View, owner string) bool {
	if p.Irreversible || p.Reason == turn.NeedsDecision || presence.Handle(p.From) == owner || risk.Irreversible(string(p.Question)) {
		return true
	}
	asked := byID(v, p.InReplyTo)
	return asked != nil && risk.Irreversible(string(asked.Text))
}

// together returns the owner's escalation of a message, with those that wait for the same answer.
func together(v *tree.View, owner, id string) []Pending {
	all := Waiting(v, owner)
	at := slices.IndexFunc(all, func(p Pending) bool { return p.InReplyTo == id })
	if at < 0 {
		return nil
	}
	first := all[at].firstAsked()
	return slices.DeleteFunc(all, func(p Pending) bool { return p.firstAsked() != first })
}
