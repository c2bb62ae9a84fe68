package claims

import (
	"fmt"
	"strings"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

func (b Board) suggestNext() string {
	switch ready := b.Counts()[Ready]; ready {
	case 0:
		return "Nothing else is ready: `collab wait` returns when something needs you"
	case 1:
		return "Try `collab next` (1 task is ready)"
	default:
		return fmt.Sprintf("Try `collab next` (%d tasks are ready)", ready)
	}
}

func (b Board) heldByAnother(task *Task, asker Actor) error {
	claim := b.Claim(task.ID)
	if claim == nil {
		broken := b.held.byKey[task.key].Broken()
		return fault.New(fault.Held, "%s has a claim that cannot be read (%s: %s).", task.ID, broken.Path, broken.Reason).
			WithHint("Fix that file, or replace it: collab claim %s --steal", task.ID)
	}
	holder := text.Line(claim.Holder, 80)
	held := fault.New(fault.Held, "%s is held by %s (%s).", task.ID, holder, claim.Describe(b.now))
	if person, _, _ := strings.Cut(asker.Agent, "/"); strings.HasPrefix(claim.Holder+"/", person+"/") && claim.Clone != asker.Clone {
		return held.WithHint("That is you, on another clone. If that one is gone: collab claim %s --steal", task.ID)
	}
	if claim.Standing(b.now) == lease.PossiblyExpired {
		return held.WithHint("%s", claim.HowToTakeOver(b.now))
	}
	return held.WithHint("%s, or ask: collab send %s \"can I take %s?\"", b.suggestNext(), text.ShellWord(holder), task.ID)
}

// HowToTakeOver is the hint for a claim that has possibly expired.
func (c *Claim) HowToTakeOver(now lease.Now) string {
	return fmt.Sprintf("%s may have been abandoned, but the clocks cannot be compared. Unless it is renewed, run this again on this clone in %s. To take it now: collab claim %[1]s --steal",
		c.Task, text.Span(c.LeftToWatch(now)))
}

func (b Board) lost(task *Task) error {
	since := "it is free again"
	claim := b.Claim(task.ID)
	if !task.Open() {
		since = fmt.Sprintf("it is %s", task.Status)
	} else if claim != nil {
		since = fmt.Sprintf("%s holds it now, at generation %d", text.Line(claim.Holder, 80), claim.Generation)
	}
	return fault.New(fault.LeaseLost, "Your claim on %s has ended: %s.", task.ID, since).
		WithHint("Stop work on it. `collab task show %s` says what happened; `collab next` finds other work.", task.ID)
}

func finished(task *Task) error {
	how := "already " + string(task.Status)
	if task.Status == Review {
		how = "in review"
	}
	how += text.Optional(" (by %s)", text.Line(task.FinishedBy, 80))
	return fault.New(fault.Finished, "%s is %s.", task.ID, how).WithHint("Try `collab next`, or open it again: collab task reopen %s", task.ID)
}

// describe lists tasks with their states: "T1 (claimed by ana), T2 (failed)".
func (b Board) describe(ids []string) string {
	return text.List(list.Map(ids, func(id string) string {
		state := "missing"
		if task := b.Find(id); task != nil {
			state = string(b.State(task))
		}
		if claim := b.Claim(id); claim != nil && state == string(Claimed) {
			state += " by " + claim.Holder
		}
		return text.Line(fmt.Sprintf("%s (%s)", id, state), 120)
	}), 5)
}
