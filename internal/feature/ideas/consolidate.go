package ideas

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"collab/brainstorm"
	"collab/claims"
	"collab/gitstate/tree"
	"collab/internal/adapter/provider"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Consolidate turns the pending ideas into tasks: by the caller's plan, by a provider's, or by none.
var Consolidate = ops.Flow(spec.Op{
	Name: "brainstorm consolidate", Summary: "turn the pending ideas into tasks", FileLimit: text.MaxImport,
	Details: "Without a plan, each idea becomes a task and near-duplicates are merged.\nTo write a plan, start with --begin and finish with --plan; or have a model write it, with --agent.",
	Tool:    spec.Tool{Name: "brainstorm", Action: "consolidate", About: "check a plan and add its tasks; without one, each idea becomes a task"},
}, func(ctx context.Context, c *ops.Client, request ConsolidateRequest) (ConsolidateResult, error) {
	if request.Choice != (provider.Choice{}) {
		return consolidateByProvider(ctx, c, request)
	}
	return ops.Do(ctx, c, applyPlan, request)
}, sayConsolidated)

// ConsolidateRequest says where the plan comes from.
type ConsolidateRequest struct {
	Plan   *string `json:"plan,omitempty"    cli:"--plan FILE" help:"the plan to check and apply, as JSON or YAML"`
	DryRun bool    `json:"dry_run,omitempty" cli:"--dry-run"   help:"show what would be added, and change nothing"`
	BeginRequest
	provider.Choice
}

// Validate refuses an empty plan, and two sources for one.
func (r *ConsolidateRequest) Validate() error {
	switch {
	case r.Plan != nil && r.Choice != (provider.Choice{}):
		return fault.New(fault.Invalid, "--plan and --agent do not go together.").WithHint("See `collab brainstorm consolidate --help`.")
	case r.Plan != nil && *r.Plan == "":
		return fault.New(fault.Invalid, "The plan is empty.").WithHint("Write one from `collab brainstorm consolidate --begin`, or give none.")
	}
	return nil
}

// AddedTask is a task that a round adds.
type AddedTask struct {
	claims.Summary
	Ideas        []string `json:"ideas"`
	Contributors []string `json:"contributors"`
}

// ConsolidateResult is what a round did or, in a dry run, would do. Added is then empty.
type ConsolidateResult struct {
	Added    []string            `json:"added"`
	Tasks    []AddedTask         `json:"tasks"`
	Credited []brainstorm.Credit `json:"credited"`
	Skipped  []brainstorm.Skip   `json:"skipped"`
	// Brief is what the team's brief gains.
	Brief []string `json:"brief,omitempty"`
	// Ideas counts those that were pending.
	Ideas  int    `json:"ideas"`
	Path   string `json:"path"`
	DryRun bool   `json:"dry_run"`
	// Note says why nothing was done, or how little can be done without a plan.
	Note   string        `json:"note,omitempty"`
	Broken []tree.Broken `json:"broken"`
	// Plan is what a provider wrote. A dry run also keeps it in planFile, so that it need not be paid for twice.
	Plan     string `json:"plan,omitempty"`
	planFile string
}

// Respell has a surface spell the commands in the note.
func (r *ConsolidateResult) Respell(respell func(string) string) { r.Note = respell(r.Note) }

// applyPlan checks a plan, or makes one without a model, and pushes its tasks and its write-up together.
var applyPlan = ops.Hosted(spec.Op{Name: "brainstorm apply"}, func(ctx context.Context, c *ops.Call, request ConsolidateRequest) (_ ConsolidateResult, err error) {
	var plan *brainstorm.Plan
	if request.Plan != nil {
		if plan, err = brainstorm.ParsePlan(*request.Plan); err != nil {
			return ConsolidateResult{}, err
		}
	}
	if request.DryRun {
		c.Caller.Fresh = !c.Caller.Cached
		return ops.Look(ctx, c, func(r *ops.Reading) (ConsolidateResult, error) { return preview(r.Reader, plan) })
	}
	return ops.Transact(ctx, c, ops.Push{Label: "brainstorm consolidate"}, func(w *team.Writer) (ConsolidateResult, error) {
		if err := request.checkFree(&w.Reader); err != nil {
			return ConsolidateResult{}, err
		}
		return consolidate(w, plan)
	})
}, nil)

func preview(r *team.Reader, plan *brainstorm.Plan) (ConsolidateResult, error) {
	trial := r.Trial()
	result, err := consolidate(trial, plan)
	result.Added, result.DryRun = []string{}, true
	if held := brainstorm.CheckFree(r.View, r.Me.Agent, r.Now); held != nil {
		result.Note = strings.TrimSpace(result.Note + " " + held.Error())
	}
	return result, cmp.Or(err, trial.Tx.Err())
}

func consolidate(w *team.Writer, plan *brainstorm.Plan) (ConsolidateResult, error) {
	board, planned := w.Board(), plan != nil
	ledger := brainstorm.Open(w.View, board)
	result := ConsolidateResult{Added: []string{}, Tasks: []AddedTask{}, Ideas: len(ledger.Pending), Path: brainstorm.SummaryPath}
	result.Broken = list.OrEmpty(slices.Concat(ledger.SetAside, board.Broken()))
	if !planned {
		plan, result.Note = ledger.Automatic(), brainstorm.Unplanned
	}
	round, err := ledger.Resolve(plan)
	if err != nil {
		return ConsolidateResult{}, err
	}
	result.Credited, result.Skipped = list.OrEmpty(round.Credits), list.OrEmpty(round.Skipped)
	if round.Empty() {
		result.Note = nothingPending(ledger)
		return result, nil
	}
	drafts := make([]claims.Task, len(round.Tasks))
	for i, task := range round.Tasks {
		if task.For, err = w.Assignee(task.For); err != nil {
			return ConsolidateResult{}, fault.New(fault.Invalid, "The plan was refused, and nothing was changed: %q cannot be assigned. %w", text.Line(string(task.Title), 50), err).WithHint("%s", fault.From(err).Hint)
		}
		drafts[i] = *task.Task
	}
	added, err := claims.Add(w.Tx, w.Now, w.Me.Agent, drafts)
	if err != nil {
		return ConsolidateResult{}, err
	}
	if len(round.Conventions) > 0 {
		result.Brief = list.Map(round.Conventions, func(convention brainstorm.Convention) string { return convention.Text })
		if err := w.SetBrief(w.Session.BriefWith(result.Brief)); err != nil {
			return ConsolidateResult{}, err
		}
	}
	credit(w.Tx, board, round.Credits)
	ledger.Record(w.Tx, round, planned, w.Me.Agent, w.Now.Second())
	w.AnnounceReady(added)
	board = w.Board()
	for i, task := range added {
		result.Added = append(result.Added, task.ID)
		result.Tasks = append(result.Tasks, AddedTask{board.Summarize(task), drafts[i].Ideas, drafts[i].Contributors})
	}
	return result, nil
}

func nothingPending(ledger *brainstorm.Ledger) string {
	if number, by := ledger.Last(); number > 0 {
		return fmt.Sprintf("Nothing was added: every idea has been consolidated, last by %s in round %d.", text.Line(by, 80), number)
	}
	return "Nothing was added: there are no ideas yet. Add some with `collab brainstorm add`."
}

// credit adds ideas to tasks, and leaves their state and claims alone.
func credit(tx *tree.Tx, board claims.Board, credits []brainstorm.Credit) {
	changed := map[string]*claims.Task{}
	for _, credit := range credits {
		changed[credit.Task] = claims.Update(tx, cmp.Or(changed[credit.Task], board.Find(credit.Task)), func(task *claims.Task) {
			task.Ideas, task.Contributors = list.Union(task.Ideas, credit.Ideas), list.Union(task.Contributors, credit.Contributors)
			if body := strings.TrimSpace(string(task.Body) + "\n\nAlso from the brainstorm:\n" + credit.Quotes); len(body) <= text.MaxText {
				task.Body = tree.Text(body)
			}
		})
	}
}

func sayConsolidated(p *words.Printer, r ConsolidateResult) {
	outcome := text.Count(r.Ideas, "idea") + " into " + text.Count(len(r.Tasks), "new task")
	switch {
	case r.Ideas == 0:
	case r.DryRun:
		p.Line("This would consolidate %s. Nothing was changed.", outcome)
	default:
		p.Line("Consolidated %s, written up in %s.", outcome, r.Path)
	}
	rows := list.Map(r.Tasks, func(task AddedTask) []string {
		from := "from " + cmp.Or(text.List(task.Contributors, 5), "the plan")
		remarks := text.Join("; ", from, text.Optional("for %s", task.For), text.Optional("after %s", text.List(task.After, 5)))
		return []string{task.ID, string(task.Type), text.Line(task.Title, 60), remarks}
	})
	for _, credit := range r.Credited {
		rows = append(rows, []string{credit.Task, "exists", "gains " + text.Count(len(credit.Ideas), "idea"), "from " + text.List(credit.Contributors, 5)})
	}
	for _, convention := range r.Brief {
		rows = append(rows, []string{"", "brief", text.Line(convention, 4*words.TitleWidth)})
	}
	for _, skip := range r.Skipped {
		rows = append(rows, []string{"", "skipped", skip.Idea, words.Short(skip.Reason)})
	}
	most := 50
	if r.DryRun {
		most = len(rows)
	}
	p.Table(list.First(rows, most))
	p.More(len(rows)-most, "collab brainstorm show")
	p.Optional("%s", r.Note)
	if len(r.Added) > 0 {
		p.Advise("Take one with `collab next`.")
	}
	view.SayBroken(p, r.Broken)
	if r.planFile != "" {
		p.Advise("To apply this very plan: collab brainstorm consolidate --plan %s", text.ShellWord(r.planFile))
	}
}
