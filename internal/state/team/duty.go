package team

import (
	"fmt"
	"slices"

	"collab/claims"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// Step is what an agent on duty does next.
type Step string

// The steps.
const (
	Resume Step = "resume"
	Take   Step = "take"
	Park   Step = "park"
	Stop   Step = "stop"
)

// Obstacle is what keeps an agent from a task for now.
type Obstacle string

// The obstacles.
const (
	Frozen        Obstacle = "frozen"
	Reserved      Obstacle = "reserved"
	Assigned      Obstacle = "assigned"
	Disputed      Obstacle = "disputed"
	Blocked       Obstacle = "blocked"
	HeldElsewhere Obstacle = "held"
	InReview      Obstacle = "review"
)

// Duty is the one policy of `collab run` and of agents that work by themselves.
type Duty struct {
	Step Step `json:"step"`
	// Task is the one to resume or take.
	Task string `json:"task,omitempty"`
	// Why is the first reason to park.
	Why Obstacle `json:"why,omitempty"`
	// Reason says in a sentence why to park or stop.
	Reason string `json:"reason,omitempty"`

	// lapsing is the possibly expired claim that will be the first to free a task for the caller.
	lapsing *claims.Claim
}

// Duty says what the caller should do about the tasks that match: resume one that it holds, take
// the best ready one, park while one may yet become its own, or stop. It ignores the skipped ids.
func (r *Reader) Duty(match claims.Match, skip ...string) (Duty, error) {
	chooser, err := r.chooser(match, skip)
	if err != nil {
		return Duty{}, err
	}
	return chooser.duty(), nil
}

func (c *chooser) duty() Duty {
	if c.Session.Ended() {
		return Duty{Step: Stop, Reason: "The session has ended."}
	}
	for _, claim := range c.Held() {
		if task := c.board.Find(claim.Task); task != nil && task.Open() && c.matches(task) && len(c.board.Blockers(task)) == 0 {
			return Duty{Step: Resume, Task: task.ID}
		}
	}
	return c.next()
}

// next is the duty of a caller that wants a further task, whatever it holds.
func (c *chooser) next() Duty {
	if task := c.best(); task != nil {
		return Duty{Step: Take, Task: task.ID}
	}
	waiting, attainable := map[Obstacle]int{}, list.Keep(c.board.Attainable(c.notOnHold), c.wants)
	for _, task := range attainable {
		switch state := c.board.State(task); {
		case state == claims.Ready:
			waiting[c.obstacle(task)]++
		case state == claims.Claimed && !c.board.Claim(task.ID).HeldBy(c.Me.Actor):
			waiting[HeldElsewhere]++
		case len(c.board.Blockers(task)) > 0:
			waiting[Blocked]++
		}
	}
	if inReview := list.Keep(c.board.Select(claims.Filter{States: []claims.State{claims.Review}}), c.wants); len(inReview) > 0 {
		waiting[InReview] = len(inReview)
	}
	if len(waiting) > 0 {
		duty := parked(waiting)
		duty.lapsing = c.firstToLapse(attainable)
		return duty
	}
	return Duty{Step: Stop, Reason: c.whyStop(attainable)}
}

func (c *chooser) firstToLapse(tasks []*claims.Task) (first *claims.Claim) {
	for _, task := range tasks {
		claim := c.board.Claim(task.ID)
		if claim == nil || claim.HeldBy(c.Me.Actor) || claim.Standing(c.Now) != lease.PossiblyExpired || len(c.board.Blockers(task)) > 0 {
			continue
		}
		if first == nil || claim.LeftToWatch(c.Now) < first.LeftToWatch(c.Now) {
			first = claim
		}
	}
	return first
}

func parked(waiting map[Obstacle]int) Duty {
	duty := Duty{Step: Park}
	var parts []string
	for _, reason := range []struct {
		Obstacle
		words string
	}{
		{Frozen, "frozen"}, {Reserved, "on paths that someone has reserved"}, {Assigned, "assigned to others"}, {Disputed, "for people to decide"},
		{Blocked, "blocked"}, {HeldElsewhere, "held by others"}, {InReview, "in review"},
	} {
		if count := waiting[reason.Obstacle]; count > 0 {
			if duty.Why == "" {
				duty.Why = reason.Obstacle
			}
			parts = append(parts, fmt.Sprint(count, " ", reason.words))
		}
	}
	duty.Reason = "Nothing is ready: " + text.List(parts, len(parts)) + "."
	return duty
}

// whyStop explains an end. The attainable tasks that are left are all the caller's own.
func (c *chooser) whyStop(own []*claims.Task) string {
	counts := c.board.Counts()
	open := list.Keep(c.board.Tasks(), (*claims.Task).Open)
	stuck := len(list.Keep(open, c.wants)) - len(own)
	switch {
	case len(c.board.Tasks()) == 0:
		return "There are no tasks yet."
	case len(own) > 0:
		return "Nothing is left but what you hold: " + text.List(claims.IDs(own), 5) + "."
	case slices.ContainsFunc(open, func(task *claims.Task) bool { return !c.notOnHold(task) }):
		return "Nothing is left that can be done while tasks are on hold: `collab task list --label on-hold` shows them."
	case stuck > 0:
		return fmt.Sprintf("Nothing is left that can be done: %d failed, and %s cannot start.", counts[claims.Failed], text.Count(stuck, "task"))
	case slices.ContainsFunc(open, c.matches):
		return "Nothing is left that your role takes."
	case len(open) > 0:
		return "Nothing is left that matches."
	default:
		return fmt.Sprintf("Nothing is left to do: %d done, %d failed.", counts[claims.Done], counts[claims.Failed])
	}
}
