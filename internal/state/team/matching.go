package team

import (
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
