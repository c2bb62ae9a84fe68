package tasks

import (
	"fmt"
	"time"

	"collab/claims"
	"collab/flags"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// List lists tasks.
var List = ops.Read(spec.Op{
	Name: "task list", Summary: "list tasks that are not finished; with --json, all",
	Tool: spec.Tool{Name: "show", Action: "tasks", About: "the backlog"},
}, func(r *team.Reader, request ListRequest) (ListResult, error) {
	board := r.Board()
	filter, err := request.filter()
	if err == nil {
		filter.Match, err = r.Resolve(request.Match)
	}
	return ListResult{Tasks: board.Summaries(board.Select(filter), request.Limit), Counts: board.Counts()}, err
}, func(p *words.Printer, r ListResult) {
	p.Table(list.Map(r.Tasks, func(task claims.Summary) []string {
		return []string{task.ID, string(task.State), words.Short(task.Title), view.Remarks(task)}
	}))
	view.SayBacklog(p, view.Backlog{Counts: r.Counts})
})

// ListRequest filters the list.
type ListRequest struct {
	claims.Match
	All        bool     `json:"-"                    cli:"--all"         help:"include done and cancelled tasks"`
	States     []string `json:"states,omitempty"     cli:"--state STATE" help:"only tasks that are ready, blocked, claimed, review, done, failed or cancelled"`
	Limit      int      `json:"limit,omitempty"      help:"at most this many" mcp:"100"`
	Unfinished bool     `json:"unfinished,omitempty" mcp:"-"`
}

// ForPeople leaves out what is over, unless they ask for it.
func (r *ListRequest) ForPeople() { r.Unfinished = !r.All }

// Validate checks the states.
func (r *ListRequest) Validate() error {
	_, err := r.filter()
	return err
}

func (r *ListRequest) filter() (claims.Filter, error) {
	filter := claims.Filter{Unfinished: r.Unfinished}
	for _, typed := range r.States {
		state, err := claims.ParseState(typed)
		if err != nil {
			return filter, err
		}
		filter.States = append(filter.States, state)
	}
	return filter, nil
}

// ListResult is tasks, oldest first.
type ListResult struct {
	Tasks  []claims.Summary     `json:"tasks"`
	Counts map[claims.State]int `json:"counts"`
	view.Freshness
}

// Show describes one task.
var Show = ops.Read(spec.Op{
	Name: "task show", Summary: "everything about one task",
	Tool: spec.Tool{Name: "show", Action: "task", About: "description, notes, results it builds on, and decisions in force; read it before you build"},
}, show, sayDetail)

// Detail is all that someone needs to take a task up.
type Detail struct {
	claims.Summary
	Body         string        `json:"body"`
	Paths        []string      `json:"paths"`
	Contributors []string      `json:"contributors"`
	Ideas        []string      `json:"ideas"`
	Dependents   []string      `json:"dependents"`
	CreatedBy    string        `json:"created_by,omitempty"`
	FinishedBy   string        `json:"finished_by,omitempty"`
	FinishedAt   time.Time     `json:"finished_at,omitzero"`
	Claim        *view.Claim   `json:"claim,omitempty"`
	Notes        []claims.Note `json:"notes"`
	Result       string        `json:"result,omitempty"`
	// OutdatedResult takes the place of Result from an override until the task is done again.
	OutdatedResult string `json:"outdated_result,omitempty"`
	// Inputs are the current results of the tasks that this one comes after.
	Inputs []Input `json:"inputs"`
	// Decisions are the flags in force for the task.
	Decisions []flags.Flag `json:"decisions"`
	view.Freshness
}

// Input is what a research or decision task found.
type Input struct {
	Task   string `json:"task"`
	Title  string `json:"title"`
	Result string `json:"result"`
}

func show(r *team.Reader, request Request) (Detail, error) {
	board := r.Board()
	task, err := board.Task(request.ID)
	if err != nil {
		return Detail{}, err
	}
	current, outdated := task.Results()
	detail := Detail{
		Summary: board.Summarize(task), Body: string(task.Body), Paths: list.OrEmpty(task.Paths), Contributors: list.OrEmpty(task.Contributors),
		Ideas: list.OrEmpty(task.Ideas), Dependents: claims.IDs(board.Dependents(task.ID)), CreatedBy: task.CreatedBy, FinishedBy: task.FinishedBy,
		FinishedAt: task.FinishedAt, Notes: list.OrEmpty(task.Notes), Result: string(current), OutdatedResult: string(outdated), Decisions: r.DecisionsFor(task),
		Inputs: list.Map(board.Inputs(task), func(before *claims.Task) Input { return Input{before.ID, string(before.Title), string(before.Result)} }),
	}
	if claim := board.Claim(task.ID); claim != nil {
		detail.Claim = &view.Claims(r, claim)[0]
	}
	return detail, nil
}

func sayDetail(p *words.Printer, task Detail) {
	p.Heading("%s: %s", task.ID, text.Line(task.Title, text.MaxText))
	state := string(task.State)
	if task.Claim != nil {
		state += fmt.Sprintf(" (%s, generation %d, %s)", task.Claim.Holder, task.Claim.Generation, task.Claim.Lease)
	} else if task.FinishedBy != "" {
		state += " (by " + task.FinishedBy + ")"
	}
	task.Holder = "" // The state has named them.
	p.Facts([][]string{
		{"State", state}, {"Note", view.Remarks(task.Summary)}, {"Category", task.Category}, {"After", text.List(task.After, 20)},
		{"Before", text.List(task.Dependents, 20)}, {"Paths", text.List(task.Paths, 20)}, {"Proposed by", text.List(task.Contributors, 20)}, {"Added by", task.CreatedBy},
	})
	p.Section(task.Body, "Description")
	for _, input := range task.Inputs {
		p.Section(input.Result, "Result of %s: %s", input.Task, words.Short(input.Title))
	}
	view.SayDecisions(p, task.Decisions)
	for _, note := range task.Notes {
		p.Section(string(note.Text), "Note from %s, %s", words.Short(note.By), words.Day(note.At))
	}
	p.Section(task.Result, "Result")
	p.Section(task.OutdatedResult, "Result before the override, which no longer holds")
}
