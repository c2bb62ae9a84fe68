package text

import (
	"time"

	"collab/internal/leaf/fault"
)

// ParseDuration reads an option such as 90s or 1h30m. An empty one is zero.
func ParseDuration(what, typed string) (time.Duration, error) {
	if typed == "" {
		return 0, nil
	}
	length, err := time.ParseDuration(typed)
	if err != nil || length < 0 {
		return 0, fault.New(fault.Invalid, "%s cannot be %q.", what, Line(typed, 40)).WithHint("Give a length with its unit, like 90s, 10m or 1h30m.")
	}
	return length, nil
}

// ParseMoment reads a date, with or without a time, in now's zone unless it names one. A time of
// day alone is taken for today's, and onlyClock says so.
func ParseMoment(typed string, now time.Time) (at time.Time, onlyClock, ok bool) {
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, typed, now.Location()); err == nil {
			return at, false, true
		}
	}
	clock, err := time.Parse("15:04", typed)
	return time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), 0, 0, now.Location()), true, err == nil
}
