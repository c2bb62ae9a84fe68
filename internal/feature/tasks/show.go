package tasks

import (
	"collab/claims"
	"collab/internal/leaf/list"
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
	match, err := r.Resolve(request.Match)
	if err != nil {
		return ListResult{}, err
	}
	board, filter := r.Board(), claims.Filter{Match: match, Unfinished: request.Unfinished}
	for _, typed := range request.States {
		state, err := claims.ParseState(typed)
		if err != nil {
			return ListResult{}, err
		}
		filter.States = append(filter.States, state)
	}
	return ListResult{Tasks: board.Summaries(board.Select(filter), request.Limit), Counts: board.Counts()}, nil
}, func(p *words.Printer, r ListResult) {
	p.Table(list.Map(r.Tasks, view.TaskRow))
	if len(r.Tasks) == 0 && r.Counts[claims.Ready]+r.Counts[claims.Blocked]+r.Counts[claims.Claimed] > 0 {
		p.Line("No task matches.")
	}
	view.SayBacklog(p, view.Backlog{Counts: r.Counts})
})

// ListRequest filters the list.
type ListRequest struct {
	claims.Match
	All        bool     `json:"-"                    cli:"--all"         help:"include done and cancelled tasks"`
	States     []string `json:"states,omitempty"     cli:"--state STATE" help:"only tasks that are ready, blocked, claimed, review, done, failed or cancelled"`
	Limit      int      `json:"limit,omitempty"      help:"at most this many items" mcp:"100"`
	Unfinished bool     `json:"unfinished,omitempty" mcp:"-"`
}

// ForPeople leaves out what is over, unless they ask for it.
func (r *ListRequest) ForPeople() { r.Unfinished = !r.All }

// ListResult is tasks, oldest first.
type ListResult struct {
	Tasks  []claims.Summary     `json:"tasks"`
	Counts map[claims.State]int `json:"counts"`
	view.Freshness
}

// Show describes one task.
var Show = ops.Read(spec.Op{
	Name: "task show", Summary: "everything about one task",
	Tool: spec.Tool{Name: "show", Action: "task", About: "description, notes, results it builds on, and decisions in force"},
}, func(r *team.Reader, request Request) (Detail, error) {
	task, err := r.Board().Task(request.ID)
	if err != nil {
		return Detail{}, err
	}
	return Detail{Task: view.NewTask(r, task)}, nil
}, func(p *words.Printer, detail Detail) { view.SayTask(p, detail.Task) })

// Detail is one task.
type Detail struct {
	view.Task
	view.Freshness
}
