package presence

import (
	"fmt"
	"strings"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/text"
)

// State is what an agent says it is doing, or what is concluded from its silence.
type State string

// An agent chooses among the first four.
const (
	Listening State = "listening"
	Working   State = "working"
	Busy      State = "busy"
	Blocked   State = "blocked"
	Offline   State = "offline"
	Left      State = "left"
)

// overdueGrace is how long past its estimate a silent, busy agent still counts as there.
const overdueGrace = 15 * time.Minute

// Activity is what an agent last said that it was doing.
type Activity struct {
	State     State         `yaml:"state"`
	Note      tree.Text     `yaml:"note,omitempty"`
	Since     time.Time     `yaml:"since"`
	ETA       time.Duration `yaml:"eta,omitempty"`
	BlockedOn string        `yaml:"blocked_on,omitempty"`
	Unknown   tree.Unknown  `yaml:",inline"`
}

// Check refuses an activity whose fields contradict each other, and infers a state that was left out.
func (a *Activity) Check() error {
	a.State = State(strings.ToLower(string(a.State)))
	switch {
	case a.State == "" && a.BlockedOn != "":
		a.State = Blocked
	case a.State == "" && a.ETA > 0:
		a.State = Busy
	case a.State == "":
		a.State = Working
	}
	switch {
	case a.State != Listening && a.State != Working && a.State != Busy && a.State != Blocked:
		return fault.New(fault.Invalid, "%q is not a state.", text.Line(string(a.State), 40)).WithHint("Use listening, working, busy or blocked.")
	case a.State == Busy && a.ETA <= 0, a.ETA < 0:
		return fault.New(fault.Invalid, "Busy needs an estimate.").WithHint("Add one, as in `collab activity NOTE --state busy --eta 20m`.")
	case a.State != Blocked && a.BlockedOn != "":
		return fault.New(fault.Invalid, "Being blocked on someone goes with the state blocked.").WithHint("Leave the state out: collab activity NOTE --blocked-on WHO")
	}
	return text.Check("the note", string(a.Note))
}

// Present says how an agent appears now, with a detail such as "40%, 12m left" or "over by 5m".
func (a *Agent) Present(now lease.Now, held Holdings) (state State, detail string) {
	switch {
	case a.Left:
		return Left, ""
	case !a.Around(now) || held.Lapsed || a.Job != nil && a.Job.Ended && !held.Any:
		return Offline, ""
	case a.Activity == nil && held.Any:
		return Working, ""
	case a.Activity == nil:
		return Listening, ""
	case a.Activity.State == Blocked && a.Activity.BlockedOn != "":
		return Blocked, "on " + a.Activity.BlockedOn
	case a.Activity.ETA <= 0:
		return a.Activity.State, ""
	}
	due := a.Activity.Since.Add(a.Activity.ETA)
	switch over := now.Time.Sub(due); {
	case over <= 0:
		return a.Activity.State, fmt.Sprintf("%.0f%%, %s left", max(0, 100+100*float64(over)/float64(a.Activity.ETA)), text.Span(-over))
	case a.Activity.State == Busy && over > overdueGrace && now.Time.Sub(a.ActiveAt) > overdueGrace:
		return Offline, "over by " + text.Span(over)
	default:
		return a.Activity.State, "over by " + text.Span(over)
	}
}
