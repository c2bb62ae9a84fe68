package view

import (
	"slices"

	"collab/internal/domain/inbox"
	"collab/internal/domain/presence"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/state/team"
)

// Sent is a message that the remote has, or that is queued.
type Sent struct {
	Receipt
	// To is who it went to, and Mentions who else is notified.
	To       []string `json:"to"`
	Mentions []string `json:"mentions"`
	// The warnings say who will not hear of it, although the sender may think so.
	Warned
}

// NewSent describes a message that Writer.Say has posted.
func NewSent(r *team.Reader, posted *inbox.Message) Sent {
	return Sent{
		Receipt: Receipt{ID: posted.ID}, To: list.OrEmpty(slices.Concat(posted.To, posted.Agents)),
		Mentions: list.OrEmpty(posted.Mentions), Warned: Warned{unheard(r, posted)},
	}
}

// NewSentAnswer describes what Writer.Answer has posted.
func NewSentAnswer(r *team.Reader, answered team.Answered) Sent {
	sent := NewSent(r, answered.Replies[0])
	for _, reply := range answered.Replies[1:] {
		sent.To = slices.Concat(sent.To, reply.To, reply.Agents)
	}
	id := answered.Question.ID
	if inbox.Pending(r.View, answered.Question.Number) {
		sent.Warnings = append(sent.Warnings, id+" stays open until someone it was put to answers, or its asker runs `collab answer "+id+" TEXT --withdraw`.")
	}
	return sent
}

func unheard(r *team.Reader, message *inbox.Message) []string {
	warnings := []string{}
	hears := func(agent *presence.Agent) bool {
		_, concerns := message.RankFor(inbox.Recipient{Agent: agent.ID})
		return concerns && !agent.Left
	}
	switch {
	case slices.ContainsFunc(r.Roster().Agents, hears):
	case message.ByModel && message.AsksOwnSide(): // Its user's status shows it, whatever names they share.
	case message.Room != "":
		warnings = append(warnings, "Nobody else is in #"+message.Room+", so nobody is notified.")
	default:
		warnings = append(warnings, "Nobody that it is for is in the session now.")
	}
	unknown := inbox.Mentions(string(message.Text), func(name string) bool { return name != "" && !slices.Contains(message.Mentions, name) })
	if unknown = list.Without(unknown, presence.Everyone); len(unknown) > 0 {
		warnings = append(warnings, "Nobody here is called "+text.Line(text.List(unknown, 3), 200)+", so that @mention notifies nobody.")
	}
	return warnings
}

// SaySent says where a message went.
func SaySent(p *words.Printer, sent Sent) {
	to := words.Short(text.List(slices.Concat(sent.To, sent.Mentions), 6))
	if sent.Queued {
		p.Line("Queued as %s for %s: the remote is out of reach. It goes out as soon as that is back.", sent.ID, to)
	} else {
		p.Line("Sent %s to %s.", sent.ID, to)
	}
	p.Lines(sent.Warnings)
}
