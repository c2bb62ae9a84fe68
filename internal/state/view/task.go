package view

import (
	"fmt"
	"time"

	"collab/claims"
	"collab/flags"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/state/team"
)

// Task is all that someone needs to take a task up.
type Task struct {
	claims.Summary
	Body         string   `json:"body"`
	Paths        []string `json:"paths"`
	Contributors []string `json:"contributors"`
	Ideas        []string `json:"ideas"`
	Dependents   []string `json:"dependents"`
	// PartOf is the task that was split to make this one, and Parts are what this one was split into.
	PartOf string   `json:"part_of,omitempty"`
	Parts  []string `json:"parts,omitempty"`
	// Cost is in US dollars, as far as it is known.
	Cost       float64       `json:"cost,omitempty"`
	CreatedBy  string        `json:"created_by,omitempty"`
	FinishedBy string        `json:"finished_by,omitempty"`
	FinishedAt time.Time     `json:"finished_at,omitzero"`
	Claim      *Claim        `json:"claim,omitempty"`
	Notes      []claims.Note `json:"notes"`
	Result     string        `json:"result,omitempty"`
	// OutdatedResult takes the place of Result from an override until the task is done again.
	OutdatedResult string `json:"outdated_result,omitempty"`
	// Inputs are the current results of the tasks that this one comes after, and of decision tasks further back.
	Inputs []Input `json:"inputs"`
	// Decisions are the flags in force for the task.
	Decisions []flags.Flag `json:"decisions"`
}

// Input is what a research or decision task found.
type Input struct {
	Task   string `json:"task"`
	Title  string `json:"title"`
	Result string `json:"result"`
}

// NewTask describes a task in full.
func NewTask(r *team.Reader, task *claims.Task) Task {
	board := r.Board()
	current, outdated := task.Results()
	detail := Task{
		Summary: board.Summarize(task), Body: string(task.Body), Paths: list.OrEmpty(task.Paths), Contributors: list.OrEmpty(task.Contributors),
		Ideas: list.OrEmpty(task.Ideas), Dependents: claims.IDs(board.Dependents(task.ID)), CreatedBy: task.CreatedBy, FinishedBy: task.FinishedBy,
		FinishedAt: task.FinishedAt, Notes: list.OrEmpty(task.Notes), Result: string(current), OutdatedResult: string(outdated), Decisions: r.DecisionsFor(task),
		PartOf: task.PartOf, Parts: task.Parts, Cost: task.Cost,
		Inputs: list.Map(board.Inputs(task), func(before *claims.Task) Input { return Input{before.ID, string(before.Title), string(before.Result)} }),
	}
	if claim := board.Claim(task.ID); claim != nil {
		detail.Claim = &Claims(r, claim)[0]
	}
	return detail
}

// SayTask prints everything about a task.
func SayTask(p *words.Printer, task Task) {
	p.Heading("%s: %s", task.ID, text.Line(task.Title, text.MaxText))
	state := string(task.State)
	if task.Claim != nil {
		state += fmt.Sprintf(" (%s, generation %d, %s)", task.Claim.Holder, task.Claim.Generation, task.Claim.Lease)
	} else if task.FinishedBy != "" {
		state += " (by " + task.FinishedBy + ")"
	}
	task.Holder = "" // The state has named them.
	p.Facts([][]string{
		{"State", state}, {"Note", Remarks(task.Summary)}, {"Category", task.Category}, {"After", text.List(task.After, 20)},
		{"Before", text.List(task.Dependents, 20)}, {"Paths", text.List(task.Paths, 20)}, {"Proposed by", text.List(task.Contributors, 20)}, {"Added by", task.CreatedBy},
		{"Part of", task.PartOf}, {"Split into", text.List(task.Parts, 20)},
	})
	sayGuidance(p, task)
}

// sayGuidance prints what the builder of a task must read.
func sayGuidance(p *words.Printer, task Task) {
	p.Section(task.Body, "Description")
	for _, input := range task.Inputs {
		p.Section(input.Result, "Result of %s: %s", input.Task, words.Short(input.Title))
	}
	SayDecisions(p, task.Decisions)
	for _, note := range task.Notes {
		p.Section(string(note.Text), "Note from %s, %s", words.Short(note.By), words.Day(note.At))
	}
	p.Section(task.Result, "Result")
	p.Section(task.OutdatedResult, "Result before the override, which no longer holds")
}
