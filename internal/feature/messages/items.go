package messages

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"collab/internal/domain/inbox"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/state/team"
	"collab/internal/state/view"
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
	// inMyName is news of what the caller's worker has said.
	inMyName bool
}

func newItem(r *team.Reader, entry inbox.Entry) Item {
	return Item{
		ID: entry.ID, Kind: string(entry.Kind), From: entry.From, Text: string(entry.Text), At: entry.At, To: entry.Recipients(),
		Room: entry.Room, Subject: entry.Subject, ReplyTo: entry.ReplyTo, Thread: entry.Thread, Via: entry.Via, ByModel: entry.ByModel,
		Pending: entry.Kind == inbox.Question && inbox.Pending(r.View, entry.Number), Seen: entry.Seen, Urgent: entry.Rank.Urgent(), Wakes: true, rank: entry.Rank,
	}
}

func (item *Item) isNews() bool { return item.Kind == newsKind || item.Kind == team.UnblockedEvent }

func (item *Item) headline() string {
	headline := item.ID + " " + strings.ReplaceAll(item.Kind, "_", " ") + " from " + item.From
	headline += text.Optional(" (via %s)", item.Via)
	headline += text.Optional(" in #%s", item.Room)
	headline += text.Optional(", to %s", item.ReplyTo)
	return text.Line(headline, 2*words.TitleWidth)
}

// Line is the whole item on one line.
func (item *Item) Line() string {
	said := text.Line(item.Text+" "+item.LeftOut, 4*text.MaxText)
	if item.isNews() {
		return said
	}
	return item.headline() + ": " + said
}

// ItemsResult is items, most important first.
type ItemsResult struct {
	Items []Item `json:"items"`
	// Skipped counts those before them that the request passed over.
	Skipped int `json:"skipped,omitempty"`
	// More counts those that the limit or their size left out, and LeftOut says how to get them.
	More    int    `json:"more"`
	LeftOut string `json:"left_out,omitempty"`
	view.Age
	// Wakes says that something unseen, listed or not, needs this agent.
	Wakes bool `json:"wakes"`
	Ended bool `json:"ended,omitempty"`
	// Tip is the commit that was read.
	Tip string `json:"tip"`
}

// Items returns the first of the caller's open messages.
func Items(r *ops.Reading, limit int) ItemsResult {
	entries, total := r.Cursor().Index.List(r.View, false, limit)
	return firstItems(r, newItems(r, entries), total, limit)
}

// unseenItems is a command's output: the unseen messages, some further items, and the unseen news that is wanted.
func unseenItems(r *ops.Reading, command string, limit int, further []Item, wanted func(Item) bool) ItemsResult {
	cursor := r.Cursor()
	entries, total := cursor.Index.List(r.View, true, limit)
	further = append(further, list.Keep(news(r, cursor), func(item Item) bool { return !item.Seen && wanted(item) })...)
	items := append(newItems(r, entries), further...)
	slices.SortStableFunc(items, func(a, b Item) int { return int(a.rank - b.rank) })
	result := firstItems(r, items, total+len(further), limit)
	result.Wakes = slices.ContainsFunc(items, func(item Item) bool { return item.Wakes })
	result.fit()
	if result.More > 0 {
		result.LeftOut = fmt.Sprintf("%d more: run `%s` again.", result.More, command)
	}
	return result
}

func newItems(r *ops.Reading, entries []inbox.Entry) []Item {
	return list.Map(entries, func(entry inbox.Entry) Item { return newItem(r.Reader, entry) })
}

func firstItems(r *ops.Reading, items []Item, total, limit int) ItemsResult {
	items = list.First(items, limit)
	return ItemsResult{Items: items, More: total - len(items), Age: r.Age, Ended: r.Session.Ended(), Tip: r.Snapshot.Tip().String()}
}

// IDs lists the items' ids, for MarkSeen or Ack.
func (r ItemsResult) IDs() []string {
	return list.Map(r.Items, func(item Item) string { return item.ID })
}

// Respell has a surface spell the operations that collab's own words mention. Messages, news and
// the note of someone who is blocked are teammates' words, and stay as they are.
func (r *ItemsResult) Respell(respell func(string) string) {
	r.LeftOut = respell(r.LeftOut)
	for i := range r.Items {
		item := &r.Items[i]
		item.LeftOut = respell(item.LeftOut)
		if kind := inbox.Kind(item.Kind); !kind.Spoken() && kind != inbox.Blocked && !item.isNews() || isOffer(item.ID) {
			item.Text = respell(item.Text)
		}
	}
}

// fit keeps the first items that fit in one output. An item that is too long even alone is cut,
// and says where the rest is; any other is given whole or not at all.
func (r *ItemsResult) fit() {
	const forNotes = 1 << 10
	room, kept := text.MaxOutput-forNotes, 0
	for ; kept < len(r.Items); kept++ {
		item := &r.Items[kept]
		room -= item.sizeWithoutText()
		start, size := text.Fit(item.Text, room)
		if (start != item.Text || room < 0) && kept > 0 {
			break
		}
		room -= size
		if start != item.Text {
			item.cut(start)
		}
	}
	r.Items, r.More = r.Items[:kept], r.More+len(r.Items)-kept
}

func (item *Item) sizeWithoutText() int {
	rest := *item
	rest.Text = ""
	encoded, _ := json.Marshal(rest) // It holds nothing that JSON cannot.
	return len(encoded) + len(",")
}

func (item *Item) cut(start string) {
	whole := "collab thread " + item.ID
	if item.isNews() {
		whole = "collab log"
	}
	item.LeftOut = fmt.Sprintf("%d more bytes: `%s` has all of it.", len(item.Text)-len(start), whole)
	item.Text = start
}

func sayItems(p *words.Printer, result ItemsResult) {
	for i, item := range result.Items {
		at := item.At.Local().Format("15:04")
		if item.isNews() {
			if i == 0 || !result.Items[i-1].isNews() {
				p.Heading("News")
			}
			p.Line("  %s  %s", at, text.Line(item.Text, text.MaxText))
		} else {
			p.Heading("%s, %s", item.headline(), at)
			p.Quote(item.Text)
		}
		if item.Pending {
			p.Advise("  Answer with: collab answer %s TEXT", item.ID)
		}
		p.Optional("  … %s", item.LeftOut)
	}
	if result.More > 0 {
		p.Heading("%s", result.LeftOut)
	}
}
