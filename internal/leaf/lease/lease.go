// Package lease judges whether a renewal still stands, without trusting any machine's wall
// clock. Safety never rests on it: that is the job of the compare-and-swap and the generation.
package lease

import (
	"fmt"
	"strings"
	"time"

	"collab/internal/leaf/text"
)

// Default is how long a lease lasts unless the team sets another length.
const Default = 10 * time.Minute

// Source says whose clock stamped a renewal.
type Source string

// The clocks that can stamp a renewal.
const (
	HostClock Source = "host"
	OwnClock  Source = "own"
)

// hostResolution covers the whole seconds of the Date header, on both sides of a comparison.
const hostResolution = time.Second

// Lease is a renewal as records store it.
type Lease struct {
	RenewedAt time.Time     `yaml:"renewed_at"`
	TTL       time.Duration `yaml:"ttl"`
	Clock     Source        `yaml:"clock"`
}

// Now is the time as one machine knows it.
type Now struct {
	// Time is the host's time if Clock says so, and otherwise this machine's.
	Time  time.Time
	Clock Source
	// Stood says how long this machine has itself seen a renewal stand. It may be nil.
	Stood func(Lease) time.Duration
}

// Standing is the verdict on a lease.
type Standing string

// The verdicts.
const (
	Live            Standing = "live"
	PossiblyExpired Standing = "possibly_expired"
	Expired         Standing = "expired"
)

// Stamp starts or renews a lease.
func (n Now) Stamp(ttl time.Duration) Lease {
	return Lease{RenewedAt: n.Time.UTC().Truncate(time.Millisecond), TTL: ttl, Clock: n.Clock}
}

// Second is the time as records show it.
func (n Now) Second() time.Time { return n.Time.UTC().Truncate(time.Second) }

// Length is the lease's length, which a hand-written record may leave out.
func (l Lease) Length() time.Duration {
	if l.TTL <= 0 {
		return Default
	}
	return l.TTL
}

// ExpiresAt is the end of the lease, by the clock that stamped it.
func (l Lease) ExpiresAt() time.Time { return l.RenewedAt.Add(l.Length()).UTC().Truncate(time.Second) }

// Key identifies one renewal.
func (l Lease) Key() string { return fmt.Sprint(l.RenewedAt.UnixMilli()) }

// Comparable reports whether the lease's times and now come from the same clock.
func (l Lease) Comparable(now Now) bool { return l.Clock == HostClock && now.Clock == HostClock }

// Standing compares times only if both come from the host. Otherwise a lease has expired once
// this machine has seen the same renewal stand for the whole of it.
func (l Lease) Standing(now Now) Standing {
	age := now.Time.Sub(l.RenewedAt)
	switch {
	case l.Comparable(now) && age > l.Length()+hostResolution:
		return Expired
	case now.Stood != nil && now.Stood(l) > l.Length():
		return Expired
	case !l.Comparable(now) && age > l.Length():
		return PossiblyExpired
	default:
		return Live
	}
}

// LeftToWatch is how much longer this machine must see the renewal stand before it has expired,
// whatever the clocks say. It is rounded up, so that it is enough as text.Span shows it.
func (l Lease) LeftToWatch(now Now) time.Duration {
	left, unit := l.Length(), time.Second
	if now.Stood != nil {
		left -= now.Stood(l)
	}
	if left > time.Minute {
		unit = time.Minute
	}
	return (left + unit - 1).Truncate(unit)
}

// Used is the share of the lease that has passed, for its holder to time the next renewal.
// A clock that has jumped, either way, makes the renewal due.
func (l Lease) Used(now Now) float64 {
	age := now.Time.Sub(l.RenewedAt).Abs()
	if now.Stood != nil {
		age = max(age, now.Stood(l))
	}
	return float64(age) / float64(l.Length())
}

// Describe says how the lease stands: "renewed 40s ago, 9m left".
func (l Lease) Describe(now Now) string {
	age := text.Span(now.Time.Sub(l.RenewedAt))
	switch standing := l.Standing(now); {
	case l.RenewedAt.IsZero():
		return "never renewed"
	case standing == Live:
		return fmt.Sprintf("renewed %s ago, %s left", age, text.Span(min(l.ExpiresAt().Sub(now.Time), l.Length())))
	default:
		return fmt.Sprintf("renewed %s ago, %s", age, strings.ReplaceAll(string(standing), "_", " "))
	}
}
