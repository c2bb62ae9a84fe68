package attempts

import (
	"time"

	"collab/internal/domain/queue"
	"collab/internal/leaf/backoff"
	"collab/internal/leaf/fault"
)

// Response is what a job does about an operation's failure.
type Response int

// The responses.
const (
	// Halt is for what only a person can mend, on this machine.
	Halt Response = iota
	// Retry is for what passes by itself, such as an outage.
	Retry
	// LookAgain is for a task that is no longer the job's, or no longer as it was.
	LookAgain
	// WaitOut is for a freeze or a broken base, which a task may mend.
	WaitOut
	// SendBack is for what the agent can mend.
	SendBack
)

// Respond judges a failure by its code.
func Respond(err error) Response {
	switch {
	case fault.Is(err, fault.Unreachable, fault.Throttled, fault.UnknownOutcome, fault.Unsettled, fault.Timeout, fault.Reserved):
		return Retry
	case fault.Is(err, fault.LeaseLost, fault.NotHeld, fault.Held, fault.Finished, fault.NotFound, fault.Blocked, fault.NothingReady, fault.Ended):
		return LookAgain
	case fault.Is(err, fault.BaseBroken, fault.Frozen):
		return WaitOut
	case fault.Is(err, fault.MergeConflict, fault.VerifyFailed, fault.Outdated, fault.Invalid, fault.TooLarge, fault.Secret, fault.Unlanded):
		return SendBack
	default:
		return Halt
	}
}

// KindOf is the kind of setback for a landing that is sent back. The cause may be empty.
func KindOf(cause queue.Cause) Kind {
	switch cause {
	case queue.Conflicts:
		return Conflict
	case queue.Fails, queue.Clashes:
		return VerifyFailed
	default:
		return Refused
	}
}

// BaseWait is how long to wait before landing again on a base that fails alone and does not move.
func BaseWait(cause queue.Cause, refusals int) time.Duration {
	wait := backoff.Doubling{First: 30 * time.Second, Longest: 15 * time.Minute}
	if cause == queue.FlakyBase {
		wait.First = 2 * time.Second
	}
	return wait.After(refusals)
}

// MustMakePass reports whether to stop waiting for a base, and have the agent make verify pass. In
// a new project it fails until the first task lands, and one machine alone gets no task to mend it.
func (r Record) MustMakePass(cause queue.Cause, base queue.Base, refusals int) bool {
	return cause == queue.BaseFailsHere && base.Good.Commit == "" && refusals > 1 && r.FirstPasses < MostFailures
}

// Pause keeps a runner's clients from starting after one has said "not now".
type Pause struct {
	Until  time.Time
	Reason string
	// times is how many pauses have followed one another.
	times int
}

// Extend begins a pause, twice as long as the one before. Jobs that meet the same limit share one.
func (p *Pause) Extend(now time.Time, reason string) {
	p.Reason = reason
	if now.Before(p.Until) {
		return
	}
	p.times++
	p.Until = now.Add(backoff.Doubling{First: 2 * time.Second, Longest: 10 * time.Minute}.After(p.times))
}

// Long reports whether a job should give its task back, for a teammate whose client works.
func (p *Pause) Long(now time.Time) bool { return p.Until.Sub(now) > 20*time.Second }
