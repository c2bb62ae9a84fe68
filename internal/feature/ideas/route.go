package ideas

import (
	"fmt"

	"collab/brainstorm"
	"collab/internal/domain/presence"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Route picks the participant whose brainstorm input fits a text best.
var Route = ops.Read(spec.Op{Name: "route", Summary: "name the person whose ideas fit a text best"}, route, sayRoute)

// RouteRequest is a question or a piece of work.
type RouteRequest struct {
	Text string `json:"text" cli:"TEXT..." check:"the text"`
}

// RouteResult is a handle or "all", with everyone's score, best first.
type RouteResult struct {
	To     string                 `json:"to"`
	Scores []brainstorm.Candidate `json:"scores"`
	view.Freshness
}

func route(r *team.Reader, request RouteRequest) (RouteResult, error) {
	to, scores := brainstorm.Route(r.View, request.Text, r.Candidates(""))
	return RouteResult{To: to, Scores: scores}, nil
}

func sayRoute(p *words.Printer, r RouteResult) {
	switch {
	case r.To != presence.Everyone:
		p.Line("%s", r.To)
	case len(r.Scores) > 0 && r.Scores[0].Score > 0:
		p.Line("all (a near tie)")
	default:
		p.Line("all (nobody's ideas fit)")
	}
	p.Table(list.Map(r.Scores, func(c brainstorm.Candidate) []string {
		return []string{c.Handle, fmt.Sprintf("%.2f", c.Score), fmt.Sprintf("similarity %.2f, %s", c.Similarity, text.Count(c.Claims, "claim"))}
	}))
}
