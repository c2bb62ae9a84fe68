package session

import (
	"cmp"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/text"
)

// maxCommand keeps a proposed command short enough to be read on one screen, in bytes.
const maxCommand = 1000

// Setting is one key of `collab config` that the whole team shares.
type Setting struct {
	Key, About string
	// Get returns the value in a form that Set reads back the same, at any time and in any zone.
	Get func(*Session) string
	// Set reads what someone typed. An empty value restores the default.
	Set func(s *Session, typed string, now time.Time) error
}

// Settings lists them all.
func Settings() []Setting {
	return []Setting{
		{"lease", "how long a claim lasts without a renewal", getLease, setLease},
		{"deadline", "when the team must be done; it is in every brief", getDeadline, setDeadline},
		{"base", "the branch where work starts and lands, if not the remote's default", func(s *Session) string { return s.Base }, setBase},
		{"review", "on makes every landing a review", getReview, setReview},
		commandSetting("team_verify", "the verify command of each clone that approves it", func(s *Session) *string { return &s.TeamVerify }),
		commandSetting("team_setup", "the set-up command of each clone that approves it", func(s *Session) *string { return &s.TeamSetup }),
	}
}

func getLease(s *Session) string {
	short := text.Span(s.Lease)
	if length, err := time.ParseDuration(short); err == nil && length == s.Lease {
		return short
	}
	return s.Lease.String()
}

func setLease(s *Session, typed string, _ time.Time) (err error) {
	s.Lease, err = ParseLease("The lease", cmp.Or(typed, lease.Default.String()))
	return err
}

func getDeadline(s *Session) string {
	if s.Deadline.IsZero() {
		return ""
	}
	return s.Deadline.Format(time.RFC3339)
}

func setDeadline(s *Session, typed string, now time.Time) (err error) {
	s.Deadline, err = ParseDeadline(typed, now)
	return err
}

func setBase(s *Session, typed string, _ time.Time) error {
	s.Base = strings.TrimPrefix(typed, "refs/heads/")
	return checkBase(s.Base)
}

func checkBase(name string) error {
	valid := plumbing.NewBranchReferenceName(name).Validate() == nil && len(name) <= 200 && name != "HEAD" && !strings.HasPrefix(name, "-")
	if name != "" && !valid {
		return fault.New(fault.Invalid, "%q cannot be a branch's name.", text.Line(name, 60)).WithHint("Name a branch of the team's repository, like develop.")
	}
	return nil
}

func getReview(s *Session) string {
	if s.Review {
		return "on"
	}
	return "off"
}

func setReview(s *Session, typed string, _ time.Time) error {
	switch strings.ToLower(typed) {
	case "on", "true":
		s.Review = true
	case "", "off", "false":
		s.Review = false
	default:
		return fault.New(fault.Invalid, "review cannot be %q.", text.Line(typed, 60)).WithHint("Choose one of: on, off.")
	}
	return nil
}

func commandSetting(key, about string, field func(*Session) *string) Setting {
	return Setting{key, about, func(s *Session) string { return *field(s) }, func(s *Session, typed string, _ time.Time) error {
		*field(s) = typed
		return cmp.Or(CheckCommand(typed), text.Check("the command", typed))
	}}
}

// CheckCommand refuses a proposal that is too long for a person to check.
func CheckCommand(command string) error {
	if len(command) > maxCommand {
		return fault.New(fault.TooLarge, "A team's command can have %d bytes, so that it can be read before it is approved. This one has %d.", maxCommand, len(command)).
			WithHint("Commit it as a script, and name that in the command.")
	}
	return nil
}
