package overview

import (
	"fmt"
	"time"

	"collab/internal/leaf/text"
)

// Pace is a forecast from the rate at which tasks have been finished. It takes all tasks for equal.
type Pace struct {
	Text string `json:"text"`
	// Late says that the work is not expected to be done by the deadline.
	Late bool `json:"late,omitempty"`
}

// NewPace forecasts when the tasks that are left will be done, from those finished in the last day.
func NewPace(left int, finished []time.Time, started, now, deadline time.Time) Pace {
	const window, shortest, fewest, furthest = 24 * time.Hour, 10 * time.Minute, 2, 365 * 24 * time.Hour
	elapsed, recent := min(now.Sub(started), window), 0
	for _, at := range finished {
		if now.Sub(at) <= window {
			recent++
		}
	}
	switch {
	case left == 0:
		return Pace{}
	case !deadline.IsZero() && now.After(deadline):
		return Pace{Text: fmt.Sprintf("%d left, and the deadline has passed", left), Late: true}
	case recent < fewest || elapsed < shortest:
		return Pace{Text: fmt.Sprintf("%d left; too few done lately to tell the pace", left)}
	}
	needed := time.Duration(min(float64(elapsed)*float64(left)/float64(recent), float64(furthest)))
	forecast := fmt.Sprintf("%d left: %s at this pace", left, text.Span(needed))
	switch spare := deadline.Sub(now.Add(needed)); {
	case deadline.IsZero():
		return Pace{Text: forecast}
	case spare < 0:
		return Pace{Text: forecast + ", " + text.Span(-spare) + " too late", Late: true}
	default:
		return Pace{Text: forecast + ", " + text.Span(spare) + " to spare"}
	}
}
