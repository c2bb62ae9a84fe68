package queue

import (
	"slices"
	"time"

	"collab/internal/leaf/list"
)

// Subject is all that a verdict depends on. The base counts because verify is told of it, and may
// test only what differs.
type Subject struct {
	Tree     string `json:"tree"`
	BaseTree string `json:"base_tree"`
	// Command is a digest.
	Command string `json:"command"`
}

// Run is a verify that went to its end on this clone.
type Run struct {
	Subject
	Passed bool          `json:"passed"`
	Took   time.Duration `json:"took"`
}

// Runs are a clone's latest, oldest first. A failure beside another run proves nothing, and is not among them.
type Runs []Run

// With adds a run, and forgets the oldest.
func (r Runs) With(run Run) Runs {
	const most = 200
	return list.Last(append(r, run), most)
}

// Passed reports whether the latest run on a subject passed.
func (r Runs) Passed(subject Subject) bool {
	for _, run := range slices.Backward(r) {
		if run.Subject == subject {
			return run.Passed
		}
	}
	return false
}

// EverPassed reports whether a command has passed on a tree, or on any if tree is empty.
func (r Runs) EverPassed(command, tree string) bool {
	return slices.ContainsFunc(r, func(run Run) bool { return run.Passed && run.Command == command && (tree == "" || run.Tree == tree) })
}

// Flaky reports whether a subject has both passed and failed.
func (r Runs) Flaky(subject Subject) bool {
	same := list.Keep(r, func(run Run) bool { return run.Subject == subject })
	return slices.ContainsFunc(same, func(run Run) bool { return run.Passed != same[0].Passed })
}

// Usual is the median time of a command's latest passes, and zero if it has none.
func (r Runs) Usual(command string) time.Duration {
	times := r.times(command)
	return times[len(times)/2]
}

// Patience is how long a run may keep others waiting. It is well above the slowest of the latest
// passes, so a run that outlasts it and passes gives the next one enough.
func (r Runs) Patience(command string, least time.Duration) time.Duration {
	const margin = 4
	return max(least, margin*slices.Max(r.times(command)))
}

// times are those of a command's latest passes, shortest first, or one zero.
func (r Runs) times(command string) []time.Duration {
	const latest = 5
	passes := list.Last(list.Keep(r, func(run Run) bool { return run.Passed && run.Command == command }), latest)
	if len(passes) == 0 {
		return []time.Duration{0}
	}
	return slices.Sorted(slices.Values(list.Map(passes, func(run Run) time.Duration { return run.Took })))
}
