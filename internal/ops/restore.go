package ops

import (
	"cmp"
	"context"
	"slices"

	"collab/claims"
	"collab/gitstate"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	recovery "collab/recover"
)

// generationLeap puts a restored branch's generations above any that this clone may have missed.
const generationLeap = 1000

// restore pushes the last known files: as a new root, or over a session that has taken their place.
// If a teammate got there first, theirs stands.
func (m *mending) restore(ctx context.Context) error {
	call, err := m.client.Service.rejoin(ctx, m.client.Caller, m.participant)
	if err != nil {
		return err
	}
	engine := call.link.engine
	last, err := engine.Cached()
	if m.result.Class == recovery.SessionReplaced {
		last = engine.Superseded()
	}
	if last == nil {
		return cmp.Or(err, error(fault.New(fault.NoSession, "This clone has no copy of the session.").WithHint("Run `collab recover` on a teammate's clone.")))
	}
	job := gitstate.Job{ID: gitstate.NewID(), Creates: true, Run: func(tx *gitstate.Tx) ([]byte, error) {
		return []byte("{}"), call.restoreInto(tx, last.View())
	}}
	defer engine.Forget(job.ID)
	if outcome := engine.Write(ctx, job)[0]; outcome.Err != nil {
		return call.explain(outcome.Err)
	}
	m.note("Restored as it stood at %s. Teammates adopt it at their next command.", last.Commit.Time.Format("2006-01-02 15:04 UTC"))
	return engine.Acknowledge()
}

func (c *Call) restoreInto(tx *gitstate.Tx, last *gitstate.View) error {
	var usurper *session.Session
	var newTasks []claims.Task
	if len(tx.List("")) > 0 {
		var err error
		if usurper, _, err = session.Read(&tx.View); err != nil || usurper.Continues(c.participant.StartedAt) {
			return err
		}
		newTasks = claims.Unnumbered(&tx.View)
		// Numbered records of the two sessions would collide. The new one's stay in the history.
		for _, entry := range tx.List("") {
			if !slices.Contains([]string{"people", "agents", "roles"}, entry.Name) {
				tx.Delete(entry.Name)
			}
		}
	}
	last.Walk(tx.Put)
	s, err := c.state(&tx.View, c.identity())
	if err = cmp.Or(last.Err(), err); err != nil {
		return err
	}
	s.Tx = tx
	floor := s.raiseGenerations()
	if _, err := claims.Import(tx, s.Now, s.Me.Agent, newTasks); err != nil {
		return err
	}
	s.Event("restored", "", "restored the deleted branch, with %s", text.Count(len(s.Board().Tasks()), "task"))
	return session.Update(tx, func(record *session.Session) {
		if record.Epoch, record.GenerationFloor = record.Epoch+1, floor; usurper != nil {
			record.Absorbed = append(slices.Clip(record.Absorbed), usurper.StartedAt)
		}
	})
}

func (s *State) raiseGenerations() (floor int) {
	floor = s.Session.GenerationFloor
	for _, task := range s.Board().Tasks() {
		floor = max(floor, task.Generation)
	}
	floor += generationLeap
	var holders []claims.Actor
	for _, claim := range claims.All(s.View) {
		if holder := (claims.Actor{Agent: claim.Holder, Clone: claim.Clone}); !slices.Contains(holders, holder) {
			holders = append(holders, holder)
			claims.Resume(s.Tx, s.Now, holder, holder, floor)
		}
	}
	return floor
}
