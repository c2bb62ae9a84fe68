package ops

import (
	"maps"
	"path/filepath"
	"sync"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/lease"
	"collab/internal/state/team"
)

// firstSeen remembers at what uptime this machine first saw each renewal whose time it cannot
// compare with its own. They are kept on disk, so that one-shot commands add up to an observer.
type firstSeen struct {
	mu sync.Mutex
	at map[string]time.Duration
}

// Now is the host's time if it is known, and otherwise this machine's.
func (l *Link) Now() lease.Now {
	moment := l.Service.Clock()
	now := lease.Now{Time: moment.Wall, Clock: lease.OwnClock}
	if host, known := l.Engine.HostTime(); known {
		now.Time, now.Clock = host, lease.HostClock
	}
	l.seen.mu.Lock()
	first := l.seen.at
	l.seen.mu.Unlock()
	now.Stood = func(renewal lease.Lease) time.Duration {
		if since, seen := first[renewal.Key()]; seen {
			return moment.Uptime - since
		}
		return 0
	}
	return now
}

// noteRenewals notes the renewals in a state, and forgets those that are gone.
func (l *Link) noteRenewals(v *tree.View) {
	now, uptime := l.Now(), l.Service.Clock().Uptime
	current := map[string]time.Duration{}
	for _, renewal := range team.Renewals(v) {
		if !renewal.Comparable(now) || renewal.RenewedAt.After(now.Time.Add(time.Minute)) {
			current[renewal.Key()] = uptime
		}
	}
	l.seen.mu.Lock()
	defer l.seen.mu.Unlock()
	if v.Err() != nil || maps.EqualFunc(current, l.seen.at, func(now, first time.Duration) bool { return first <= now }) {
		return
	}
	// If this cannot be stored, leases only take longer to count as expired.
	_ = disk.Update(filepath.Join(l.Dir, "sightings.json"), func(stored *map[string]time.Duration) {
		for key, first := range *stored {
			if _, stands := current[key]; stands && first <= uptime {
				current[key] = first
			}
		}
		*stored = current
	})
	l.seen.at = current
}
