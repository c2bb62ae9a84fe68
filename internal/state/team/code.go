package team

import "collab/claims"

// BaseOf is a task's own base, or else the team's. Empty means the remote's default branch.
func (r *Reader) BaseOf(id string) string {
	if id == "" {
		return r.Session.Base
	}
	if task := r.Board().Find(id); task != nil && task.Base != "" {
		return task.Base
	}
	return r.Session.Base
}

// ResponsibleFor is a task's holder, or whoever put it up for review.
func (r *Reader) ResponsibleFor(id string) string {
	board := r.Board()
	if claim := board.Claim(id); claim != nil {
		return claim.Holder
	}
	if task := board.Find(id); task != nil && task.Status == claims.Review {
		return task.FinishedBy
	}
	return ""
}
