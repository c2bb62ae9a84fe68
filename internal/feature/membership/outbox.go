package membership

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/local"
)

// Outbox shows what is queued or was set aside.
var Outbox = ops.Hosted(spec.Op{Name: "outbox", Summary: "what is queued on this machine, or was set aside"}, outbox, sayOutbox)

// OutboxRequest lists the outbox, after doing one thing to the items that were set aside.
type OutboxRequest struct {
	Retry bool `json:"retry,omitempty" cli:"--retry" help:"queue what was set aside again"`
	Clear bool `json:"clear,omitempty" cli:"--clear" help:"delete what was set aside"`
}

// OutboxResult is what has not reached the remote.
type OutboxResult struct {
	Queued    []QueuedItem `json:"queued"`
	SetAside  []QueuedItem `json:"set_aside"`
	LastError string       `json:"last_error,omitempty"`
	// NextTry is absent without a daemon: the next command tries.
	NextTry time.Time `json:"next_try,omitzero"`
}

// QueuedItem is one write in the outbox.
type QueuedItem struct {
	ID    string          `json:"id"`
	Op    string          `json:"op"`
	At    time.Time       `json:"at"`
	Input json.RawMessage `json:"input"`
	// Refusal is set for an item that was set aside.
	Refusal string `json:"refusal,omitempty"`
}

func outbox(ctx context.Context, call *ops.Call, request OutboxRequest) (OutboxResult, error) {
	box := call.Service.Local.Outbox()
	for _, item := range box.Aside() {
		retry := request.Retry && item.Session == call.Link.Key()
		var err error
		if retry {
			item.Refusal, item.Reported = "", false
			err = box.Add(item)
		}
		if err == nil && (retry || request.Clear) {
			err = item.Remove()
		}
		if err != nil {
			return OutboxResult{}, err
		}
	}
	if request.Retry && call.Participant != nil {
		call.Deliver(ctx)
	}
	return DescribeOutbox(call.Service), nil
}

// DescribeOutbox reads a clone's outbox.
func DescribeOutbox(s *ops.Service) OutboxResult {
	describe := func(item local.Item) QueuedItem {
		return QueuedItem{ID: item.Ref(), Op: cmp.Or(item.Op, "unreadable"), At: item.At, Input: item.Input, Refusal: text.Line(item.Refusal, 600)}
	}
	box := s.Local.Outbox()
	result := OutboxResult{Queued: list.Map(box.Waiting(), describe), SetAside: list.Map(box.Aside(), describe)}
	if len(result.Queued) > 0 {
		past := box.Attempts()
		result.LastError = past.LastError
		if s.Resident {
			result.NextTry = past.NextTry
		}
	}
	return result
}

func sayOutbox(p *words.Printer, r OutboxResult) {
	sayItems(p, "Queued", r.Queued)
	r.sayLastError(p)
	sayItems(p, "Set aside (--retry queues them again, --clear deletes them)", r.SetAside)
	if len(r.Queued)+len(r.SetAside) == 0 {
		p.Line("Everything has been delivered.")
	}
}

func sayItems(p *words.Printer, title string, items []QueuedItem) {
	if len(items) > 0 {
		p.Heading("%s", title)
	}
	for _, item := range items {
		p.Line("  %s  %s  %s  %s", item.ID, words.Day(item.At), item.Op, text.SingleSpaced(string(item.Input)))
		p.Quote(item.Refusal)
	}
}

// SayOutboxSummary counts what is undelivered, and says nothing if all has gone out.
func SayOutboxSummary(p *words.Printer, r OutboxResult) {
	if len(r.Queued) > 0 {
		p.Heading("%s queued here: collab outbox", text.Count(len(r.Queued), "item"))
		r.sayLastError(p)
	}
	if len(r.SetAside) > 0 {
		p.Heading("%s set aside, undelivered: collab outbox", text.Count(len(r.SetAside), "item"))
	}
}

func (r OutboxResult) sayLastError(p *words.Printer) {
	if r.LastError == "" {
		return
	}
	next := "with your next command"
	if !r.NextTry.IsZero() {
		next = r.NextTry.Local().Format(time.TimeOnly)
	}
	p.Line("  Last error: %s\n  Next try: %s", r.LastError, next)
}
