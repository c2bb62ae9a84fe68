package team

import (
	"cmp"

	"collab/claims"
	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/domain/session"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// ChangeSession updates the session's record, and this Writer's view of it.
func (w *Writer) ChangeSession(change func(*session.Session)) error {
	return session.Update(w.Tx, func(record *session.Session) {
		change(record)
		w.Session = record
	})
}

// CheckMayLand refuses a landing in a freeze, unless it is a fix, and while the team's settings cannot be read.
func (r *Reader) CheckMayLand(task *claims.Task) error {
	return cmp.Or(r.Session.CheckReadable(), r.Session.CheckThawed(task.IsFix()))
}

// Ready lists the tasks that can be claimed: in a freeze, only the fixes.
func (r *Reader) Ready() []*claims.Task {
	if r.Session.Freeze == nil {
		return r.Board().Ready()
	}
	return list.Keep(r.Board().Ready(), (*claims.Task).IsFix)
}

// Freeze begins a freeze, or gives the one in force a new reason.
func (w *Writer) Freeze(reason string) (changed bool, err error) {
	freeze := &session.Freeze{By: w.Me.Agent, At: w.Now.Second(), Reason: tree.Text(text.Line(reason, session.MaxReason))}
	if current := w.Session.Freeze; current != nil && (freeze.Reason == "" || freeze.Reason == current.Reason) {
		return false, nil
	}
	w.Event("froze", "", "froze the work%s", text.Optional(": %s", string(freeze.Reason)))
	w.tellEveryone(inbox.Freeze, freeze.String()+" Keep your task and your commits until the thaw.")
	return true, w.ChangeSession(func(record *session.Session) { record.Freeze = freeze })
}

// Thaw ends a freeze, and wakes those who wait for it.
func (w *Writer) Thaw() (changed bool, err error) {
	if w.Session.Freeze == nil {
		return false, nil
	}
	w.Event("thawed", "", "ended the freeze")
	w.tellEveryone(inbox.Thaw, "The freeze is over: any task can be claimed and landed again.")
	return true, w.ChangeSession(func(record *session.Session) { record.Freeze = nil })
}

// SetBrief replaces the team's brief, and tells those who work by the old one.
func (w *Writer) SetBrief(brief string) error {
	if err := session.CheckBrief(brief); err != nil || brief == string(w.Session.Brief) {
		return err
	}
	w.Event("brief", "", "changed the team's brief")
	holders := list.Map(claims.All(w.View), func(claim *claims.Claim) string { return claim.Holder })
	if holders = list.Without(list.Distinct(holders), w.Me.Agent); len(holders) > 0 {
		w.Post(inbox.Message{Kind: inbox.Brief, Agents: holders, Text: "The team's brief has changed. Read it again: `collab brief`."})
	}
	return w.ChangeSession(func(record *session.Session) { record.Brief = tree.Text(brief) })
}

// tellEveryone names each agent, which makes the notice urgent. Latecomers learn it when they join.
func (w *Writer) tellEveryone(kind inbox.Kind, notice string) {
	var agents []string
	for _, agent := range w.Roster().Agents {
		if !agent.Left && agent.ID != w.Me.Agent {
			agents = append(agents, agent.ID)
		}
	}
	if len(agents) > 0 {
		w.Post(inbox.Message{Kind: kind, Agents: agents, Text: tree.Text(notice)})
	}
}
