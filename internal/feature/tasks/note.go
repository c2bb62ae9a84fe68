package tasks

import (
	"collab/claims"
	"collab/internal/domain/inbox"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
)

// Note adds to any task's notes, and tells its holder.
var Note = ops.Write(spec.Op{
	Name: "task note", Summary: "leave a note on any task; its holder is told",
	Tool:   spec.Tool{Name: "message", Action: "note", About: "leave a note on any task, for whoever builds it; needs the remote"},
	Action: spec.Action{Label: "Note", Key: "t"},
}, note, func(p *words.Printer, task claims.Summary) {
	p.Line("Noted on %s: %s", task.ID, words.Short(task.Title))
})

// NoteRequest is something for whoever builds a task.
type NoteRequest struct {
	ID   string `json:"id"   cli:"ID"      view:"-" help:"a task's id, like T4"`
	Text string `json:"text" cli:"TEXT..." view:"Your note" check:"the note"`
}

func note(w *team.Writer, request NoteRequest) (claims.Summary, error) {
	task, err := w.Board().Task(request.ID)
	if err != nil {
		return claims.Summary{}, err
	}
	task = claims.Annotate(w.Tx, task, w.Me.Agent, w.Now.Second(), request.Text)
	w.Event("noted", task.ID, "left a note on %s", task.Label())
	summary := w.Board().Summarize(task)
	if summary.Holder != "" {
		w.Notify(summary.Holder, inbox.Note, task.ID, "A note on %s: %s", task.ID, text.Line(request.Text, 1000))
	}
	return summary, nil
}
