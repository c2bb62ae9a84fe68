package membership

import (
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
)

// Freeze stops all work but fixes. Like Thaw it is for people, and has no tool.
var Freeze = ops.Write(spec.Op{
	Name: "freeze", Summary: "let only tasks labelled fix be claimed or landed",
	Details: "Holders keep their tasks, and can still commit and checkpoint. Everyone is told.",
	Action:  spec.Action{Label: "Freeze", Key: "F", Note: "Only tasks labelled fix can then be claimed or landed. Everyone is told."},
}, func(w *team.Writer, request FreezeRequest) (FreezeResult, error) {
	changed, err := w.Freeze(request.Reason)
	return FreezeResult{Frozen: true, Freeze: w.Session.Freeze, Already: !changed}, err
}, func(p *words.Printer, r FreezeResult) {
	p.Line("%s", r.Freeze)
	p.Advise("End it with `collab thaw`.")
})

// Thaw ends a freeze.
var Thaw = ops.Write(spec.Op{
	Name: "thaw", Summary: "end the freeze",
	Action: spec.Action{Label: "Thaw", Key: "F", Note: "Any task can be claimed and landed again. Everyone is told."},
}, func(w *team.Writer, _ ops.None) (FreezeResult, error) {
	if w.Me.ByModel && w.Session.Freeze != nil {
		return FreezeResult{}, fault.New(fault.Frozen, "Only a person can end a freeze, and this is a coding agent's shell.").
			WithHint("Ask the user to run `collab thaw` in a terminal of their own.")
	}
	changed, err := w.Thaw()
	return FreezeResult{Already: !changed}, err
}, func(p *words.Printer, r FreezeResult) {
	if r.Already {
		p.Line("Work was not frozen; nothing changed.")
	} else {
		p.Line("The freeze is over, and everyone has been told.")
	}
})

// FreezeRequest may say why.
type FreezeRequest struct {
	Reason string `json:"reason,omitempty" cli:"[REASON...]" view:"Why" check:"the reason"`
}

// FreezeResult says whether work is frozen now.
type FreezeResult struct {
	Frozen bool            `json:"frozen"`
	Freeze *session.Freeze `json:"freeze,omitempty"`
	// Already says that nothing changed.
	Already bool `json:"already,omitempty"`
}
