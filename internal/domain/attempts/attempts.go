// Package attempts is the policy of unattended work on a task: whose doing a setback is, when to
// give the task up, how much may be spent, and how long to pause.
package attempts

import (
	"fmt"
	"time"

	"collab/internal/leaf/text"
)

// MostFailures is how many attempts may fail through the agent's own doing.
const MostFailures = 3

// Kind says what sent a task back to its agent.
type Kind string

// The kinds of setback.
const (
	// Conflict and VerifyFailed are what landing found, and Refused is any other objection to the commits.
	Conflict     Kind = "merge_conflict"
	VerifyFailed Kind = "verify_failed"
	Refused      Kind = "refused"
	// NeverPassed is a failed verify on a base where it has never passed.
	NeverPassed Kind = "never_passed"
	// SetupFailed is a set-up command that fails on the task's branch, and passes on the base.
	SetupFailed Kind = "setup_failed"
	// Changed is an override, or an edit of the task, that came after the brief.
	Changed Kind = "changed"
	// BrokeOff is a client that ended with an error, and GaveBack an agent that released the task.
	BrokeOff Kind = "broke_off"
	GaveBack Kind = "gave_back"
	// NoWork is a coding task without a commit, or another without a result.
	NoWork Kind = "no_work"
	// Uncommitted are changes to tracked files, and Untracked new files, which may be mere litter.
	Uncommitted Kind = "uncommitted"
	Untracked   Kind = "untracked"
)

// Setback is why an attempt did not finish its task.
type Setback struct {
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
	// Base is the base branch's commit that the work collided with, if it did.
	Base string `json:"base,omitempty"`
	// Overtaken says that the work was sound until a teammate's landing that the agent could not know of.
	Overtaken bool `json:"overtaken,omitempty"`
}

// Own reports whether the setback is the agent's own doing.
func (s Setback) Own() bool {
	return !s.Overtaken && s.Kind != Changed && s.Kind != Untracked && s.Kind != NeverPassed
}

// Record is what one clone has put into one task.
type Record struct {
	Attempts int           `json:"attempts"`
	Failures int           `json:"failures"`
	Time     time.Duration `json:"time"`
	Charge   float64       `json:"charge"`
	// Setback is the latest, which the next brief gives as its cause.
	Setback *Setback `json:"setback,omitempty"`
	// Built identifies work that only needs handing in, and Result is what its agent said last.
	Built  string `json:"built,omitempty"`
	Result string `json:"result,omitempty"`
	// FirstPasses counts the setbacks of kind NeverPassed.
	FirstPasses int `json:"first_passes,omitempty"`
	// Reminded says that the agent has been told of untracked files. It is told only once.
	Reminded bool `json:"reminded,omitempty"`
}

// SendBack notes a setback, so that another attempt follows, and reports whether it counts as a failed one.
func (r *Record) SendBack(setback Setback) (counts bool) {
	// Without finished work, a failed set-up came before any attempt, or after one that has been judged.
	counts = setback.Own() && (setback.Kind != SetupFailed || r.Built != "")
	r.Setback, r.Built, r.Result = &setback, "", ""
	r.Reminded = r.Reminded || setback.Kind == Untracked
	if setback.Kind == NeverPassed {
		r.FirstPasses++
	}
	if counts {
		r.Failures++
	}
	return counts
}

// Overtaken reports whether a collision with the base, which is at tip, is a teammate's doing: the
// branch lacks that commit, although it has taken in the one that it collided with before.
func (r Record) Overtaken(tip string, branchHas func(commit string) bool) bool {
	heeded := r.Setback == nil || r.Setback.Base == "" || branchHas(r.Setback.Base)
	return heeded && !branchHas(tip)
}

// Caps bound the time that clients run on one task, and what they are charged in US dollars.
type Caps struct {
	TaskTime time.Duration
	TaskCost float64
	DayCost  float64
}

// DefaultCaps are in force unless the user gives others.
func DefaultCaps() Caps { return Caps{TaskTime: time.Hour, TaskCost: 10, DayCost: 100} }

// Exhausted says why a task gets no further attempt, and is empty if it gets one.
func (c Caps) Exhausted(r Record) string {
	switch {
	case r.Failures >= MostFailures:
		return fmt.Sprintf("%d attempts failed. The last: %s", r.Failures, r.Setback.Text)
	case r.Time >= c.TaskTime:
		return "It reached the cap of " + text.Span(c.TaskTime) + " for one task (--task-time)."
	case r.Charge >= c.TaskCost:
		return fmt.Sprintf("It reached the cap of $%.2f for one task (--task-cost).", c.TaskCost)
	default:
		return ""
	}
}
