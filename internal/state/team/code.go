package team

import (
	"collab/claims"
	"collab/internal/domain/session"
)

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

// SetBase gives a task a base of its own, or with "" the team's. An older collab would ignore
// that and land the task elsewhere, so the session's format rises.
func (w *Writer) SetBase(task *claims.Task, base string) (*claims.Task, error) {
	if base != "" && w.Session.Format < session.Format {
		if err := w.ChangeSession(func(record *session.Session) { record.Format = session.Format }); err != nil {
			return nil, err
		}
	}
	return claims.Update(w.Tx, task, func(t *claims.Task) { t.Base = base }), nil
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

// RunsJobOn reports whether the caller is a job of `collab run` that has begun an attempt on the task.
func (r *Reader) RunsJobOn(task *claims.Task) bool {
	agent := r.Roster().Agent(r.Me.Agent)
	return agent != nil && agent.Job != nil && agent.Job.Task == task.ID
}
