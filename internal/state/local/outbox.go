package local

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"collab/internal/leaf/backoff"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/state/team"
)

const maxQueued = 10_000

// Item is a validated write that waits on disk for the remote.
type Item struct {
	// ID and Base are fixed before the first push, so that any process can tell whether it was applied.
	ID    string          `json:"id"`
	Base  string          `json:"base"`
	Op    string          `json:"op"`
	Input json.RawMessage `json:"input"`
	// Session is the only place that it may go.
	Session string        `json:"session"`
	Me      team.Identity `json:"me"`
	At      time.Time     `json:"at"`
	// Lazy items wait a little, to share another write's push.
	Lazy bool `json:"lazy,omitempty"`
	// Refusal says why it was set aside, and Reported that someone has been told.
	Refusal  string `json:"refusal,omitempty"`
	Reported bool   `json:"reported,omitempty"`

	file string
}

// Ref is the provisional id of whatever the item will create.
func (i Item) Ref() string { return "Q-" + i.ID[:min(len(i.ID), 8)] }

// Save stores a change to an item that was read.
func (i Item) Save() error { return disk.WriteJSON(i.file, i) }

// Remove deletes an item that was read.
func (i Item) Remove() error { return disk.Remove(i.file) }

// Outbox is a folder with a file for each item, named in order, and one for those set aside.
type Outbox struct{ dir string }

// Outbox is the clone's.
func (c Clone) Outbox() Outbox { return Outbox{c.Path("outbox")} }

func (o Outbox) asideDir() string { return filepath.Join(o.dir, "aside") }

// Waiting lists what is to be delivered, in order.
func (o Outbox) Waiting() []Item { return readItems(o.dir) }

// Aside lists what was refused.
func (o Outbox) Aside() []Item { return readItems(o.asideDir()) }

func readItems(dir string) (items []Item) {
	for _, file := range disk.Paths(dir) {
		if filepath.Ext(file) != ".item" {
			continue
		}
		item, err := disk.ReadJSON[Item](file)
		if os.IsNotExist(err) {
			continue
		}
		// An unreadable item belongs to no session, and so is set aside rather than lost.
		item.file = file
		// The first release stored some names with dots.
		item.Op = strings.ReplaceAll(item.Op, ".", " ")
		items = append(items, item)
	}
	return items
}

// Add stores an item after all others, unless it is already there.
func (o Outbox) Add(item Item) error {
	return disk.Locked(filepath.Join(o.dir, "lock"), func() error {
		entries, _ := os.ReadDir(o.dir)
		last := 0
		for _, entry := range entries {
			place, id, _ := strings.Cut(strings.TrimSuffix(entry.Name(), ".item"), "-")
			if id == item.ID {
				return nil
			}
			n, _ := strconv.Atoi(place) // Other files have no number.
			last = max(last, n)
		}
		if len(entries) > maxQueued {
			return fault.New(fault.TooLarge, "The outbox already holds %d items.", maxQueued).WithHint("Run `collab doctor` to see why they are not going out.")
		}
		return disk.WriteJSON(filepath.Join(o.dir, fmt.Sprintf("%09d-%s.item", last+1, item.ID)), item)
	})
}

// SetAside keeps an item where it blocks nothing.
func (o Outbox) SetAside(item Item, refusal string, reported bool) error {
	kept := filepath.Join(o.asideDir(), filepath.Base(item.file))
	if item.Op == "" {
		if err := disk.Mkdir(o.asideDir()); err != nil {
			return err
		}
		return disk.Failure(os.Rename(item.file, kept))
	}
	item.Refusal, item.Reported = refusal, reported
	if err := disk.WriteJSON(kept, item); err != nil {
		return err
	}
	return item.Remove()
}

// SetAllAside empties the queue, and loses nothing.
func (o Outbox) SetAllAside(why string) error {
	for _, item := range o.Waiting() {
		if err := o.SetAside(item, why, false); err != nil {
			return err
		}
	}
	return nil
}

// Unreported tells of each item that was set aside, once.
func (o Outbox) Unreported() (alerts []string) {
	for _, item := range o.Aside() {
		if !item.Reported && item.Op != "" {
			alerts = append(alerts, fmt.Sprintf("A queued `%s` (%s) was set aside: %s See `collab outbox`.", item.Op, item.Ref(), item.Refusal))
			item.Reported = true
			_ = item.Save() // If this fails, it is told again.
		}
	}
	return alerts
}

// Attempts is how delivery has been going.
type Attempts struct {
	Failures  int       `json:"failures"`
	LastError string    `json:"last_error"`
	NextTry   time.Time `json:"next_try"`
}

func (o Outbox) attemptsPath() string { return filepath.Join(o.dir, "attempts.json") }

// Attempts counts the failures since the last delivery.
func (o Outbox) Attempts() Attempts { return disk.Load[Attempts](o.attemptsPath()) }

// NoteAttempt records a delivery, or its failure and when to try again.
func (o Outbox) NoteAttempt(now time.Time, failure error) {
	if failure == nil {
		_ = disk.Remove(o.attemptsPath()) // A stale note only shows while something is queued.
		return
	}
	failures := o.Attempts().Failures + 1
	wait := backoff.Doubling{First: 2 * time.Second, Longest: 30 * time.Second}.After(failures)
	_ = disk.CacheJSON(o.attemptsPath(), Attempts{failures, failure.Error(), now.Add(wait).UTC().Truncate(time.Second)})
}
