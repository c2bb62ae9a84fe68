package ops

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"collab/claims"
	"collab/gitstate"
	"collab/internal/domain/inbox"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
)

const (
	cursorsDir     = "cursors"
	unblockedEvent = "unblocked"
	defaultItems   = 50
	mostItems      = 500
	// Older news than this is left to `collab log`.
	mostNews, mostNewsCommits = 200, 2000
)

// Item is something for an agent to read: a message, a notice, or news from the history.
type Item struct {
	ID   string    `json:"id"`
	Kind string    `json:"kind"`
	From string    `json:"from"`
	Text string    `json:"text"`
	At   time.Time `json:"at"`
	To   []string  `json:"to,omitempty"`
	Room string    `json:"room,omitempty"`
	// Subject is the task or flag that it is about.
	Subject string `json:"subject,omitempty"`
	ReplyTo string `json:"reply_to,omitempty"`
	Thread  string `json:"thread,omitempty"`
	// Via is "worker" or "persona" if one of those wrote it.
	Via     string `json:"via,omitempty"`
	ByModel bool   `json:"by_model,omitempty"`
	// Pending is a question that has no answer yet.
	Pending bool `json:"pending,omitempty"`
	Seen    bool `json:"seen"`
	// Urgent is worth interrupting for, and Wakes worth ending a wait for.
	Urgent bool `json:"urgent"`
	Wakes  bool `json:"wakes"`

	// LeftOut says how much of a long text is missing, and where to read it.
	LeftOut string `json:"left_out,omitempty"`

	rank inbox.Rank
}

// Item describes a message to its reader.
func (s *State) Item(entry inbox.Entry) Item {
	return Item{
		ID: entry.ID, Kind: string(entry.Kind), From: entry.From, Text: string(entry.Text), At: entry.At, To: slices.Concat(entry.To, entry.Agents),
		Room: entry.Room, Subject: entry.Subject, ReplyTo: entry.ReplyTo, Thread: entry.Thread, Via: entry.Via, ByModel: entry.ByModel,
		Pending: entry.Kind == inbox.Question && inbox.Pending(s.View, entry.Number), Seen: entry.Seen, Urgent: entry.Rank.Urgent(), Wakes: true, rank: entry.Rank,
	}
}

// Cursor is what one agent has seen. It stays on this machine.
type Cursor struct {
	Index inbox.Index `json:"index"`
	// NewsTip is the commit up to which all news was seen, and NewsSeen what was seen after it.
	NewsTip  string   `json:"news_tip"`
	NewsSeen []string `json:"news_seen"`
}

// Cursor brings the calling agent's cursor up to date, and returns it. It is for reads only.
func (s *State) Cursor() Cursor {
	cursor, _ := s.moveCursor(func(*Cursor) {}) // If it cannot be stored, the work is only done again.
	return cursor
}

func (s *State) moveCursor(move func(*Cursor)) (result Cursor, err error) {
	c := s.call
	advance := func(cursor *Cursor) error {
		// Another call may have moved the cursor along a newer state than this one.
		if latest, _ := c.link.engine.Cached(); cursor.Index.Scanned <= inbox.Last(s.View) || latest.Tip() == s.Snapshot.Tip() {
			cursor.Index.CatchUp(s.View, s.Reader())
		}
		cursor.NewsTip = cmp.Or(cursor.NewsTip, c.seat.FirstTip, s.Snapshot.Tip().String())
		move(cursor)
		result = *cursor
		return s.View.Err()
	}
	name := fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(c.seat.Key)))
	if err = disk.Update(filepath.Join(c.Service.Dir, cursorsDir, name), advance); err != nil && result.NewsTip == "" {
		_ = advance(&Cursor{})
	}
	return result, err
}

// isNews reports whether an id is that of an event in this clone's history.
func (s *State) isNews(id string) (found bool) {
	hash, _, dotted := strings.Cut(id, ".")
	if !dotted || s.Delivery != nil {
		return dotted // What is being delivered was checked when it was queued.
	}
	engine := s.call.link.engine
	if latest, _ := engine.Cached(); latest != nil {
		engine.History(latest, func(commit *gitstate.Commit) bool {
			found = strings.HasPrefix(commit.Hash.String(), hash) && slices.ContainsFunc(updatesIn(commit), func(update Update) bool { return update.ID == id })
			return !found
		})
	}
	return found
}

// news returns what others did since the cursor, oldest first, whether seen or not.
func (s *State) news(cursor Cursor) (items []Item) {
	commits, routine := 0, 0
	idle := len(claims.HeldBy(s.View, s.Me.Actor)) == 0
	s.History(func(commit *gitstate.Commit) bool {
		if commits++; commit.Hash.String() == cursor.NewsTip || commits > mostNewsCommits {
			return false
		}
		for _, update := range updatesIn(commit) {
			update, inMyName := s.withWorkerWords(update)
			if update.By == s.Me.Agent && !inMyName || update.Kind == messageEvent {
				continue
			}
			item := Item{ID: update.ID, Kind: "news", From: update.By, Text: update.By + " " + update.Text, At: update.At, Subject: update.Subject, rank: inbox.RankNews}
			if task := s.stillUnblocked(update); task != nil {
				item.Kind, item.rank, item.Wakes = unblockedEvent, inbox.RankUnblocked, idle || slices.Contains(task.Contributors, s.Me.Handle)
			} else if routine++; routine > mostNews && !inMyName {
				continue
			}
			item.Seen = slices.Contains(cursor.NewsSeen, item.ID)
			items = append(items, item)
		}
		return true
	})
	slices.Reverse(items)
	return items
}

func (s *State) stillUnblocked(update Update) *claims.Task {
	if update.Kind != unblockedEvent {
		return nil
	}
	board := s.Board()
	if task := board.Find(update.Subject); task != nil && board.State(task) == claims.Ready {
		return task
	}
	return nil
}

// ListRequest bounds a list.
type ListRequest struct {
	Limit int `json:"limit,omitempty" jsonschema:"at most this many items; 50 by default"`
}

// Validate checks the limit.
func (r *ListRequest) Validate() error {
	if r.Limit < 0 {
		return fault.New(fault.Invalid, "The limit cannot be negative.").WithHint("Give a number such as 50.")
	}
	return nil
}

// ItemsResult is items, most important first.
type ItemsResult struct {
	Items []Item `json:"items"`
	// More counts those that the limit or their size left out, and LeftOut says how to get them.
	More    int    `json:"more"`
	LeftOut string `json:"left_out,omitempty"`
	Stale   bool   `json:"stale"`
	// StaleReason is set with Stale.
	StaleReason gitstate.Staleness `json:"stale_reason,omitempty"`
	// Wakes says that something unseen, listed or not, needs this agent.
	Wakes bool `json:"wakes"`
	Ended bool `json:"ended,omitempty"`
	// Tip is the commit that was read.
	Tip string `json:"tip"`
}

// IDs lists the items' ids, for MarkSeen or Ack.
func (r ItemsResult) IDs() []string {
	ids := make([]string, len(r.Items))
	for i, item := range r.Items {
		ids[i] = item.ID
	}
	return ids
}

// Items returns the caller's open messages, or with unseen what they have not seen, news included.
func (s *State) Items(unseen bool, limit int) ItemsResult {
	cursor := s.Cursor()
	entries, total := cursor.Index.List(s.View, unseen, limit)
	result := ItemsResult{Items: make([]Item, len(entries)), Stale: s.Stale, StaleReason: s.StaleReason, Ended: s.Session.Ended(), Tip: s.Snapshot.Tip().String()}
	for i, entry := range entries {
		result.Items[i] = s.Item(entry)
	}
	if unseen {
		news := slices.DeleteFunc(s.news(cursor), func(item Item) bool { return item.Seen })
		result.Items, total = append(result.Items, news...), total+len(news)
		slices.SortStableFunc(result.Items, func(a, b Item) int { return int(a.rank - b.rank) })
		result.Wakes = slices.ContainsFunc(result.Items, func(item Item) bool { return item.Wakes })
	}
	result.Items = result.Items[:min(len(result.Items), limit)]
	result.More = total - len(result.Items)
	return result
}

// InboxRequest is a part of the inbox.
type InboxRequest struct {
	Limit int `json:"limit,omitempty" jsonschema:"at most this many items; 50 by default"`
	Skip  int `json:"skip,omitempty"  jsonschema:"start after this many messages"`
}

// Validate checks the numbers.
func (r *InboxRequest) Validate() error {
	if r.Skip < 0 {
		return fault.New(fault.Invalid, "The number to skip cannot be negative.").WithHint("Give a number such as 50.")
	}
	return (&ListRequest{Limit: r.Limit}).Validate()
}

// Inbox lists the caller's messages, seen or not, until they are acknowledged.
var Inbox = memberRead("inbox", func(s *State, request InboxRequest) (ItemsResult, error) {
	result := s.Items(false, min(request.Skip, math.MaxInt/2)+listLimit(request.Limit))
	result.Items = result.Items[min(request.Skip, len(result.Items)):]
	result = result.fitted()
	return result.leavingOut(fmt.Sprintf("run `collab inbox --skip %d`, or acknowledge these.", request.Skip+len(result.Items))), nil
})

// listLimit spares reading messages that could not fit in one output.
func listLimit(asked int) int { return min(cmp.Or(asked, defaultItems), mostItems) }

// InboxIDs names every message in the caller's inbox.
var InboxIDs = memberRead("inbox ids", func(s *State, _ None) (AckRequest, error) {
	return AckRequest{IDs: s.Items(false, math.MaxInt).IDs()}, nil
})

// Sync returns what the caller has not seen. It marks nothing: once the items have been written
// out in full, pass their ids to MarkSeen.
var Sync = memberRead("sync", func(s *State, request ListRequest) (ItemsResult, error) {
	return s.Items(true, listLimit(request.Limit)).fitted().leavingOut("run `collab sync` again."), nil
})

// SeenRequest names items that have been shown.
type SeenRequest struct {
	IDs []string `json:"ids"`
}

// MarkSeen keeps items out of later syncs. Call it through Client.Cached: it needs no network.
var MarkSeen = memberRead("seen", func(s *State, request SeenRequest) (None, error) { return None{}, s.MarkSeen(request.IDs) })

// MarkSeen keeps items out of later syncs. It is for reads only.
func (s *State) MarkSeen(ids []string) error {
	_, err := s.moveCursor(func(cursor *Cursor) {
		var numbers []int
		for _, id := range ids {
			if n, numbered := inbox.Number(id); numbered {
				numbers = append(numbers, n)
			} else {
				cursor.NewsSeen = append(cursor.NewsSeen, id)
			}
		}
		cursor.Index.Seen = cursor.Index.Seen.With(numbers...)
		news := s.news(*cursor)
		seen := slices.DeleteFunc(slices.Clone(news), func(item Item) bool { return !item.Seen })
		if cursor.NewsSeen = (ItemsResult{Items: seen}).IDs(); len(seen) == len(news) {
			cursor.NewsTip, cursor.NewsSeen = s.Snapshot.Tip().String(), nil
		}
	})
	return err
}

// The default wait ends before an agent's shell gives up on it.
const defaultWait, longestWait = 100 * time.Second, 15 * time.Minute

// WaitRequest says how long to wait.
type WaitRequest struct {
	Timeout string `json:"timeout,omitempty" jsonschema:"like 90s; 100s by default, at most 15m"`
	Limit   int    `json:"limit,omitempty"   jsonschema:"at most this many items; 50 by default"`
}

// Validate checks the timeout.
func (r *WaitRequest) Validate() error {
	timeout, err := parseDuration("--timeout", r.Timeout)
	if timeout > longestWait {
		return fault.New(fault.Invalid, "A wait lasts at most 15m.").WithHint("Wait again when it ends, or use `collab wait --follow`.")
	}
	return err
}

// Wait parks until something needs the caller, and then returns as Sync does.
var Wait = flow("wait", func(ctx context.Context, c *Client, request WaitRequest) (ItemsResult, error) {
	timeout, _ := parseDuration("", cmp.Or(request.Timeout, defaultWait.String())) // Validated with the request.
	deadline := time.Now().Add(timeout)
	for reader := c; ; reader = c.Cached() {
		result, err := Do(ctx, reader, Sync, ListRequest{Limit: request.Limit})
		switch left := time.Until(deadline); {
		case err != nil, result.Wakes:
			return result, err
		case result.Ended:
			return result, fault.New(fault.Ended, "This session has ended.").WithHint("`collab start` opens it again.")
		case left <= 0 && result.Stale:
			return result, fault.New(fault.Timeout, "Nothing arrived in %s, but the remote is out of reach.", timeout).WithHint("Run `collab doctor`.")
		case left <= 0:
			return result, fault.New(fault.Timeout, "Nothing needed you in %s.", timeout).WithHint("Wait again, or see routine news with `collab sync`.")
		default:
			if _, err := Do(ctx, c.Cached(), Await, AwaitRequest{Tip: result.Tip, Timeout: left}); err != nil {
				return result, err
			}
		}
	}
}).reading()
