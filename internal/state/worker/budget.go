package worker

import (
	"errors"
	"slices"
	"time"

	"collab/internal/adapter/provider"
	"collab/internal/domain/turn"
	"collab/internal/leaf/backoff"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

const (
	window     = time.Hour
	maxBackoff = 5 * time.Minute

	suspectAfter  = 3
	maxRejections = 5
	maxFailures   = 10
)

// ErrBudget marks an attempt that was not made.
var ErrBudget = errors.New("budget is spent")

// Limits bound what a worker can spend.
type Limits struct {
	// Budget is the number of attempts in any hour.
	Budget  int           `json:"budget"`
	Pause   time.Duration `json:"pause"`
	Timeout time.Duration `json:"timeout"`
}

// DefaultLimits apply unless the owner chooses others.
func DefaultLimits() Limits { return Limits{Budget: 60, Pause: 5 * time.Second, Timeout: time.Minute} }

// Trouble describes the failures since the last good turn.
type Trouble struct {
	Error        *fault.Error `json:"error"`
	Failures     int          `json:"failures"`
	Rejections   int          `json:"rejections"`
	Rejection    string       `json:"rejection,omitempty"`
	RejectedMode turn.Mode    `json:"rejected_mode,omitempty"`
	// Reported is set once the owner has been told.
	Reported bool `json:"reported"`
}

// Age forgets attempts older than an hour. After the clock was set back it brings later ones to
// the present, so that they neither free the budget nor block it for longer than an hour.
func (s *State) Age(now time.Time) {
	s.Attempts = slices.DeleteFunc(s.Attempts, func(at time.Time) bool { return now.Sub(at) >= window })
	for i, at := range s.Attempts {
		if at.After(now) {
			s.Attempts[i] = now
		}
	}
	if s.LastTurn.After(now) {
		s.LastTurn = now
	}
}

// BudgetFreeAt is when the next attempt fits the budget: the zero time if one does now. Call Age first.
func (s *State) BudgetFreeAt() time.Time {
	if s.Budget <= 0 || len(s.Attempts) < s.Budget {
		return time.Time{}
	}
	return s.Attempts[len(s.Attempts)-s.Budget].Add(window)
}

// BudgetReportDue reports whether the budget is spent, and the owner has not been told for an hour. Call Age first.
func (s *State) BudgetReportDue(now time.Time) bool {
	return !s.BudgetFreeAt().IsZero() && now.Sub(s.BudgetReported).Abs() >= window
}

// NextTry is the earliest start of a turn. Each failure after the first doubles the pause.
func (s *State) NextTry() time.Time {
	pause := s.Pause
	if s.Trouble.Failures > 0 {
		pause = max(pause, backoff.Doubling{First: max(pause, 100*time.Millisecond), Longest: maxBackoff}.After(s.Trouble.Failures))
	}
	if free := s.BudgetFreeAt(); free.After(s.LastTurn.Add(pause)) {
		return free
	}
	return s.LastTurn.Add(pause)
}

// What a worker can be doing.
const (
	Off         = "off"
	Idle        = "idle"
	Thinking    = "thinking"
	Pausing     = "pausing"
	Failing     = "failing"
	BudgetSpent = "budget_spent"
)

// Doing says what the worker is doing, given how many messages wait for it. Call Age first.
func (s *State) Doing(waiting int) string {
	switch {
	case !s.On:
		return Off
	case s.Running.Alive():
		return Thinking
	case !s.BudgetFreeAt().IsZero():
		return BudgetSpent
	case s.Trouble.Error != nil:
		return Failing
	case waiting > 0:
		return Pausing
	default:
		return Idle
	}
}

// Charge counts an attempt before it starts, so that one cut short by a crash counts too.
func (s *State) Charge(now time.Time) error {
	s.Age(now)
	if !s.BudgetFreeAt().IsZero() {
		return fault.New(fault.ProviderFailed, "The worker's %w: %s in the last hour.", ErrBudget, text.Count(len(s.Attempts), "attempt")).WithHint("`collab worker status` says when the next is free.")
	}
	s.Attempts, s.LastTurn = append(s.Attempts, now), now
	s.Stats.Attempts++
	return nil
}

// Count adds an attempt's result to the totals, and keeps its error for `worker status`.
func (s *State) Count(now time.Time, mode turn.Mode, used provider.Usage, err error) {
	s.LastTurn = now
	s.Stats.Add(used)
	if err != nil {
		s.Stats.Failures++
		s.Trouble.Error = fault.From(err)
		return
	}
	s.Trouble = Trouble{}
	s.Stats.Turns++
	if mode == turn.Persona {
		s.Stats.PersonaTurns++
	}
}

// Strike notes that the turn for the messages up to last has failed. After a few failures they are
// tried one at a time, and the owner is to be told, once. After many they go to the owner, so that
// one message cannot hold up the rest for good.
func (s *State) Strike(mode turn.Mode, last int, err error) (giveUp, tellOwner bool) {
	t := &s.Trouble
	t.Failures++
	if errors.Is(err, provider.ErrRejected) {
		t.Rejections, t.Rejection, t.RejectedMode = t.Rejections+1, err.Error(), mode
	}
	switch {
	case t.Rejections >= maxRejections || t.Failures >= maxFailures:
		*t = Trouble{Error: t.Error, Reported: true}
		return true, false
	case t.Failures >= suspectAfter:
		s.Suspect = max(s.Suspect, last)
		tellOwner = !t.Reported
		t.Reported = true
	}
	return false, tellOwner
}

// Front is the part of the queue that the next turn may take. In trouble that is one message, so
// that none is given up for another's fault.
func (s *State) Front(queue []turn.Incoming) []turn.Incoming {
	if len(queue) > 0 && (s.Trouble.Failures >= suspectAfter || queue[0].Number <= s.Suspect) {
		return queue[:1]
	}
	return queue
}

// RejectionFor is why the last answer in this mode was refused. A persona's may quote the soul, so
// no other mode learns it.
func (t Trouble) RejectionFor(mode turn.Mode) string {
	if t.RejectedMode != mode {
		return ""
	}
	return t.Rejection
}
