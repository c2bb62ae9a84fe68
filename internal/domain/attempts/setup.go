package attempts

import (
	"time"

	"collab/internal/leaf/backoff"
)

// SetupComesFirst reports whether a set-up command that has failed must run again before the task
// goes on. It need not before the attempt that is to mend it, or for a task that is to be given up.
func (r Record) SetupComesFirst() bool {
	toMend := r.Setback != nil && r.Setback.Kind == SetupFailed && r.Built == ""
	return !toMend && r.Failures < MostFailures
}

// SetupWait is how long to wait before trying again a set-up that fails through no task's doing.
// Once that has gone on for longer than a hiccup lasts, there is no next try.
func SetupWait(failures int, failingFor time.Duration) (wait time.Duration, again bool) {
	const fewestTries, patience = 3, 5 * time.Minute
	return backoff.Doubling{First: 500 * time.Millisecond, Longest: time.Minute}.After(failures), failures < fewestTries || failingFor < patience
}
