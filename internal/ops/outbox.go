package ops

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
)

const maxQueued = 10_000

// outboxItem is a validated write that waits on disk for the remote.
type outboxItem struct {
	// ID and Base are fixed before the first push, so that any process can tell whether it was applied.
	ID    string          `json:"id"`
	Base  string          `json:"base"`
	Op    string          `json:"op"`
	Input json.RawMessage `json:"input"`
	// Session is the only place that it may go.
	Session string    `json:"session"`
	Me      Identity  `json:"me"`
	At      time.Time `json:"at"`
	// Lazy items wait a little for another write to ride on.
	Lazy bool `json:"lazy,omitempty"`
	// Refusal says why it was set aside, and Reported that someone has been told.
	Refusal  string `json:"refusal,omitempty"`
	Reported bool   `json:"reported,omitempty"`

	file string
}

// ref is the provisional id of whatever the item will create.
func (i outboxItem) ref() string { return "Q-" + i.ID[:min(len(i.ID), 8)] }

// outbox is a folder with a file for each item, named in order, and one for those set aside.
type outbox struct{ dir string }

func (s *Service) outbox() outbox { return outbox{filepath.Join(s.Dir, "outbox")} }

func (o outbox) asideDir() string { return filepath.Join(o.dir, "aside") }

func (o outbox) waiting() []outboxItem { return readItems(o.dir) }

func (o outbox) aside() []outboxItem { return readItems(o.asideDir()) }

func readItems(dir string) (items []outboxItem) {
	entries, _ := os.ReadDir(dir) // No folder means no items.
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".item" {
			continue
		}
		file := filepath.Join(dir, entry.Name())
		item, err := disk.ReadJSON[outboxItem](file)
		if os.IsNotExist(err) {
			continue
		}
		// An unreadable item belongs to no session, and so is set aside rather than lost.
		item.file = file
		items = append(items, item)
	}
	return items
}

// add stores an item after all others, unless it is already there.
func (o outbox) add(item outboxItem) error {
	return disk.Locked(filepath.Join(o.dir, "lock"), func() error {
		entries, _ := os.ReadDir(o.dir)
		last := 0
		for _, entry := range entries {
			place, id, _ := strings.Cut(strings.TrimSuffix(entry.Name(), ".item"), "-")
			if n, err := strconv.Atoi(place); err == nil && id == item.ID {
				return nil
			} else if err == nil {
				last = max(last, n)
			}
		}
		if len(entries) > maxQueued {
			return fault.New(fault.TooLarge, "The outbox already holds %d items.", maxQueued).WithHint("Run `collab doctor` to see why they are not going out.")
		}
		return disk.WriteJSON(filepath.Join(o.dir, fmt.Sprintf("%09d-%s.item", last+1, item.ID)), item)
	})
}

// setAside keeps an item where it blocks nothing.
func (o outbox) setAside(item outboxItem, refusal string, reported bool) error {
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
	return disk.Remove(item.file)
}

func (o outbox) setAllAside(why string) error {
	for _, item := range o.waiting() {
		if err := o.setAside(item, why, false); err != nil {
			return err
		}
	}
	return nil
}

// unreported tells of each item that was set aside, once.
func (o outbox) unreported() (alerts []string) {
	for _, item := range slices.DeleteFunc(o.aside(), func(item outboxItem) bool { return item.Reported || item.Op == "" }) {
		alerts = append(alerts, fmt.Sprintf("A queued `%s` (%s) was set aside: %s See `collab outbox`.", item.Op, item.ref(), item.Refusal))
		item.Reported = true
		_ = disk.WriteJSON(item.file, item) // If this fails, it is told again.
	}
	return alerts
}

// attempts is how delivery has been going.
type attempts struct {
	Failures  int       `json:"failures"`
	LastError string    `json:"last_error"`
	NextTry   time.Time `json:"next_try"`
}

func (o outbox) attemptsPath() string { return filepath.Join(o.dir, "attempts.json") }

func (o outbox) attempts() attempts {
	past, _ := disk.ReadJSON[attempts](o.attemptsPath()) // No file means no failures.
	return past
}

func (o outbox) noteAttempt(now time.Time, failure error) {
	if failure == nil {
		_ = disk.Remove(o.attemptsPath()) // A stale note only shows while something is queued.
		return
	}
	failures := o.attempts().Failures + 1
	wait := min(time.Second<<min(failures, 10), 30*time.Second)
	_ = disk.CacheJSON(o.attemptsPath(), attempts{failures, failure.Error(), now.Add(wait).UTC().Truncate(time.Second)})
}
