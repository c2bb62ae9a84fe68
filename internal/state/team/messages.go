package team

import (
	"fmt"
	"slices"
	"strings"

	"collab/flags"
	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/domain/mail"
	"collab/internal/domain/presence"
	"collab/internal/leaf/text"
)

// MessageEvent marks the history's note that a message was sent. It names no text, and is nobody's news.
const MessageEvent = "message"

// Address starts a message to everyone, a person, or a single agent.
func Address(name string) inbox.Message {
	if strings.Contains(name, "/") {
		return inbox.Message{Agents: []string{name}}
	}
	return inbox.Message{To: []string{name}}
}

// Speaker is the caller as the author of a reply.
func (r *Reader) Speaker() inbox.Speaker {
	return inbox.Speaker{Agent: r.Me.Agent, ByModel: r.Me.ByModel}
}

// Say posts what a teammate wrote, with its mentions, and notes it in the history.
func (w *Writer) Say(message inbox.Message) *inbox.Message {
	roster := w.Roster()
	message.Mentions = inbox.Mentions(string(message.Text), func(name string) bool { return roster.Person(name) != nil || roster.Agent(name) != nil })
	message.Ref = w.Ref
	posted := w.Post(message)
	w.Event(MessageEvent, posted.ID, "sent %s %s to %s", posted.Kind, posted.ID, text.List(slices.Concat(posted.To, posted.Agents), 4))
	return posted
}

// Answered is a message and the replies that one answer to it became.
type Answered struct {
	Question *inbox.Message
	Replies  []*inbox.Message
}

// Answer replies to a message, and closes a question that was put to the caller or that they withdraw.
func (w *Writer) Answer(id, answer string, withdraw bool) (Answered, error) {
	named, err := inbox.Find(w.View, id)
	if err != nil {
		return Answered{}, err
	}
	answered, settle := Answered{Question: mail.Behind(w.View, w.Me.Handle, named)}, mail.Reply
	if withdraw {
		settle = mail.Withdraw
	}
	replies, err := settle(w.Tx, w.Speaker(), answered.Question)
	if err != nil {
		return Answered{}, err
	}
	for _, reply := range replies {
		reply.Text = tree.Text(answer)
		answered.Replies = append(answered.Replies, w.Say(reply))
	}
	if withdraw {
		return answered, nil
	}
	return answered, w.outrankPersona(answered.Question, answer)
}

// PersonaRuling words a persona's answer so that it reads on its own in a list, where a bare "A" would not.
func PersonaRuling(question, answer string) string {
	return fmt.Sprintf("%s (persona's answer to: %s)", strings.TrimSpace(answer), text.Line(question, 200))
}

// outrankPersona makes the owner's own answer to a question override the persona's.
func (w *Writer) outrankPersona(question *inbox.Message, answer string) error {
	if w.Me.ByModel || !w.Speaker().Closes(question) || presence.Handle(question.From) != w.Me.Handle {
		return nil
	}
	flag, _ := w.Flags().Find(mail.PersonaFlag(w.View, question)) // Most questions have none.
	if flag == nil || len(flag.History) > 0 || strings.EqualFold(PersonaRuling(string(question.Text), answer), string(flag.Decision)) {
		return nil
	}
	_, err := w.Override(flag, flags.Ruling{Decision: answer})
	return err
}

// CheckAddress refuses a name that is neither everyone, a person nor an agent.
func (r *Reader) CheckAddress(name string) error {
	if name == presence.Everyone {
		return nil
	}
	_, err := r.Roster().Known(name)
	return err
}
