package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/ops"
)

func messageCommands() []command {
	room := value("room", "write to all in the room `NAME`, and enter it")
	limit := number("limit", "at most `N` items")
	const public = "TO is a handle (all of that person's agents), an agent, or all. @name in the text notifies someone else too.\nAnyone who can read the repository can read every message."
	withdraw := toggle("withdraw", "take back your own question")
	return []command{
		{name: "send", args: "TO TEXT...", summary: "send a message", details: public, options: []cli.Flag{room}, run: sendWith(ops.Send)},
		{
			name: "ask", args: "TO TEXT...", summary: "ask a question, which stays pending until it is answered",
			details: public + "\nTO may also be auto, for whoever's ideas fit best.", options: []cli.Flag{room}, run: sendWith(ops.Ask),
		},
		{name: "answer", args: "ID TEXT...", summary: "answer a question, or reply to a message", options: []cli.Flag{withdraw}, run: func(in *invocation) error {
			answer, err := in.text(1)
			if err != nil {
				return err
			}
			return do(in, ops.Answer, ops.AnswerRequest{ID: in.arg(0), Text: answer, Withdraw: in.options.Bool("withdraw")}, printSent)
		}},
		{name: "inbox", summary: "your messages, until you acknowledge them", options: []cli.Flag{limit, number("skip", "start after the first `N` messages")}, run: func(in *invocation) error {
			request := ops.InboxRequest{Limit: in.options.Int("limit"), Skip: in.options.Int("skip")}
			return do(in, ops.Inbox, request, func(p *printer, r ops.ItemsResult) { printInbox(p, r, request.Skip) })
		}},
		{name: "ack", args: "[ID...]", summary: "acknowledge messages; their senders can see it", options: []cli.Flag{toggle("all", "everything in your inbox")}, run: runAck},
		{name: "sync", summary: "what you have not seen, most important first", options: []cli.Flag{limit}, run: func(in *invocation) error {
			result, err := call(in, ops.Sync, ops.ListRequest{Limit: in.options.Int("limit")})
			if err != nil {
				return err
			}
			return consume(in, result)
		}},
		{name: "wait", summary: "park until something needs you, then sync", run: runWait, options: []cli.Flag{
			value("timeout", "give up, with exit status 6, after this `DURATION` (default: 100s; at most 15m)"), limit,
			toggle("peek", "do not park, and mark nothing as seen"), toggle("follow", "keep waiting, and print a line for each item"),
		}},
		{name: "thread", args: "ID", summary: "a message, its replies, and who has acknowledged each", run: func(in *invocation) error {
			return do(in, ops.Thread, ops.ThreadRequest{ID: in.arg(0)}, printMessages)
		}},
		{name: "sent", summary: "your latest messages, and who has acknowledged each", options: []cli.Flag{limit}, run: func(in *invocation) error {
			return do(in, ops.Sent, ops.ListRequest{Limit: in.options.Int("limit")}, printMessages)
		}},
	}
}

func sendWith(op *ops.Op[ops.SendRequest, ops.SendResult]) func(*invocation) error {
	return func(in *invocation) error {
		message, err := in.text(1)
		if err != nil {
			return err
		}
		return do(in, op, ops.SendRequest{To: in.arg(0), Text: message, Room: in.options.String("room")}, printSent)
	}
}

func printSent(p *printer, r ops.SendResult) {
	to := short(text.List(slices.Concat(r.To, r.Mentions), 6))
	if r.Queued {
		p.line("Queued as %s for %s: the remote is out of reach. It goes out as soon as that is back.", r.ID, to)
	} else {
		p.line("Sent %s to %s.", r.ID, to)
	}
	for _, warning := range r.Warnings {
		p.line("%s", warning)
	}
}

func runAck(in *invocation) error {
	request := ops.AckRequest{IDs: in.args, All: in.options.Bool("all")}
	if in.options.Bool("all") {
		open, err := call(in, ops.InboxIDs, ops.None{})
		if err != nil {
			return err
		}
		request.IDs = append(request.IDs, open.IDs...)
	} else if len(in.args) == 0 {
		return fault.New(fault.Invalid, "ID is missing.").WithHint("Usage: collab ack ID..., or collab ack --all")
	}
	return do(in, ops.Ack, request, func(p *printer, r ops.AckResult) {
		p.line("Acknowledged %s.", cmp.Or(text.List(r.Acked, 10), "nothing"))
		if len(r.Left) > 0 {
			p.line("Left for your user: %s.", text.List(r.Left, 10))
		}
	})
}

func itemHeadline(item ops.Item) string {
	headline := item.ID + " " + strings.ReplaceAll(item.Kind, "_", " ") + " from " + item.From
	if item.Via != "" {
		headline += " (via " + item.Via + ")"
	}
	if item.Room != "" {
		headline += " in #" + item.Room
	}
	if item.ReplyTo != "" {
		headline += ", to " + item.ReplyTo
	}
	return text.Line(headline, 2*titleWidth)
}

func isNews(item ops.Item) bool { return item.Kind == "news" || item.Kind == "unblocked" }

func printItems(p *printer, r ops.ItemsResult) {
	inNews := false
	for _, item := range r.Items {
		at := item.At.Local().Format("15:04")
		if isNews(item) {
			if !inNews {
				p.heading("News")
			}
			p.line("  %s  %s", at, text.Line(item.Text, text.MaxText))
		} else {
			p.heading("%s, %s", itemHeadline(item), at)
			if p.quote(item.Text); item.Pending {
				p.line("  Answer with: collab answer %s TEXT", item.ID)
			}
		}
		if item.LeftOut != "" {
			p.line("  … %s", item.LeftOut)
		}
		inNews = isNews(item)
	}
	if r.More > 0 {
		p.heading("%s", r.LeftOut)
	}
	if r.Stale {
		p.heading("%s: newer items may be waiting.", r.StaleReason.Label())
	}
}

func printInbox(p *printer, r ops.ItemsResult, skipped int) {
	printItems(p, r)
	switch {
	case len(r.Items) > 0:
		p.heading("When you have dealt with one: collab ack %s", r.Items[0].ID)
	case skipped > 0:
		p.line("Your inbox has nothing after the first %d.", skipped)
	default:
		p.line("Your inbox is empty.")
	}
}

func printUnseen(p *printer, r ops.ItemsResult) {
	if printItems(p, r); len(r.Items) == 0 {
		p.line("Nothing new.")
	}
}

// consume prints items, and only then marks them as seen.
func consume(in *invocation, result ops.ItemsResult) error {
	if err := show(in, result, printUnseen); err != nil {
		return err
	}
	return markSeen(in, result)
}

func markSeen(in *invocation, result ops.ItemsResult) error {
	if len(result.Items) == 0 {
		return nil
	}
	_, err := ops.Do(in.ctx, in.client.Cached(), ops.MarkSeen, ops.SeenRequest{IDs: result.IDs()})
	return err
}

func runWait(in *invocation) error {
	request := ops.WaitRequest{Timeout: in.options.String("timeout"), Limit: in.options.Int("limit")}
	if in.options.Bool("peek") {
		return do(in, ops.Sync, ops.ListRequest{Limit: request.Limit}, printUnseen)
	}
	for {
		result, err := call(in, ops.Wait, request)
		switch follow := in.options.Bool("follow"); {
		case follow && fault.Is(err, fault.Timeout) && request.Timeout == "":
			continue
		case err != nil:
			return err
		case !follow:
			return consume(in, result)
		}
		for _, item := range result.Items {
			if err := show(in, item, printItemLine); err != nil {
				return err
			}
		}
		if err := markSeen(in, result); err != nil {
			return err
		}
	}
}

func printItemLine(p *printer, item ops.Item) {
	if said := text.Line(item.Text+" "+item.LeftOut, 4*text.MaxText); isNews(item) {
		p.line("%s", said)
	} else {
		p.line("%s: %s", itemHeadline(item), said)
	}
}

func printMessages(p *printer, r ops.MessagesResult) {
	for _, message := range r.Items {
		p.heading("%s, for %s, %s", itemHeadline(message.Item), short(text.List(message.To, 6)), message.At.Local().Format("Jan 2 15:04"))
		if p.quote(message.Text); message.Pending {
			p.line("  No answer yet.")
		}
		p.line("  Acknowledged by %s.", short(cmp.Or(text.List(message.AckedBy, 10), "nobody yet")))
	}
	if len(r.Items) == 0 {
		p.line("You have sent nothing lately.")
	}
}
