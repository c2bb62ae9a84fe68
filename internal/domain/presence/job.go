package presence

import (
	"fmt"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/text"
)

// Job is what an agent of `collab run` last told the team. It is written when the job or an attempt
// starts, and when work stops. Say judges how much of it still holds.
type Job struct {
	// Task is the latest that it worked on, Attempt which one that was, and Failures how many had failed.
	Task     string `yaml:"task,omitempty"     json:"task,omitempty"`
	Attempt  int    `yaml:"attempt,omitempty"  json:"attempt,omitempty"`
	Failures int    `yaml:"failures,omitempty" json:"failures,omitempty"`
	// Cause is why the task came back to it, or why it paused or stopped.
	Cause       tree.Text `yaml:"cause,omitempty"        json:"cause,omitempty"`
	PausedUntil time.Time `yaml:"paused_until,omitempty" json:"paused_until,omitzero"`
	Stopped     bool      `yaml:"stopped,omitempty"      json:"stopped,omitempty"`
	// Ended says that its run is over.
	Ended   bool         `yaml:"ended,omitempty" json:"ended,omitempty"`
	Unknown tree.Unknown `yaml:",inline"                json:"-"`
}

// Say is what the job is at, and what has gone wrong, given whether its agent still holds the task.
func (j Job) Say(holds bool, now time.Time) (doing, trouble string) {
	switch {
	case j.Stopped:
		return "stopped", string(j.Cause)
	case j.PausedUntil.After(now):
		return "paused for " + text.Span(j.PausedUntil.Sub(now)), string(j.Cause)
	case !holds:
		return "no attempt under way", ""
	case j.Failures > 0:
		return fmt.Sprintf("attempt %d, after %d failed", j.Attempt, j.Failures), string(j.Cause)
	default:
		return fmt.Sprintf("attempt %d", j.Attempt), ""
	}
}
