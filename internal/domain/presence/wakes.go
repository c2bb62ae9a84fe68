package presence

import (
	"time"

	"collab/internal/leaf/list"
)

// Wakes are the times at which an idle agent was woken, counted from the machine's start so that
// setting the clock changes nothing.
type Wakes []time.Duration

// Add counts a wake now, unless there have been perHour within the last hour.
func (w Wakes) Add(now time.Duration, perHour int) (counted Wakes, allowed bool) {
	recent := list.Keep(w, func(at time.Duration) bool { return now-at < time.Hour })
	if len(recent) >= perHour {
		return recent, false
	}
	return append(recent, now), true
}
