package ideas

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"collab/brainstorm"
	"collab/gitstate/tree"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Begin takes or renews the consolidation lease, which tells others that the caller is writing a plan.
var Begin = ops.Write(spec.Op{
	Name: "brainstorm consolidate --begin", Summary: "tell the team that you are at it, and print what to write a plan from",
	Tool: spec.Tool{Name: "brainstorm", Action: "begin", About: "tell the team that you are consolidating, and get the ideas, and the rules and schema of a plan"},
}, begin, sayBrief)

// BeginRequest asks for the consolidation lease.
type BeginRequest struct {
	Steal bool `json:"steal,omitempty" cli:"--steal" mcp:"-" help:"go ahead although someone else is consolidating"`
}

// BeginResult is what to write a plan from. Without ideas there is no lease.
type BeginResult struct {
	brainstorm.Brief
	ExpiresAt time.Time       `json:"expires_at,omitzero"`
	Broken    []tree.Broken   `json:"broken"`
	Schema    json.RawMessage `json:"schema"`
}

func begin(w *team.Writer, request BeginRequest) (BeginResult, error) {
	ledger := brainstorm.Open(w.View, w.Board())
	schema, err := brainstorm.Schema()
	result := BeginResult{Brief: ledger.Brief(), Broken: ledger.SetAside, Schema: schema}
	result.TeamBrief, result.People = string(w.Session.Brief), w.Roster().Present()
	if err != nil || len(ledger.Pending) == 0 {
		return result, err
	}
	if err := request.checkFree(&w.Reader); err != nil {
		return BeginResult{}, err
	}
	result.ExpiresAt = brainstorm.Take(w.Tx, w.Me.Agent, w.Now).ExpiresAt()
	return result, nil
}

func (b BeginRequest) checkFree(r *team.Reader) error {
	if b.Steal {
		return nil
	}
	return brainstorm.CheckFree(r.View, r.Me.Agent, r.Now)
}

func sayBrief(p *words.Printer, brief BeginResult) {
	defer view.SayBroken(p, brief.Broken)
	if len(brief.Ideas) == 0 {
		p.Line("No ideas are pending, so there is nothing to plan.")
		return
	}
	p.Line("For %s the team is told that you are consolidating. Finish with `collab brainstorm consolidate --plan FILE`.", text.Span(brainstorm.LeaseLength))
	p.Heading("Rules")
	p.Line("%s", brief.Rules)
	p.Section(brief.TeamBrief, "The team's brief so far")
	p.Heading("People: %s", text.List(brief.People, 100))
	p.Heading("Ideas (basis %s)", brief.Basis)
	for _, idea := range brief.Ideas {
		p.Line("  %s", strings.TrimSpace(idea.ID+"  "+words.Short(idea.Topic)))
		p.Quote(idea.Text)
	}
	p.Part("Existing tasks", list.Map(brief.Tasks, view.TaskRow))
	p.Heading("Schema")
	saySchema(p, brief.Schema)
}

// Schema describes a plan. It needs no client.
var Schema = ops.Flow(spec.Op{Name: "brainstorm consolidate --schema", Summary: "print the JSON Schema of a plan", ReadOnly: true},
	func(context.Context, *ops.Client, ops.None) (json.RawMessage, error) { return brainstorm.Schema() }, saySchema)

// saySchema indents it again, since it is compact once it has crossed from the daemon.
func saySchema(p *words.Printer, schema json.RawMessage) {
	indented, _ := json.MarshalIndent(schema, "", "  ") // It is valid JSON.
	p.Line("%s", indented)
}

// Cancel gives the consolidation lease up.
var Cancel = ops.Write(spec.Op{
	Name: "brainstorm consolidate --cancel", Summary: "tell the team that you have stopped",
	Tool: spec.Tool{Name: "brainstorm", Action: "cancel", About: "say that you have stopped consolidating"},
}, func(w *team.Writer, _ ops.None) (CancelResult, error) {
	return CancelResult{Released: brainstorm.Release(w.Tx, w.Me.Agent)}, nil
}, func(p *words.Printer, r CancelResult) {
	if r.Released {
		p.Line("You are no longer consolidating.")
	} else {
		p.Line("You were not consolidating; nothing changed.")
	}
})

// CancelResult says whether the caller had the lease.
type CancelResult struct {
	Released bool `json:"released"`
}
