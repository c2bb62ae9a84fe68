package team

import (
	"slices"
	"strings"

	"collab/brainstorm"
	"collab/claims"
	"collab/internal/domain/presence"
)

// A chooser judges tasks for the caller.
type chooser struct {
	*Reader
	board     claims.Board
	matches   func(*claims.Task) bool
	notOnHold func(*claims.Task) bool
	role      presence.Role
	reserved  claims.Reservations
	// others are the other agents that are there, and idle the handles of those that hold nothing.
	others []string
	idle   []string
}

// Resolve gives a match's For its one spelling, and refuses a name that nobody has.
func (r *Reader) Resolve(match claims.Match) (_ claims.Match, err error) {
	match.For, err = r.Assignee(match.For)
	return match, err
}

// Assignee reads who a task is for: a person, an agent, "me", or nobody.
func (r *Reader) Assignee(name string) (string, error) {
	switch {
	case name == "":
		return "", nil
	case presence.Normal(name) == "me" && r.Me.Handle != "" && r.Roster().Person(name) == nil:
		return r.Me.Handle, nil
	default:
		return r.Roster().Known(name)
	}
}

func (r *Reader) chooser(match claims.Match, skip []string) (*chooser, error) {
	match, err := r.Resolve(match)
	if err != nil {
		return nil, err
	}
	matches := match.Matcher()
	c := &chooser{Reader: r, board: r.Board(), role: r.Role(), reserved: claims.Reserved(r.View).Against(r.Me.Agent, r.Now)}
	askedForHeld := slices.ContainsFunc(match.Labels, func(label string) bool { return strings.EqualFold(label, claims.HoldLabel) })
	c.notOnHold = func(task *claims.Task) bool {
		return askedForHeld || !task.HasLabel(claims.HoldLabel) || c.board.Claim(task.ID) != nil
	}
	c.matches = func(task *claims.Task) bool {
		return !slices.Contains(skip, task.ID) && matches(task) && c.notOnHold(task)
	}
	for _, agent := range r.Roster().Agents {
		held := r.Holdings(agent)
		if state, _ := agent.Present(r.Now, held); agent.ID == r.Me.Agent || state == presence.Left || state == presence.Offline {
			continue
		}
		c.others = append(c.others, agent.ID)
		if !held.Any {
			c.idle = append(c.idle, presence.Handle(agent.ID))
		}
	}
	return c, nil
}

// Role is the caller's. Without one, or with one that is gone, it limits nothing.
func (r *Reader) Role() (role presence.Role) {
	if agent := r.Roster().Agent(r.Me.Agent); agent != nil && agent.Role != "" {
		role, _ = presence.FindRole(r.View, agent.Role)
	}
	return role
}

// roleTakes reports whether a role lets the caller have a task. What is assigned to it, it may always have.
func (r *Reader) roleTakes(role presence.Role, task *claims.Task) bool {
	return len(role.Takes) == 0 || task.AssignedTo(r.Me.Agent) || slices.Contains(role.Takes, string(task.Type)) || slices.ContainsFunc(role.Takes, task.HasLabel)
}

func (c *chooser) wants(task *claims.Task) bool { return c.matches(task) && c.roleTakes(c.role, task) }

// obstacle is empty if the caller may take a ready task.
func (c *chooser) obstacle(task *claims.Task) Obstacle {
	mine := task.AssignedTo(c.Me.Agent)
	switch {
	case c.Session.Freeze != nil && !task.IsFix():
		return Frozen
	case task.For != "" && !mine && slices.ContainsFunc(c.others, task.AssignedTo):
		return Assigned
	case c.Me.ByModel && task.IsDispute() && !mine:
		return Disputed
	case c.reserved.InTheWayOf(task):
		return Reserved
	default:
		return ""
	}
}

func (c *chooser) claimable(task *claims.Task) bool { return c.wants(task) && c.obstacle(task) == "" }

// preference orders equally urgent tasks; higher is better.
func (c *chooser) preference(task *claims.Task) int {
	const forOthers, forAnyone, proposed, assigned, rework = 0, 1, 2, 3, 4
	switch {
	case len(task.Rework) > 0:
		return rework
	case task.AssignedTo(c.Me.Agent):
		return assigned
	case slices.Contains(task.Contributors, c.Me.Handle):
		return proposed
	case slices.ContainsFunc(task.Contributors, func(handle string) bool { return slices.Contains(c.idle, handle) }):
		return forOthers
	default:
		return forAnyone
	}
}

// best picks the most urgent task that the caller can take. Among those it goes by preference, then
// by the longest chain, then by what fits the caller's ideas, and then by age.
func (c *chooser) best() (best *claims.Task) {
	profile := brainstorm.ProfileOf(c.View, c.Me.Handle)
	var bestPreference int
	var bestFits bool
	for _, task := range c.board.Ready() {
		if best != nil && task.Priority < best.Priority {
			break
		}
		preference := c.preference(task)
		better := best == nil || preference > bestPreference ||
			preference == bestPreference && !bestFits && c.board.Chain(task) == c.board.Chain(best) && profile.Fits(string(task.Title))
		if better && c.claimable(task) {
			best, bestPreference, bestFits = task, preference, profile.Fits(string(task.Title))
		}
	}
	return best
}
