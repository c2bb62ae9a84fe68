package messages

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
)

// Inbox lists the caller's messages, seen or not.
var Inbox = ops.LocalRead(spec.Op{
	Name: "inbox", Summary: "your messages, until you acknowledge them",
	Tool: spec.Tool{Name: "show", Action: "inbox", About: "your messages, until you ack them"},
}, func(r *ops.Reading, request InboxRequest) (ItemsResult, error) {
	result := Items(r, min(request.Skip, math.MaxInt/2)+request.limit())
	result.Items, result.Skipped = result.Items[min(request.Skip, len(result.Items)):], request.Skip
	result.fit()
	if result.More > 0 {
		result.LeftOut = fmt.Sprintf("%d more: run `collab inbox --skip %d`, or acknowledge these.", result.More, request.Skip+len(result.Items))
	}
	return result, nil
}, sayInbox).ForMembers()

// InboxRequest is a part of the inbox.
type InboxRequest struct {
	ListRequest
	Skip int `json:"skip,omitempty" cli:"--skip N" help:"start after this many messages" check:"the number to skip"`
}

func sayInbox(p *words.Printer, result ItemsResult) {
	sayItems(p, result)
	switch {
	case len(result.Items) > 0:
		p.Advise("\nWhen you have dealt with one: collab ack %s", result.Items[0].ID)
	case result.Skipped > 0:
		p.Line("Your inbox has nothing after the first %d.", result.Skipped)
	default:
		p.Line("Your inbox is empty.")
	}
}

// recentMessages bounds how far `thread` and `sent` look.
const recentMessages = 2000

// Thread shows a message in full, with the exchange that it belongs to.
var Thread = ops.Read(spec.Op{
	Name: "thread", Summary: "a message, its replies, and who has acknowledged each",
	Tool: spec.Tool{Name: "show", Action: "thread", About: "a message in full, with its exchange"},
}, func(r *team.Reader, request ThreadRequest) (result ListResult, err error) {
	named, err := inbox.Find(r.View, request.ID)
	if err != nil {
		return result, err
	}
	result.Items = list.Map(ThreadOf(r.View, named), func(message *inbox.Message) Message { return newMessage(r, message) })
	return result, nil
}, sayMessages)

// ThreadOf lists the exchange that a message is part of, oldest first.
func ThreadOf(v *tree.View, named *inbox.Message) (thread []*inbox.Message) {
	first := inbox.Number(named.ThreadID())
	for n, last := min(first, named.Number), inbox.Last(v); n <= last; n++ {
		if n-first > recentMessages && n != named.Number {
			continue
		}
		if message := inbox.Get(v, n); message != nil && message.ThreadID() == named.ThreadID() {
			thread = append(thread, message)
		}
	}
	return thread
}

// ThreadRequest names any message of a thread.
type ThreadRequest struct {
	ID string `json:"id" cli:"MESSAGE" help:"a message's id, like M4"`
}

// Sent lists the latest messages that the caller wrote.
var Sent = ops.Read(spec.Op{
	Name: "sent", Summary: "your latest messages, and who has acknowledged each",
}, func(r *team.Reader, request SentRequest) (ListResult, error) {
	sent, last := []Message{}, inbox.Last(r.View)
	for n := last; n > max(0, last-recentMessages) && len(sent) < cmp.Or(request.Limit, 20); n-- {
		if message := inbox.Get(r.View, n); message != nil && message.From == r.Me.Agent && message.Kind.Spoken() {
			sent = append(sent, newMessage(r, message))
		}
	}
	slices.Reverse(sent)
	return ListResult{Items: sent}, nil
}, sayMessages).ForMembers()

// SentRequest bounds the list.
type SentRequest struct {
	Limit int `json:"limit,omitempty" cli:"--limit N" help:"at most this many messages; 20 by default" check:"the limit"`
}

// ListResult is messages, oldest first.
type ListResult struct {
	Items []Message `json:"items"`
}

// Message is an item with what has become of it.
type Message struct {
	Item
	AckedBy []string `json:"acked_by"`
}

func newMessage(r *team.Reader, message *inbox.Message) Message {
	return Message{Item: newItem(r, inbox.Entry{Message: message, Rank: inbox.RankGroup}), AckedBy: inbox.AckedBy(r.View, message.Number)}
}

func sayMessages(p *words.Printer, result ListResult) {
	for _, message := range result.Items {
		p.Heading("%s, for %s, %s", message.headline(), words.Short(text.List(message.To, 6)), words.Day(message.At))
		p.Quote(message.Text)
		if message.Pending {
			p.Line("  No answer yet.")
		}
		p.Line("  Acknowledged by %s.", words.Short(cmp.Or(text.List(message.AckedBy, 10), "nobody yet")))
	}
	if len(result.Items) == 0 {
		p.Line("You have sent nothing lately.")
	}
}
