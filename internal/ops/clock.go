package ops

import (
	"maps"
	"path/filepath"
	"sync"
	"time"

	"collab/claims"
	"collab/gitstate"
	"collab/internal/domain/presence"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/text"
)

// sightings remembers at what uptime this machine first saw each renewal whose time it cannot
// compare with its own. They are kept on disk, so that one-shot commands add up to an observer.
type sightings struct {
	mu    sync.Mutex
	first map[string]time.Duration
}

// now is the host's time if it is known, and otherwise this machine's.
func (l *link) now() lease.Now {
	moment := l.service.Clock()
	now := lease.Now{Time: moment.Wall, Clock: lease.OwnClock}
	if host, known := l.engine.HostTime(); known {
		now.Time, now.Clock = host, lease.HostClock
	}
	l.seen.mu.Lock()
	first := l.seen.first
	l.seen.mu.Unlock()
	now.Stood = func(renewal lease.Lease) time.Duration {
		if since, seen := first[renewal.Key()]; seen {
			return moment.Uptime - since
		}
		return 0
	}
	return now
}

// sight notes the renewals in a state, and forgets those that are gone.
func (l *link) sight(v *gitstate.View) {
	now, uptime := l.now(), l.service.Clock().Uptime
	current := map[string]time.Duration{}
	note := func(renewal lease.Lease) {
		if !renewal.Comparable(now) || renewal.RenewedAt.After(now.Time.Add(time.Minute)) {
			current[renewal.Key()] = uptime
		}
	}
	for _, held := range leasesIn(v) {
		note(held.Lease)
	}
	for _, agent := range presence.Read(v).Agents {
		note(agent.Lease)
	}
	l.seen.mu.Lock()
	defer l.seen.mu.Unlock()
	if v.Err() != nil || maps.EqualFunc(current, l.seen.first, func(now, first time.Duration) bool { return first <= now }) {
		return
	}
	// If this cannot be stored, leases only take longer to count as expired.
	_ = disk.Update(filepath.Join(l.dir, "sightings.json"), func(stored *map[string]time.Duration) error {
		for key, first := range *stored {
			if _, stands := current[key]; stands && first <= uptime {
				current[key] = first
			}
		}
		*stored = current
		return nil
	})
	l.seen.first = current
}

// heldLease is anything that an agent holds for as long as it keeps renewing.
type heldLease struct {
	lease.Lease
	Holder claims.Actor
	Renew  func(*gitstate.Tx, lease.Now)
}

func leasesIn(v *gitstate.View) []heldLease {
	leases := reservationLeases(v)
	for _, claim := range claims.All(v) {
		leases = append(leases, heldLease{
			Lease: claim.Lease, Holder: claims.Actor{Agent: claim.Holder, Clone: claim.Clone},
			Renew: func(tx *gitstate.Tx, now lease.Now) { claims.Renew(tx, now, claim) },
		})
	}
	return leases
}

// parseDuration reads an option such as 90s or 1h30m. An empty one is zero.
func parseDuration(option, value string) (time.Duration, error) {
	if value == "" {
		return 0, nil
	}
	length, err := time.ParseDuration(value)
	if err != nil || length < 0 {
		return 0, fault.New(fault.Invalid, "%s cannot be %q.", option, text.Line(value, 40)).WithHint("Give a length with its unit, like 90s, 10m or 1h30m.")
	}
	return length, nil
}
