// Package turn keeps writers out of each other's way. It only saves pushes; no guarantee rests on it.
package turn

import (
	"context"
	"time"

	"collab/internal/leaf/proc"
)

// Pace is how this engine has been pushing.
type Pace struct {
	// Took is how long the latest push did.
	Took time.Duration
	// streak is the start of a run of pushes with no gap in which another machine could land one.
	streak, last time.Time
}

// Pushed notes a push that has just ended.
func (p *Pace) Pushed(started time.Time) {
	if p.streak.IsZero() || started.Sub(p.last) > 2*p.Took {
		p.streak = started
	}
	p.last = time.Now()
	p.Took = min(p.last.Sub(started), 2*time.Second)
}

// Pause ends a run of pushes, and waits long enough for another machine to land one.
func (p *Pace) Pause(ctx context.Context) {
	p.streak = time.Time{}
	proc.Sleep(ctx, 3*p.Took)
}

// StarvesOthers reports whether the pushes have left no gap for a long time.
func (p *Pace) StarvesOthers() bool {
	const longestStreak = 2 * time.Second
	return !p.streak.IsZero() && time.Since(p.last) < 2*p.Took && p.last.Sub(p.streak) > max(longestStreak, 8*p.Took)
}
