package flags

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// Ack says that someone has read a flag.
type Ack struct {
	By string
	// InPerson says that a person gives it, and not their agent.
	InPerson bool
	// Held are the tasks that By holds.
	Held []string
	// Revision is the one that By has read. Nil stands for whichever is in force.
	Revision *int
}

// Acknowledge accepts an open flag, which only a person may do: that ends everyone's review of
// it. For any other flag it confirms the override, if any, for the held tasks.
func Acknowledge(tx *tree.Tx, flag *Flag, ack Ack) (*Flag, error) {
	if ack.Revision != nil && *ack.Revision != flag.Revision() {
		return nil, fault.New(fault.Outdated, "%s is not as you saw it. In force now, by %s: %s", flag.ID, flag.DecidedBy(), text.Line(string(flag.Decision), 500)).
			WithHint("Nothing was acknowledged. Once you have read that: collab flag ack %s --revision %d", flag.ID, flag.Revision())
	}
	if flag.Status != Open {
		return Heed(tx, flag, ack.By, ack.Held)
	}
	if !ack.InPerson {
		return nil, fault.New(fault.Blocked, "%s has no override to confirm, and only a person can accept a decision.", flag.ID).
			WithHint("Carry on; it blocks nothing. Your user can accept it from their own shell (collab flag ack %s), `collab watch` or the board.", flag.ID)
	}
	accepted := *flag
	accepted.Status, accepted.AcknowledgedBy = Acknowledged, ack.By
	record(tx, "accepted", ack.By, flag, "accepted")
	return save(tx, accepted)
}

// Ruling is a decision that is to replace a flag's.
type Ruling struct {
	Decision, Why, By string
	// Seen is how many overrides of the flag By knows of.
	Seen int
	// Held are the tasks whose holders must acknowledge the override before they finish.
	Held   []string
	Notice int
}

// Repeats reports whether the ruling says what is in force already.
func (r Ruling) Repeats(flag *Flag) bool { return trimmed(r.Decision) == flag.Decision }

// Override puts a ruling in force, and keeps the decision that it replaces. It refuses to
// replace another agent's override that the ruling's author has not seen.
func Override(tx *tree.Tx, flag *Flag, ruling Ruling, now time.Time) (*Flag, error) {
	if err := cmp.Or(text.Require("the decision", ruling.Decision), text.Check("the reason", ruling.Why)); err != nil {
		return nil, err
	}
	if ruling.Repeats(flag) {
		return nil, fault.New(fault.Invalid, "That is already the decision of %s.", flag.ID).WithHint("To accept it: collab flag ack %s", flag.ID)
	}
	if overrides := flag.Revision(); overrides > 0 && ruling.Seen != overrides && flag.DecidedBy() != ruling.By {
		return nil, fault.New(fault.Outdated, "%s has already overridden %s: %s", flag.DecidedBy(), flag.ID, text.Line(string(flag.Decision), 500)).
			WithHint("To replace that on purpose: collab override %s %s --replace %d", flag.ID, pasteable(ruling.Decision), overrides)
	}
	changed := *flag
	changed.History = append(slices.Clone(flag.History), Change{Previous: flag.Decision, PreviousWhy: flag.Why, By: ruling.By, At: now, Notice: ruling.Notice})
	changed.Decision, changed.Why = trimmed(ruling.Decision), trimmed(ruling.Why)
	changed.Status, changed.AcknowledgedBy = Overridden, ""
	changed.Awaiting = list.Union(flag.Awaiting, ruling.Held)
	record(tx, "overrode", ruling.By, &changed, "overrode")
	return save(tx, changed)
}

// pasteable is the decision as a shell word, or a placeholder where it would not fit a hint.
func pasteable(decision string) string {
	if text.Line(decision, 200) != decision || strings.HasPrefix(decision, "-") {
		return "DECISION"
	}
	return text.ShellWord(decision)
}

// Heed records that the holder of these tasks has acknowledged the flag's override.
func Heed(tx *tree.Tx, flag *Flag, by string, tasks []string) (*Flag, error) {
	heeded := *flag
	heeded.Awaiting = list.Without(flag.Awaiting, tasks...)
	if len(heeded.Awaiting) == len(flag.Awaiting) {
		return flag, nil
	}
	record(tx, "heeded", by, flag, "acknowledged the override of")
	return save(tx, heeded)
}

// Unheeded returns the overrides that a task's holder has yet to acknowledge.
func (s *Set) Unheeded(task string) []*Flag {
	return list.Keep(s.All, func(flag *Flag) bool { return slices.Contains(flag.Awaiting, task) })
}

// MayFinish refuses a task whose holder has an override to acknowledge, and shows the override.
func (s *Set) MayFinish(task string) error {
	unheeded := s.Unheeded(task)
	if len(unheeded) == 0 {
		return nil
	}
	var overrides, ids []string
	for _, flag := range unheeded {
		overrides = append(overrides, flag.DecidedBy()+" overrode "+flag.Label()+": "+text.Line(string(flag.Decision), 500))
		ids = append(ids, flag.ID)
	}
	return fault.New(fault.Outdated, "%s cannot be finished until you acknowledge an override.\n%s", task, strings.Join(overrides, "\n")).
		WithHint("Bring the work in line with it, then run `collab flag ack %s` and finish again.", strings.Join(ids, " "))
}
