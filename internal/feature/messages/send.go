package messages

import (
	"strings"

	"collab/brainstorm"
	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/domain/presence"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

const addressing = "TO is a handle (all of that person's agents), an agent, or all. @name in the text notifies someone else too.\n" +
	"Anyone who can read the repository can read every message."

// Send posts a message.
var Send = ops.Queued(spec.Op{
	Name: "send", Summary: "send a message", Details: addressing,
	Tool:   spec.Tool{Name: "message", Action: "send", About: "tell someone"},
	Action: spec.Action{Label: "Send a message", Key: "m"},
}, checkRecipient, func(w *team.Writer, request SendRequest) (view.Sent, error) {
	return send(w, inbox.Note, request), nil
}, view.SaySent)

// SendRequest is a message.
type SendRequest struct {
	To   string `json:"to"             cli:"TO"          help:"a handle (all of that person's agents), an agent like ben/api, or all; for a question also auto" view:"To"`
	Text string `json:"text"           cli:"TEXT..."     help:"anyone who can read the repository can read it; @name notifies someone else too" view:"Message" check:"the message"`
	Room string `json:"room,omitempty" cli:"--room NAME" help:"when writing to all: reach only this room, and enter it"`
}

// Validate tidies the address, and checks the room.
func (r *SendRequest) Validate() (err error) {
	if room, isRoom := strings.CutPrefix(r.To, "#"); isRoom {
		r.To, r.Room = presence.Everyone, room
	}
	r.To = presence.Normal(r.To)
	if r.Room != "" {
		r.Room, err = parseRoom(r.Room)
	}
	return err
}

func checkRecipient(r *team.Reader, request SendRequest) error { return r.CheckAddress(request.To) }

func send(w *team.Writer, kind inbox.Kind, request SendRequest) view.Sent {
	message := team.Address(request.To)
	if request.Room != "" && request.To == presence.Everyone {
		message = inbox.Message{Room: request.Room, Agents: setRoom(w, request.Room, true).Members}
	} else if request.Room != "" {
		message.Subject = "#" + request.Room
	}
	message.Kind, message.Text = kind, tree.Text(request.Text)
	return view.NewSent(&w.Reader, w.Say(message))
}

// bestFit is the recipient of a question that goes to whoever's ideas fit it best.
const bestFit = "auto"

// Ask posts a question.
var Ask = ops.Queued(spec.Op{
	Name: "ask", Summary: "ask a question, which stays pending until it is answered",
	Details: addressing + "\nTO may also be auto, for whoever's ideas fit best.",
	Tool:    spec.Tool{Name: "message", Action: "ask", About: "put a question, which stays pending until answered"},
}, func(r *team.Reader, request SendRequest) error {
	if request.To == bestFit {
		return nil
	}
	return checkRecipient(r, request)
}, func(w *team.Writer, request SendRequest) (view.Sent, error) {
	if request.To == bestFit {
		request.To, _ = brainstorm.Route(w.View, request.Text, w.Candidates(w.Me.Handle))
	}
	return send(w, inbox.Question, request), nil
}, view.SaySent)

// Answer replies to a message, and closes a question that was put to the caller.
var Answer = ops.Queued(spec.Op{
	Name: "answer", Summary: "answer a question, or reply to a message",
	Tool:   spec.Tool{Name: "message", Action: "answer", About: "reply, which also acks"},
	Action: spec.Action{Label: "Answer", Key: "r"},
}, nil, func(w *team.Writer, request AnswerRequest) (view.Sent, error) {
	answered, err := w.Answer(request.ID, request.Text, request.Withdraw)
	if err != nil {
		return view.Sent{}, err
	}
	return view.NewSentAnswer(&w.Reader, answered), nil
}, view.SaySent)

// AnswerRequest answers a question, or replies to any message.
type AnswerRequest struct {
	ID       string `json:"id"                 cli:"MESSAGE"    view:"-" help:"a message's id, like M4"`
	Text     string `json:"text"               cli:"TEXT..."    view:"Your answer" check:"the answer"`
	Withdraw bool   `json:"withdraw,omitempty" cli:"--withdraw" help:"take back your own question"`
}
