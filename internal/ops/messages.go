package ops

import (
	"cmp"
	"slices"
	"strings"

	"collab/gitstate"
	"collab/internal/domain/inbox"
	"collab/internal/domain/mail"
	"collab/internal/domain/presence"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// messageEvent marks the history's note that a message was sent. It names no text, and is nobody's news.
const messageEvent = "message"

// SendRequest is a message or a question.
type SendRequest struct {
	To   string `json:"to"             jsonschema:"a handle (all of that person's agents), an agent like ben/api, or all; for a question also auto"`
	Text string `json:"text"           jsonschema:"anyone who can read the repository can read it; @name notifies someone else too"`
	Room string `json:"room,omitempty" jsonschema:"with to=all, only the members of this room"`
}

// Validate checks the text and the room.
func (r *SendRequest) Validate() (err error) {
	if room, isRoom := strings.CutPrefix(r.To, "#"); isRoom {
		r.To, r.Room = presence.Everyone, room
	}
	if r.To = presence.Normal(r.To); r.Room != "" {
		r.Room, err = parseRoom(r.Room)
	}
	return cmp.Or(err, text.Require("the message", r.Text))
}

func parseRoom(name string) (string, error) {
	return presence.ParseName("a room's name", strings.TrimPrefix(name, "#"))
}

// SendResult is a message that the remote has, or that is queued.
type SendResult struct {
	Receipt
	// To is who it went to, and Mentions who else is notified.
	To       []string `json:"to"`
	Mentions []string `json:"mentions"`
	// Warnings say who will not hear of it, although the sender may think so.
	Warnings []string `json:"warnings"`
}

// Send posts a message.
var Send = queued("send", func(s *State, request SendRequest) (SendResult, error) { return s.send(inbox.Note, request) })

// Ask posts a question, which stays pending until it is answered.
var Ask = queued("ask", func(s *State, request SendRequest) (SendResult, error) {
	if request.To == "auto" {
		request.To = routeQuestion(s, request.Text)
	}
	return s.send(inbox.Question, request)
})

// address starts a message to everyone, a person, or a single agent.
func (s *State) address(name string) inbox.Message {
	if strings.Contains(name, "/") {
		return inbox.Message{Agents: []string{name}}
	}
	return inbox.Message{To: []string{name}}
}

func (s *State) send(kind inbox.Kind, request SendRequest) (SendResult, error) {
	if request.To != presence.Everyone && s.Delivery == nil {
		if _, err := s.Roster().Known(request.To); err != nil {
			return SendResult{}, err
		}
	}
	message := s.address(request.To)
	if request.Room != "" && request.To == presence.Everyone {
		s.setRoom(request.Room, true)
		message = inbox.Message{Room: request.Room, Agents: s.roomMembers(request.Room)}
	} else if request.Room != "" {
		message.Subject = "#" + request.Room
	}
	message.Kind, message.Text = kind, gitstate.Text(request.Text)
	return s.Say(message), nil
}

// Say posts what a teammate wrote, with its mentions, and notes it in the history.
func (s *State) Say(message inbox.Message) SendResult {
	roster := s.Roster()
	message.Mentions = inbox.Mentions(string(message.Text), func(name string) bool { return roster.Person(name) != nil || roster.Agent(name) != nil })
	if s.Delivery != nil {
		message.Ref = s.Delivery.Ref
	}
	posted := s.Post(message)
	to := slices.Concat(posted.To, posted.Agents)
	s.Event(messageEvent, posted.ID, "sent %s %s to %s", posted.Kind, posted.ID, text.List(to, 4))
	return SendResult{Receipt: Receipt{ID: posted.ID}, To: orEmpty(to), Mentions: orEmpty(posted.Mentions), Warnings: s.unheard(posted)}
}

func (s *State) unheard(message *inbox.Message) []string {
	roster, warnings := s.Roster(), []string{}
	hears := func(agent *presence.Agent) bool {
		_, concerns := message.RankFor(inbox.Reader{Agent: agent.ID})
		return concerns && !agent.Left
	}
	switch {
	case slices.ContainsFunc(roster.Agents, hears):
	case message.Room != "":
		warnings = append(warnings, "Nobody else is in #"+message.Room+", so nobody is notified.")
	default:
		warnings = append(warnings, "Nobody that it is for is in the session now.")
	}
	unknown := inbox.Mentions(string(message.Text), func(name string) bool { return name != "" && !slices.Contains(message.Mentions, name) })
	if unknown = slices.DeleteFunc(unknown, func(name string) bool { return name == presence.Everyone }); len(unknown) > 0 {
		warnings = append(warnings, "Nobody here is called "+text.Line(text.List(unknown, 3), 200)+", so that @mention notifies nobody.")
	}
	return warnings
}

// AnswerRequest answers a question, or replies to any message.
type AnswerRequest struct {
	ID       string `json:"id" jsonschema:"the message's id, like M4"`
	Text     string `json:"text"`
	Withdraw bool   `json:"withdraw,omitempty" jsonschema:"take back your own question"`
}

// Validate checks the text.
func (r *AnswerRequest) Validate() error { return text.Require("the answer", r.Text) }

func (s *State) speaker() inbox.Speaker {
	return inbox.Speaker{Agent: s.Me.Agent, ByModel: s.Me.ByModel}
}

// Answer replies to a message, and closes a question that was put to the caller.
var Answer = queued("answer", func(s *State, request AnswerRequest) (SendResult, error) {
	question, err := inbox.Find(s.View, request.ID)
	if err != nil {
		return SendResult{}, err
	}
	question = mail.Behind(s.View, s.Me.Handle, question)
	settle := mail.Reply
	if request.Withdraw {
		settle = mail.Withdraw
	}
	replies, err := settle(s.Tx, s.speaker(), question)
	if err != nil {
		return SendResult{}, err
	}
	for i := range replies {
		replies[i].Text = gitstate.Text(request.Text)
	}
	result := s.Say(replies[0])
	for _, reply := range replies[1:] {
		result.To = append(result.To, s.Say(reply).To...)
	}
	if inbox.Pending(s.View, question.Number) {
		result.Warnings = append(result.Warnings, question.ID+" stays open until someone it was put to answers, or its asker adds --withdraw.")
	}
	if request.Withdraw {
		return result, nil
	}
	return result, outrankPersona(s, question, request.Text)
})

// AckRequest names messages that have been dealt with.
type AckRequest struct {
	IDs []string `json:"ids" jsonschema:"ids of messages, like M4"`
	// All says that IDs are the whole inbox, so what waits for a person is left, and not refused.
	All bool `json:"all,omitempty"`
}

func (AckRequest) lazy() bool { return true }

// AckResult lists what is now acknowledged.
type AckResult struct {
	Acked []string `json:"acked"`
	// Left is what an agent may not acknowledge.
	Left   []string `json:"left,omitempty"`
	Queued bool     `json:"queued"`
}

func (r *AckResult) markQueued(string) { r.Queued = true }

// Ack takes messages out of the inbox, where their senders can see it. Doing so again changes nothing.
var Ack = queued("ack", func(s *State, request AckRequest) (AckResult, error) {
	result, reader := AckResult{Acked: []string{}}, s.Reader()
	var messages []*inbox.Message
	for _, id := range request.IDs {
		if s.isNews(id) {
			continue // News needs no acknowledging, but `sync` lists it with the rest.
		}
		message, err := inbox.Find(s.View, id)
		if err != nil {
			return result, err
		}
		if _, concerns := message.RankFor(reader); !concerns && s.Delivery == nil {
			return result, fault.New(fault.NotFound, "%s is not in your inbox.", message.ID).WithHint("See yours with `collab inbox`.")
		}
		if err := mail.RefuseModel(s.View, s.speaker(), message); err != nil {
			// A queued one may have been escalated since, and must not take the others with it.
			if !request.All && s.Delivery == nil {
				return result, err
			}
			result.Left = append(result.Left, message.ID)
			continue
		}
		if err := acknowledged(s, message); err != nil {
			return result, err
		}
		messages, result.Acked = append(messages, message), append(result.Acked, message.ID)
	}
	inbox.Ack(s.Tx, reader, messages...)
	return result, nil
})

// MessageView is a message with what has become of it.
type MessageView struct {
	Item
	AckedBy []string `json:"acked_by"`
}

// MessagesResult is messages, oldest first.
type MessagesResult struct {
	Items []MessageView `json:"items"`
}

// recentMessages bounds how far `thread` and `sent` look.
const recentMessages = 2000

func (s *State) viewMessage(message *inbox.Message) MessageView {
	return MessageView{Item: s.Item(inbox.Entry{Message: message, Rank: inbox.RankGroup}), AckedBy: inbox.AckedBy(s.View, message.Number)}
}

// ThreadRequest names any message of a thread.
type ThreadRequest struct {
	ID string `json:"id" jsonschema:"a message's id, like M4"`
}

// Thread shows a message in full, with the exchange that it belongs to.
var Thread = read("thread", func(s *State, request ThreadRequest) (MessagesResult, error) {
	named, err := inbox.Find(s.View, request.ID)
	if err != nil {
		return MessagesResult{}, err
	}
	root := cmp.Or(named.Thread, named.ID)
	first, _ := inbox.Number(root)
	var result MessagesResult
	for n, last := min(first, named.Number), inbox.Last(s.View); n <= last; n++ {
		if n-first > recentMessages && n != named.Number {
			continue
		}
		if message := inbox.Get(s.View, n).Value; message != nil && cmp.Or(message.Thread, message.ID) == root {
			result.Items = append(result.Items, s.viewMessage(message))
		}
	}
	return result, nil
})

// Sent lists the latest messages that the caller wrote, and who has acknowledged each.
var Sent = memberRead("sent", func(s *State, request ListRequest) (MessagesResult, error) {
	result := MessagesResult{Items: []MessageView{}}
	last := inbox.Last(s.View)
	for n := last; n > max(0, last-recentMessages) && len(result.Items) < cmp.Or(request.Limit, 20); n-- {
		if message := inbox.Get(s.View, n).Value; message != nil && message.From == s.Me.Agent && message.Kind.Spoken() {
			result.Items = append(result.Items, s.viewMessage(message))
		}
	}
	slices.Reverse(result.Items)
	return result, nil
})
