package assistant

import (
	"fmt"
	"strings"

	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/domain/mail"
	"collab/internal/domain/presence"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Send queues exact words as the worker's.
var Send = ops.Queued(spec.Op{Name: "worker send", Summary: "send exact words as the worker, with no model call"}, checkRecipient, send, view.SaySent)

// SendRequest is a message to people, and never to a room.
type SendRequest struct {
	To   string `json:"to"   cli:"--to WHO" help:"a handle, an agent or all"`
	Text string `json:"text" cli:"TEXT..." check:"the message"`
}

// Validate checks the recipient's form.
func (r *SendRequest) Validate() error {
	switch {
	case r.To == "":
		return fault.New(fault.Invalid, "--to is missing.").WithHint("Usage: collab worker send --to WHO TEXT")
	case strings.HasPrefix(r.To, "#"):
		return fault.New(fault.Invalid, "A worker does not write to rooms.").WithHint("Give a handle, an agent or all.")
	}
	r.To = presence.Normal(r.To)
	return nil
}

func checkRecipient(r *team.Reader, request SendRequest) error { return r.CheckAddress(request.To) }

func send(w *team.Writer, request SendRequest) (view.Sent, error) {
	message := team.Address(request.To)
	message.Kind, message.Via, message.Text = inbox.Note, mail.ViaWorker, tree.Text(request.Text)
	return view.NewSent(&w.Reader, w.Say(message)), nil
}

// Pending lists the escalations that wait for the caller.
var Pending = ops.Read(spec.Op{Name: "worker pending", Summary: "the questions that it has left to you"},
	func(r *team.Reader, _ ops.None) (PendingResult, error) {
		return PendingResult{Pending: mail.Waiting(r.View, r.Me.Handle)}, nil
	}, sayPending).ForMembers()

// PendingResult is what the worker has left to its owner, oldest first.
type PendingResult struct {
	Pending []mail.Pending `json:"pending"`
}

func sayPending(p *words.Printer, r PendingResult) {
	if len(r.Pending) == 0 {
		p.Line("Nothing waits for you.")
	}
	for _, pending := range r.Pending {
		p.Heading("%s", words.Short(fmt.Sprintf("%s %s, for %s (%s), %s", pending.ID, pending.Reason, pending.From, pending.InReplyTo, words.Day(pending.At))))
		p.Quote(string(pending.Question))
		p.Advise("  Answer with: collab worker reply %s TEXT", pending.ID)
	}
}

// Reply answers an escalation, in the thread of whoever first asked.
var Reply = ops.Queued(spec.Op{Name: "worker reply", Summary: "answer a pending question; it goes to whoever first asked"}, checkPending, reply, view.SaySent)

// ReplyRequest is the owner's answer.
type ReplyRequest struct {
	ID   string `json:"id"   cli:"MESSAGE"`
	Text string `json:"text" cli:"TEXT..." check:"the answer"`
}

func checkPending(r *team.Reader, request ReplyRequest) error {
	_, err := mail.Find(r.View, r.Me.Handle, request.ID)
	return err
}

func reply(w *team.Writer, request ReplyRequest) (view.Sent, error) {
	answered, err := w.Answer(request.ID, request.Text, false)
	if err != nil {
		return view.Sent{}, err
	}
	return view.NewSentAnswer(&w.Reader, answered), nil
}

// Dismiss closes an escalation without a word to the asker.
var Dismiss = ops.Write(spec.Op{Name: "worker dismiss", Summary: "close a pending question without answering it"},
	func(w *team.Writer, request DismissRequest) (mail.Pending, error) {
		return mail.Dismiss(w.Tx, w.Speaker(), request.ID)
	}, func(p *words.Printer, closed mail.Pending) {
		p.Line("Dismissed %s. %s was told nothing.", closed.ID, words.Short(closed.From))
	})

// DismissRequest names an escalation.
type DismissRequest struct {
	ID string `json:"id" cli:"MESSAGE"`
}
