package decisions

import (
	"slices"

	"collab/brainstorm"
	"collab/claims"
	"collab/flags"
	"collab/internal/domain/presence"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Add records a decision on a task that the caller holds.
var Add = ops.Queued(spec.Op{
	Name: "flag add", Summary: "record what you chose while working on a task that you hold",
	Tool: spec.Tool{Name: "flag", Action: "add", About: "record a choice that you made, then go on; people may override it later"},
}, checkHeld, add, func(p *words.Printer, result AddResult) {
	if result.Queued {
		p.Line("Queued flag %s on %s; it goes out once the remote can be reached. Carry on.", result.ID, result.Task)
	} else {
		p.Line("Flagged %s on %s, for %s to review. Carry on.", result.ID, result.Task, words.Short(text.List(result.Notified, 5)))
	}
})

// AddRequest is a choice that the caller has made, and goes on with.
type AddRequest struct {
	Task         string   `json:"task"                   cli:"TASK"               help:"a task that you hold, like T4"`
	Decision     string   `json:"decision"               cli:"DECISION..."        help:"what you chose"`
	Why          string   `json:"why,omitempty"          cli:"--why TEXT"         help:"the reason"`
	Alternatives []string `json:"alternatives,omitempty" cli:"--alternative TEXT" help:"what else you considered"`
}

func (r *AddRequest) draft() flags.Draft {
	return flags.Draft{Task: r.Task, Decision: r.Decision, Why: r.Why, Alternatives: r.Alternatives}
}

// Validate checks the texts.
func (r *AddRequest) Validate() error { return r.draft().Check() }

// AddResult is a flag that the remote has, or that is queued.
type AddResult struct {
	view.Receipt
	Task     string   `json:"task"`
	Notified []string `json:"notified"`
}

func checkHeld(r *team.Reader, request AddRequest) error {
	task, _, err := r.Board().Fence(r.Me.Actor, request.Task, 0)
	if !fault.Is(err, fault.NotHeld, fault.Held, fault.Finished) {
		return err
	}
	return fault.From(err).WithHint("A flag is for a choice made while working on a task that you hold. Claim %s first, or ask a person: collab ask auto \"...\"", task.ID)
}

func add(w *team.Writer, request AddRequest) (AddResult, error) {
	draft := request.draft()
	if task := w.Board().Find(request.Task); task != nil {
		draft.Task, draft.Reviewers = task.ID, reviewers(&w.Reader, task, request.Decision)
	}
	flag, err := w.RaiseFlag(draft)
	if err != nil {
		return AddResult{}, err
	}
	return AddResult{Receipt: view.Receipt{ID: flag.ID}, Task: flag.Task, Notified: flag.Reviewers}, nil
}

// reviewers are a task's contributors or, if none is in the session, the best stand-in.
func reviewers(r *team.Reader, task *claims.Task, decision string) []string {
	people := r.Roster().Present()
	present := func(handle string) bool { return slices.Contains(people, handle) }
	contributors := list.Map(task.Contributors, func(name string) string { return presence.Handle(presence.Normal(name)) })
	if slices.ContainsFunc(contributors, present) {
		return contributors
	}
	if _, scores := brainstorm.Route(r.View, string(task.Title)+"\n"+decision, r.Candidates(r.Me.Handle)); len(scores) > 0 && scores[0].Score > 0 {
		return []string{scores[0].Handle}
	}
	if creator := presence.Handle(task.CreatedBy); creator != r.Me.Handle && present(creator) {
		return []string{creator}
	}
	return []string{presence.Everyone}
}
