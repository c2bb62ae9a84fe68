package membership

import (
	"context"
	"strings"
	"time"

	"collab/internal/domain/session"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Brief shows or sets the team's goal and conventions. An agent's tool can only show them.
var Brief = ops.Flow(spec.Op{
	Name: "brief", Summary: "show or set the team's goal and conventions", ReadOnly: true,
	Details: `Every agent and latecomer is given it. FILE replaces it; - is standard input, and "" removes it.`,
	Tool:    spec.Tool{Name: "show", Action: "brief", About: "the team's goal and conventions"},
}, func(ctx context.Context, c *ops.Client, request BriefRequest) (BriefResult, error) {
	if request.Text == nil {
		return ops.Do(ctx, c, readBrief, ops.None{})
	}
	return ops.Do(ctx, c, setBrief, *request.Text)
}, sayBrief)

// BriefRequest may have a new brief.
type BriefRequest struct {
	Text *string `json:"-" cli:"[FILE]"`
}

// BriefResult is the brief as it stands.
type BriefResult struct {
	Brief    string          `json:"brief"`
	Deadline time.Time       `json:"deadline,omitzero"`
	Freeze   *session.Freeze `json:"freeze,omitempty"`
	// Set says that this call stored it.
	Set bool `json:"set,omitempty"`
	view.Age
}

var readBrief = ops.Read(spec.Op{Name: "brief show"}, func(r *team.Reader, _ ops.None) (BriefResult, error) {
	return briefOf(r.Session), nil
}, nil)

var setBrief = ops.Write(spec.Op{Name: "brief set"}, func(w *team.Writer, brief string) (BriefResult, error) {
	err := w.SetBrief(strings.TrimSpace(text.Newlines(brief)))
	result := briefOf(w.Session)
	result.Set = true
	return result, err
}, nil)

func briefOf(s *session.Session) BriefResult {
	return BriefResult{Brief: string(s.Brief), Deadline: s.Deadline, Freeze: s.Freeze}
}

func sayBrief(p *words.Printer, r BriefResult) {
	if r.Brief == "" {
		p.Line("The team has no brief. Give it its goal and conventions with `collab brief FILE`.")
	} else if r.Set {
		p.Line("The brief is set. Every agent and latecomer is given it.")
		r.Brief = "" // They have just written it.
	}
	if r.Freeze != nil {
		p.Line("%s", r.Freeze)
	}
	view.SayBrief(p, r.Brief, r.Deadline)
}
