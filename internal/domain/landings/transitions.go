package landings

import (
	"slices"

	"collab/claims"
)

// Fate is what became of a landing, as the default branch shows it.
type Fate struct {
	// Commit is where the landing is, if it has arrived.
	Commit string
	// Merged are the tips of a review whose content has arrived.
	Merged []string
	// Overtaken means that the branch has moved on without it, so its own push can never succeed.
	Overtaken bool
}

// Settling says how far a look at open landings may go.
type Settling struct {
	// Interrupt stops waiting for a push that has not arrived, so that the task can change hands.
	Interrupt bool
	// KeepOpen leaves a task unfinished even if its landing has arrived.
	KeepOpen bool
}

// Step is what happens to an open landing.
type Step string

// The steps.
const (
	Wait      Step = "wait"
	Arrive    Step = "arrive"
	Forget    Step = "forget"
	Interrupt Step = "interrupt"
)

// Next is the step that a fate calls for. A review outlasts any move of the default branch.
func (l Landing) Next(fate Fate, how Settling) Step {
	switch {
	case fate.Commit != "" && !how.KeepOpen:
		return Arrive
	case fate.Commit != "", fate.Overtaken && l.Stage != InReview:
		return Forget
	case how.Interrupt && l.Stage == Pushing:
		return Interrupt
	default:
		return Wait
	}
}

// Matters is false for a review whose task, which may be nil, is no longer in review.
func (l Landing) Matters(task *claims.Task) bool {
	return l.Stage != InReview || task != nil && task.Status == claims.Review
}

// Effect is what a landing's arrival does to its task.
type Effect string

// The effects.
const (
	NoEffect Effect = "none"
	Finishes Effect = "finishes"
	Reopens  Effect = "reopens"
)

// EffectOn leaves alone a task that has ended or is gone, and reopens one that was overridden since
// the code was made. awaited says that an override has yet to be acknowledged.
func (l Landing) EffectOn(task *claims.Task, awaited bool) Effect {
	switch {
	case task == nil || !l.Matters(task) || !task.Open() && task.Status != claims.Review:
		return NoEffect
	case awaited || !slices.Equal(task.Rework, l.Rework):
		return Reopens
	default:
		return Finishes
	}
}
