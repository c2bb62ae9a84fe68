package team

import (
	"slices"

	"collab/brainstorm"
	"collab/claims"
	"collab/internal/domain/presence"
	"collab/internal/leaf/lease"
)

// Candidates are the people in the session, but for one, with how many tasks each holds.
func (r *Reader) Candidates(except string) (people []brainstorm.Candidate) {
	active := map[string]int{}
	for _, claim := range claims.All(r.View) {
		if claim.Standing(r.Now) != lease.Expired {
			active[presence.Handle(claim.Holder)]++
		}
	}
	for _, handle := range r.Roster().Present() {
		if handle != except {
			people = append(people, brainstorm.Candidate{Handle: handle, Claims: active[handle]})
		}
	}
	return people
}

// bestReady picks among the most urgent ready tasks whose paths are free. It prefers one that the
// caller proposed, then one that fits the caller's ideas, and otherwise keeps the board's order.
func (r *Reader) bestReady(board claims.Board) *claims.Task {
	ready, reserved := board.Ready(), claims.Reserved(r.View).Against(r.Me.Agent, r.Now)
	profile := brainstorm.ProfileOf(r.View, r.Me.Handle)
	preferences := []func(*claims.Task) bool{
		func(task *claims.Task) bool { return slices.Contains(task.Contributors, r.Me.Handle) },
		func(task *claims.Task) bool { return profile.Fits(string(task.Title)) },
		func(*claims.Task) bool { return true },
	}
	for len(ready) > 0 {
		equallyUrgent := 1
		for equallyUrgent < len(ready) && ready[equallyUrgent].Priority == ready[0].Priority {
			equallyUrgent++
		}
		for _, preferred := range preferences {
			for _, task := range ready[:equallyUrgent] {
				if preferred(task) && !reserved.InTheWayOf(task) {
					return task
				}
			}
		}
		ready = ready[equallyUrgent:]
	}
	return nil
}
