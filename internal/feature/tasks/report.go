package tasks

import (
	"cmp"
	"slices"
	"time"

	"collab/claims"
	"collab/flags"
	"collab/internal/domain/landings"
	"collab/internal/domain/presence"
	"collab/internal/leaf/list"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Report accounts for the whole session.
var Report = ops.Read(spec.Op{
	Name: "report", Summary: "what was built, by whom, decided, cut and left, in Markdown",
	Tool: spec.Tool{Name: "show", Action: "report", About: "what was built and left"},
}, report, sayReport)

// ReportResult has each task once, but for those that were split: their parts stand for them.
type ReportResult struct {
	// Built is what is done, in the order in which it was finished.
	Built []Outcome `json:"built"`
	// WithoutCode is what was declared done with nothing landed. Nobody is credited with it.
	WithoutCode []Outcome `json:"without_code"`
	// Unlanded is unfinished work that someone has begun, Failed what was given up, and Left the rest.
	Unlanded []Outcome `json:"unlanded"`
	Failed   []Outcome `json:"failed"`
	Left     []Outcome `json:"left"`
	Cut      []Outcome `json:"cut"`
	// Decisions are the flags, with those that nobody has reviewed first.
	Decisions []flags.Flag `json:"decisions"`
	People    []Builder    `json:"people"`
	// Cost is in US dollars, for the Costed tasks whose cost is known.
	Cost   float64 `json:"cost,omitempty"`
	Costed int     `json:"costed,omitempty"`
	view.Freshness
}

// Outcome is what became of a task.
type Outcome struct {
	claims.Summary
	// By is who finished it, or else who last held it.
	By   string    `json:"by,omitempty"`
	At   time.Time `json:"at,omitzero"`
	Cost float64   `json:"cost,omitempty"`
	// Result is what it found, and Note the latest note, such as why it failed or was cut.
	Result string `json:"result,omitempty"`
	Note   string `json:"note,omitempty"`
	// Branch has commits that have not landed.
	Branch string `json:"branch,omitempty"`
}

// Builder is one person's share, their agents' included.
type Builder struct {
	Handle string  `json:"handle"`
	Built  int     `json:"built"`
	Cost   float64 `json:"cost,omitempty"`
}

func report(r *team.Reader, _ ops.None) (ReportResult, error) {
	board := r.Board()
	result := ReportResult{Built: []Outcome{}, WithoutCode: []Outcome{}, Unlanded: []Outcome{}, Failed: []Outcome{}, Left: []Outcome{}, Cut: []Outcome{}, People: []Builder{}}
	for _, task := range board.Tasks() {
		if task.Cost > 0 {
			result.Cost, result.Costed = result.Cost+task.Cost, result.Costed+1
		}
		switch outcome := newOutcome(r, board, task); {
		case task.Status == claims.Done && task.WithoutCode:
			result.WithoutCode = append(result.WithoutCode, outcome)
		case task.Status == claims.Done:
			result.Built = append(result.Built, outcome)
		case task.Status == claims.Cancelled && len(task.Parts) > 0:
		case task.Status == claims.Cancelled:
			result.Cut = append(result.Cut, outcome)
		case task.Status == claims.Failed:
			result.Failed = append(result.Failed, outcome)
		case outcome.Branch != "" || board.Claim(task.ID) != nil:
			result.Unlanded = append(result.Unlanded, outcome)
		default:
			result.Left = append(result.Left, outcome)
		}
	}
	slices.SortStableFunc(result.Built, func(a, b Outcome) int { return a.At.Compare(b.At) })
	for _, outcome := range result.Built {
		result.credit(outcome)
	}
	slices.SortStableFunc(result.People, func(a, b Builder) int { return b.Built - a.Built })
	open := func(flag *flags.Flag) bool { return flag.Status == flags.Open }
	all := r.Flags().All
	reviewed := slices.DeleteFunc(slices.Clone(all), open)
	result.Decisions = list.Map(slices.Concat(list.Keep(all, open), reviewed), (*flags.Flag).AsDecision)
	return result, nil
}

func newOutcome(r *team.Reader, board claims.Board, task *claims.Task) Outcome {
	standing, _ := task.Results()
	// Whoever sees a review merged finishes the task, but its last holder built it.
	outcome := Outcome{Summary: board.Summarize(task), By: cmp.Or(task.LastHolder, task.FinishedBy), At: task.FinishedAt, Cost: task.Cost, Result: string(standing)}
	if task.Status == claims.Cancelled {
		outcome.By = task.FinishedBy
	}
	for _, note := range list.Last(task.Notes, 1) {
		outcome.Note = string(note.Text)
	}
	if task.Status == claims.Review || task.Status != claims.Done && landings.CheckpointOf(r.View, task.ID) != nil {
		outcome.Branch = cmp.Or(task.Branch, landings.Branch(task.ID))
	}
	return outcome
}

func (r *ReportResult) credit(built Outcome) {
	handle := presence.Handle(built.By)
	if handle == "" {
		return // It was imported as done.
	}
	i := slices.IndexFunc(r.People, func(person Builder) bool { return person.Handle == handle })
	if i < 0 {
		i, r.People = len(r.People), append(r.People, Builder{Handle: handle})
	}
	r.People[i].Built++
	r.People[i].Cost += built.Cost
}
