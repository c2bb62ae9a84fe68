package messages

import (
	"cmp"
	"context"
	"slices"
	"time"

	"collab/internal/domain/inbox"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/local"
)

// Sync returns what the caller has not seen. The items count as seen only once they have been shown.
var Sync = ops.LocalRead(spec.Op{
	Name: "sync", Summary: "what you have not seen, most important first",
	Tool: spec.Tool{Name: "wait", Action: "sync", About: "return at once, with routine news too"},
}, unseen, sayUnseen).ForMembers().AfterShown(markShown)

func unseen(r *ops.Reading, request ListRequest) (ItemsResult, error) {
	return unseenItems(r, "collab sync", request.limit(), nil, func(Item) bool { return true }), nil
}

func sayUnseen(p *words.Printer, result ItemsResult) {
	sayItems(p, result)
	if len(result.Items) == 0 {
		p.Line("Nothing new.")
	}
}

// Wait parks until something needs the caller, and returns only that: routine news is left to Sync.
var Wait = ops.Flow(spec.Op{
	Name: "wait", Summary: "park until something needs you, or there is a task for you", ReadOnly: true,
	Details: "It gives up, with exit status 6, after 100s or the timeout.",
	Tool:    spec.Tool{Name: "wait", Action: "wait", About: "park until something needs you, or a task is free; the error timeout means that nothing did"},
}, wait, sayUnseen).AfterShown(markShown)

// WaitRequest says how long to wait. The defaults end before an agent's shell or MCP client gives up.
type WaitRequest struct {
	Timeout string `json:"timeout,omitempty" cli:"--timeout DURATION" mcp:"50s" help:"how long to wait, like 90s; at most 15m"`
	ListRequest
}

func (r *WaitRequest) timeout() (time.Duration, error) {
	return text.ParseDuration("--timeout", cmp.Or(r.Timeout, "100s"))
}

// Validate checks the timeout.
func (r *WaitRequest) Validate() error {
	timeout, err := r.timeout()
	if timeout > 15*time.Minute {
		return fault.New(fault.Invalid, "A wait lasts at most 15m.").WithHint("Wait again when it ends, or use `collab wait --follow`.")
	}
	return err
}

func wait(ctx context.Context, c *ops.Client, request WaitRequest) (ItemsResult, error) {
	timeout, _ := request.timeout() // Validated with the request.
	deadline := time.Now().Add(timeout)
	for reader := c; ; reader = c.Cached() {
		found, err := ops.Do(ctx, reader, needs, request.ListRequest)
		result := found.ItemsResult
		left := time.Until(deadline)
		switch {
		case err != nil, result.Wakes:
			return result, err
		case result.Ended:
			return result, fault.New(fault.Ended, "This session has ended.").WithHint("`collab start` opens it again.")
		case left <= 0 && result.Stale:
			return result, fault.New(fault.Timeout, "Nothing arrived in %s, but the remote is out of reach.", timeout).WithHint("Run `collab doctor`.")
		case left <= 0:
			return result, fault.New(fault.Timeout, "Nothing needed you in %s.", timeout).WithHint("Wait again, or see routine news with `collab sync`.")
		}
		if _, err := ops.Do(ctx, c.Cached(), ops.Await, ops.AwaitRequest{Tip: result.Tip, Timeout: min(left, found.NextExpiry)}); err != nil {
			return result, err
		}
	}
}

type needsResult struct {
	ItemsResult
	NextExpiry time.Duration `json:"next_expiry"`
}

// needs returns what is worth ending a wait for.
var needs = ops.LocalRead(spec.Op{Name: "needs"}, func(r *ops.Reading, request ListRequest) (needsResult, error) {
	offered, idle := offer(r, false), len(r.Held()) == 0
	result := unseenItems(r, "collab wait", request.limit(), offered, func(item Item) bool {
		return item.Wakes && !idle || item.inMyName // The offer speaks to an idle agent, of what it can take.
	})
	return needsResult{result, r.NextExpiry()}, nil
}, nil).ForMembers()

// Peek is Sync that leaves the items unseen.
var Peek = ops.LocalRead(spec.Op{
	Name: "wait --peek", Summary: "do not park, and mark nothing as seen",
}, func(r *ops.Reading, request WaitRequest) (ItemsResult, error) {
	return unseen(r, request.ListRequest)
}, sayUnseen).ForMembers()

// MarkSeen keeps the items of some ids out of later syncs. Call it through Client.Cached: it needs no network.
var MarkSeen = ops.LocalRead(spec.Op{Name: "mark seen"}, markSeen, nil).ForMembers()

func markShown(ctx context.Context, c *ops.Client, shown ItemsResult) (err error) {
	if len(shown.Items) > 0 {
		_, err = ops.Do(ctx, c.Cached(), MarkSeen, shown.IDs())
	}
	return err
}

func markSeen(r *ops.Reading, shown []string) (ops.None, error) {
	if slices.ContainsFunc(shown, isOffer) {
		offer(r, true)
	}
	_, err := r.MoveCursor(func(cursor *local.Cursor) {
		var numbers []int
		for _, id := range shown {
			if n := inbox.Number(id); n > 0 {
				numbers = append(numbers, n)
			} else {
				cursor.NewsSeen = append(cursor.NewsSeen, id)
			}
		}
		cursor.Index.Seen = cursor.Index.Seen.With(numbers...)
		all := news(r, *cursor)
		cursor.NewsSeen = ItemsResult{Items: list.Keep(all, func(item Item) bool { return item.Seen })}.IDs()
		if len(cursor.NewsSeen) == len(all) {
			cursor.NewsTip, cursor.NewsSeen = r.Snapshot.Tip().String(), nil
		}
	})
	return ops.None{}, err
}
