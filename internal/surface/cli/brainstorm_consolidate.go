package cli

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"collab/brainstorm"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/ops"
)

func consolidateCommand() command {
	return command{
		name: "consolidate", summary: "turn the pending ideas into tasks", run: runConsolidate,
		details: "Without a plan, each idea becomes a task and near-duplicates are merged.\nTo write a plan, start with --begin and finish with --plan; or have a model write it, with --agent.",
		options: append([]cli.Flag{
			value("plan", "check and apply the plan in `FILE`, JSON or YAML"),
			toggle("dry-run", "show what would be added, and change nothing"),
			toggle("schema", "print the JSON Schema of a plan"),
			toggle("begin", "tell the team that you are at it, and print what to write a plan from"),
			toggle("cancel", "tell the team that you have stopped"),
			toggle("steal", "go ahead although someone else is consolidating"),
		}, providerOptions()...),
	}
}

func runConsolidate(in *invocation) (err error) {
	o := in.options
	unset := func(name string) bool { return !o.IsSet(name) }
	provider := cmp.Or(append(slices.DeleteFunc([]string{"agent", "model", "command"}, unset), "agent")...)
	for _, exclusive := range [][]string{{"plan", "schema", "begin", "cancel", provider}, {"dry-run", "begin", "cancel"}} {
		if given := slices.DeleteFunc(exclusive, unset); len(given) > 1 {
			return fault.New(fault.Invalid, "--%s and --%s do not go together.", given[0], given[1]).WithHint("See `collab brainstorm consolidate --help`.")
		}
	}
	switch {
	case o.Bool("schema"):
		schema, err := brainstorm.Schema()
		if err != nil {
			return err
		}
		return show(in, schema, func(p *printer, schema json.RawMessage) { p.line("%s", schema) })
	case o.IsSet(provider):
		return runConsolidateByAgent(in)
	case o.Bool("begin"):
		return runConsolidateBegin(in)
	case o.Bool("cancel"):
		return do(in, ops.ConsolidateCancel, ops.None{}, func(p *printer, r ops.ConsolidateCancelResult) {
			if r.Released {
				p.line("You are no longer consolidating.")
			} else {
				p.line("You were not consolidating; nothing changed.")
			}
		})
	}
	request := ops.ConsolidateRequest{DryRun: o.Bool("dry-run"), Steal: o.Bool("steal")}
	if request.Plan, err = in.file(o.String("plan"), text.MaxImport); err != nil {
		return err
	}
	if o.IsSet("plan") && request.Plan == "" {
		return fault.New(fault.Invalid, "The plan is empty.").WithHint("Write one from `collab brainstorm consolidate --begin`, or leave out --plan.")
	}
	return do(in, ops.Consolidate, request, printConsolidated)
}

func runConsolidateByAgent(in *invocation) (err error) {
	request := ops.ConsolidateByAgentRequest{DryRun: in.options.Bool("dry-run"), Steal: in.options.Bool("steal")}
	if request.ProviderChoice, err = providerChoice(in); err != nil {
		return err
	}
	result, err := call(in, ops.ConsolidateByAgent, request)
	if err != nil {
		return err
	}
	var kept string
	if request.DryRun && result.Plan != "" && !in.json() {
		kept = filepath.Join(in.client.Service.Dir, "plan.json")
		if err := disk.Cache(kept, []byte(result.Plan)); err != nil {
			return err
		}
	}
	return show(in, result, func(p *printer, r ops.ConsolidateByAgentResult) {
		if printConsolidated(p, r.ConsolidateResult); kept != "" {
			p.line("To apply this very plan: collab brainstorm consolidate --plan %s", text.ShellWord(kept))
		}
	})
}

// planBrief is all that the writer of a plan needs, in one object.
type planBrief struct {
	ops.ConsolidateBeginResult
	Schema json.RawMessage `json:"schema"`
}

func runConsolidateBegin(in *invocation) (err error) {
	var brief planBrief
	if brief.Schema, err = brainstorm.Schema(); err != nil {
		return err
	}
	if brief.ConsolidateBeginResult, err = call(in, ops.ConsolidateBegin, ops.ConsolidateBeginRequest{Steal: in.options.Bool("steal")}); err != nil {
		return err
	}
	return show(in, brief, printBrief)
}

func printBrief(p *printer, brief planBrief) {
	defer p.freshness(ops.Freshness{Broken: brief.Broken})
	if len(brief.Ideas) == 0 {
		p.line("No ideas are pending, so there is nothing to plan.")
		return
	}
	p.line("For %s the team is told that you are consolidating. Finish with `collab brainstorm consolidate --plan FILE`.", text.Span(brainstorm.LeaseLength))
	p.heading("Rules")
	p.line("%s", brief.Rules)
	p.heading("Ideas (basis %s)", brief.Basis)
	for _, idea := range brief.Ideas {
		p.line("  %s", strings.TrimSpace(idea.ID+"  "+short(idea.Topic)))
		p.quote(idea.Text)
	}
	var rows [][]string
	for _, task := range brief.Tasks {
		rows = append(rows, []string{task.ID, task.State, short(task.Title)})
	}
	if len(rows) > 0 {
		p.heading("Existing tasks")
		p.table(rows)
	}
	p.heading("Schema")
	p.line("%s", brief.Schema)
}

func printConsolidated(p *printer, r ops.ConsolidateResult) {
	const most = 50
	outcome := text.Count(r.Ideas, "idea") + " into " + text.Count(len(r.Tasks), "new task")
	switch {
	case r.Ideas == 0:
	case r.DryRun:
		p.line("This would consolidate %s. Nothing was changed.", outcome)
	default:
		p.line("Consolidated %s, written up in %s.", outcome, r.Path)
	}
	var rows [][]string
	for _, task := range r.Tasks {
		remarks := "from " + text.List(task.Contributors, 5)
		if len(task.Contributors) == 0 {
			remarks = "from the plan"
		}
		if len(task.After) > 0 {
			remarks += "; after " + text.List(task.After, 5)
		}
		rows = append(rows, []string{task.ID, task.Type, text.Line(task.Title, 60), remarks})
	}
	for _, credit := range r.Credited {
		rows = append(rows, []string{credit.Task, "exists", "gains " + text.Count(len(credit.Ideas), "idea"), "from " + text.List(credit.Contributors, 5)})
	}
	for _, skip := range r.Skipped {
		rows = append(rows, []string{"", "skipped", skip.Idea, short(skip.Reason)})
	}
	if r.DryRun || len(rows) <= most {
		p.table(rows)
	} else {
		p.table(rows[:most])
		p.line("  and %d more: collab brainstorm show", len(rows)-most)
	}
	if r.Note != "" {
		p.line("%s", r.Note)
	}
	if len(r.Added) > 0 {
		p.line("Take one with `collab next`.")
	}
	p.freshness(ops.Freshness{Broken: r.Broken})
}
