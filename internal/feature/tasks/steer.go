package tasks

import (
	"slices"
	"strings"

	"collab/claims"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/markdown"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// editTool is where agents find the operations that change the backlog.
const editTool = "edit_task"

// nobody takes an assignment back.
const nobody = "nobody"

// Assign keeps a task for one person or agent.
var Assign = ops.Write(spec.Op{
	Name: "task assign", Summary: "keep a task for someone, while they are there",
	Action: spec.Action{Label: "Assign", Key: "f"},
}, func(w *team.Writer, request AssignRequest) (claims.Summary, error) {
	return edit(w, request.ID, func(task *claims.Task) { task.For = request.For })
}, sayChanged("Changed"))

// AssignRequest names who a task is for.
type AssignRequest struct {
	ID  string `json:"id"  cli:"ID"  view:"-" choices:"ready blocked claimed"`
	For string `json:"for" cli:"WHO" view:"For" help:"a person, an agent, me or nobody" check:"the name"`
}

// Depend adds to what a task waits for, or takes from it.
var Depend = ops.Write(spec.Op{
	Name: "task depend", Summary: "make a task wait for others too",
	Tool: spec.Tool{Name: editTool, Action: "depend", About: "add to what it waits for"},
}, func(w *team.Writer, request DependRequest) (claims.Summary, error) {
	return edit(w, request.ID, func(task *claims.Task) { task.After = amended(task.After, request.After, request.Remove, claims.Key) })
}, sayChanged("Changed"))

// DependRequest names tasks that must be done first.
type DependRequest struct {
	Request
	After  []string `json:"after"            cli:"TASK..."`
	Remove bool     `json:"remove,omitempty" cli:"--remove" help:"take them away instead"`
}

// Label adds to a task's labels, or takes from them.
var Label = ops.Write(spec.Op{
	Name: "task label", Summary: "add labels to a task",
	Tool: spec.Tool{Name: editTool, Action: "label", About: "add labels"},
}, func(w *team.Writer, request LabelRequest) (claims.Summary, error) {
	return edit(w, request.ID, func(task *claims.Task) {
		task.Labels = amended(task.Labels, request.Labels, request.Remove, strings.ToLower)
	})
}, sayChanged("Changed"))

// LabelRequest names labels.
type LabelRequest struct {
	Request
	Labels []string `json:"labels"           cli:"NAME..."`
	Remove bool     `json:"remove,omitempty" cli:"--remove" help:"take them away instead"`
}

// amended adds names to a list, or removes those with the same key.
func amended(had, names []string, remove bool, key func(string) string) []string {
	if !remove {
		return slices.Concat(had, names)
	}
	unwanted := list.Map(names, key)
	return list.Keep(had, func(name string) bool { return !slices.Contains(unwanted, key(name)) })
}

// Split replaces a task with smaller ones.
var Split = ops.Write(spec.Op{
	Name: "task split", Summary: "replace a task with smaller ones",
	Details: "Put each title in quotes. The parts take the task's place, description, dependencies and dependents, and it is cancelled.",
	Tool:    spec.Tool{Name: editTool, Action: "split", About: "replace it with parts; ends your claim"},
	Action:  spec.Action{Label: "Split", Key: "s"},
}, split, func(p *words.Printer, r SplitResult) {
	p.Line("Split %s into:", r.Task)
	p.Table(list.Map(r.Parts, view.TaskRow))
})

// SplitRequest names the parts.
type SplitRequest struct {
	ID      string   `json:"id"                 cli:"ID"         view:"-" help:"a task's id, like T4" choices:"ready blocked claimed"`
	Titles  []string `json:"titles"             cli:"TITLE..."   view:"The parts' titles, one a line or with ; between"`
	InOrder bool     `json:"in_order,omitempty" cli:"--in-order" help:"each part waits for the one before" view:"Each waits for the one before"`
}

// Validate takes a single text, as from a form, for a list.
func (r *SplitRequest) Validate() error {
	if len(r.Titles) == 1 {
		r.Titles = strings.FieldsFunc(r.Titles[0], func(c rune) bool { return c == ';' || c == '\n' })
	}
	r.Titles = list.Without(markdown.Unmarked(list.Map(r.Titles, strings.TrimSpace)), "")
	if len(r.Titles) < 2 {
		return fault.New(fault.Invalid, "A task is split into two parts or more.").WithHint("Give a title for each.")
	}
	return nil
}

// SplitResult has the new tasks.
type SplitResult struct {
	Task  string           `json:"task"`
	Added []string         `json:"added"`
	Parts []claims.Summary `json:"parts"`
}

func split(w *team.Writer, request SplitRequest) (result SplitResult, err error) {
	task, err := w.Board().MaySplit(w.Me.Actor, request.ID)
	if err != nil {
		return result, err
	}
	task, parts, err := claims.Split(w.Tx, w.Now, w.Me.Agent, task, request.Titles, request.InOrder)
	if err != nil {
		return result, err
	}
	if _, err := finish(w, Held{ID: task.ID}, claims.Ending{Status: claims.Cancelled, Note: "split into " + text.List(task.Parts, 20)}); err != nil {
		return result, err
	}
	for _, part := range parts {
		w.Event("added", part.ID, "added %s", part.Label())
	}
	return SplitResult{Task: task.ID, Added: task.Parts, Parts: w.Board().Summaries(parts, 0)}, nil
}

// Cancel drops tasks, even if someone holds them. It drops all or none.
var Cancel = ops.Write(spec.Op{
	Name: "task cancel", Summary: "drop tasks; what came after them no longer waits",
	Tool:   spec.Tool{Name: editTool, Action: "cancel", About: "drop tasks, whoever holds them"},
	Action: spec.Action{Label: "Cancel task", Key: "x", Note: "Whoever holds it is told to stop, and what came after it no longer waits."},
}, cancel, func(p *words.Printer, r CancelResult) {
	for _, task := range r.Tasks {
		sayFinished(p, task)
	}
})

// CancelRequest names tasks.
type CancelRequest struct {
	IDs  []string `json:"ids"            cli:"ID..."       view:"-" choices:"ready blocked claimed review failed" check:"the task's id"`
	Note string   `json:"note,omitempty" cli:"--note TEXT" view:"Why" help:"the reason" check:"the note"`
}

// CancelResult is the first task, and all of them.
type CancelResult struct {
	view.Finish
	Tasks []view.Finish `json:"tasks"`
}

func cancel(w *team.Writer, request CancelRequest) (result CancelResult, err error) {
	for _, id := range list.Distinct(list.Map(request.IDs, claims.Key)) {
		cancelled, err := finish(w, Held{ID: id}, claims.Ending{Status: claims.Cancelled, Note: request.Note})
		if err != nil {
			return result, err
		}
		result.Tasks = append(result.Tasks, cancelled)
	}
	board := w.Board()
	for i, task := range result.Tasks {
		result.Tasks[i].Unblocked = list.Keep(task.Unblocked, func(id string) bool { return board.Find(id).Open() })
	}
	result.Finish = result.Tasks[0]
	return result, nil
}
