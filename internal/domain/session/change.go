package session

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"collab/gitstate/transport"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Reopen undoes the session's end, with another lease unless that is zero.
func (s *Session) Reopen(lease time.Duration) {
	s.EndedBy, s.EndedAt, s.Lease = "", time.Time{}, cmp.Or(lease, s.Lease)
}

// MarkRestored begins a new epoch. Whoever joined the replacement, if there was one, goes on in this session.
func (s *Session) MarkRestored(generationFloor int, replacement *Session) {
	s.Epoch++
	s.GenerationFloor = generationFloor
	if replacement != nil {
		s.Absorbed = append(slices.Clip(s.Absorbed), replacement.StartedAt)
	}
}

// MovedTo reports whether the home, which was known as former, has moved to a place. An address
// that differs only in its host is one person's alias, and of no use to anyone else.
func (s *Session) MovedTo(place Place, former string) bool {
	return former != s.Code && transport.Canonical(transport.WithPathOf(place.Address, former)) != transport.Canonical(place.Address)
}

// ParseDeadline reads a length from now, a moment, or the next time that the clock shows. None is zero.
func ParseDeadline(typed string, now time.Time) (time.Time, error) {
	if typed == "" {
		return time.Time{}, nil
	}
	at, onlyClock, ok := text.ParseMoment(typed, now)
	switch length, err := time.ParseDuration(typed); {
	case err == nil && length > 0:
		at = now.Add(length)
	case !ok || !strings.Contains(typed, ":"): // A day alone could mean its start or its end.
		return time.Time{}, fault.New(fault.Invalid, "%q is not a deadline.", text.Line(typed, 60)).WithHint(`Give a length (8h), a local time (17:30, "2030-05-04 17:30") or an RFC 3339 time.`)
	case onlyClock && at.Before(now):
		at = at.AddDate(0, 0, 1)
	}
	return at.UTC().Truncate(time.Second), nil
}
