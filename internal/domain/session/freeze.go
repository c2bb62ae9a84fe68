package session

import (
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// MaxReason is where the reason for a freeze is cut, in characters.
const MaxReason = 200

// A Freeze stops all work but fixes, as before a demo.
type Freeze struct {
	By     string    `json:"by"               yaml:"by"`
	At     time.Time `json:"at"               yaml:"at"`
	Reason tree.Text `json:"reason,omitempty" yaml:"reason,omitempty"`
}

// String says who froze the work, why, and what that means.
func (f *Freeze) String() string {
	reason := text.Optional(" (%s)", text.Line(string(f.Reason), MaxReason))
	return "Work is frozen by " + text.Line(f.By, 80) + reason + ": only tasks labelled fix are claimed or landed."
}

// CheckThawed refuses to let a task be claimed or landed in a freeze, unless it is a fix.
func (s *Session) CheckThawed(isFix bool) error {
	if s.Freeze == nil || isFix {
		return nil
	}
	return fault.New(fault.Frozen, "%s", s.Freeze).WithHint("Keep what you have committed, and wait: `collab wait`. A person ends the freeze with `collab thaw`.")
}
