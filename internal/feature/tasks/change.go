package tasks

import (
	"cmp"
	"slices"
	"strings"

	"collab/claims"
	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Fields are what a new task may have, and what an edit may change. Those that are nil stay as they are.
type Fields struct {
	Body     *string   `json:"body,omitempty"     cli:"--body TEXT"     help:"a longer description" view:"Description"`
	After    *[]string `json:"after,omitempty"    cli:"--after ID"      help:"tasks that must be done first" view:"After"`
	Type     *string   `json:"type,omitempty"     cli:"--type TYPE"     help:"coding (the default), research or decision" view:"Type" choices:"coding research decision"`
	Priority *int      `json:"priority,omitempty" cli:"--priority N"    help:"higher is more urgent" view:"Priority"`
	Category *string   `json:"category,omitempty" cli:"--category NAME" help:"a name to group by" view:"Category"`
	Paths    *[]string `json:"paths,omitempty"    cli:"--path GLOB"     help:"globs where the work is likely to be" view:"Paths"`
	Labels   *[]string `json:"labels,omitempty"   cli:"--label NAME"    help:"words to filter by" view:"Labels"`
	For      *string   `json:"for,omitempty"      cli:"--for WHO"       help:"a person, an agent, me or nobody" view:"For"`
}

func (f Fields) change(task *claims.Task) {
	if f.Body != nil {
		task.Body = tree.Text(unlessBlank(*f.Body))
	}
	if f.Category != nil {
		task.Category = unlessBlank(*f.Category)
	}
	if f.Type != nil {
		task.Type = claims.Type(*f.Type)
	}
	// A list of one empty text is how an agent clears a list.
	task.After, task.Paths = list.Without(*cmp.Or(f.After, &task.After), ""), list.Without(*cmp.Or(f.Paths, &task.Paths), "")
	task.Labels, task.For = *cmp.Or(f.Labels, &task.Labels), *cmp.Or(f.For, &task.For)
	task.Priority = *cmp.Or(f.Priority, &task.Priority)
}

// unlessBlank lets an agent clear a text with a space, since its empty arguments count as left out.
func unlessBlank(s string) string {
	if strings.TrimSpace(s) == "" {
		return ""
	}
	return s
}

// Add adds one task.
var Add = ops.Write(spec.Op{
	Name: "task add", Summary: "add a task",
	Tool:   spec.Tool{Name: "add_task", Action: "add_task"},
	Action: spec.Action{Label: "Add a task", Key: "n"},
}, add, func(p *words.Printer, r AddResult) {
	if !r.Existing {
		sayChanged("Added")(p, r.Summary)
		return
	}
	p.Line("Nothing was added: %s already has that title, and is %s.", r.ID, r.State)
	p.Advise("Add to it with `collab task note %s TEXT`, or choose another title.", r.ID)
})

// AddResult is the new task.
type AddResult struct {
	claims.Summary
	// Existing says that an agent named an unfinished task, which is given instead.
	Existing bool `json:"existing,omitempty"`
}

func add(w *team.Writer, request AddRequest) (_ AddResult, err error) {
	if w.Me.ByModel && request.ID == "" {
		if same := w.Board().OpenTitled(request.Title); same != nil {
			return AddResult{Summary: w.Board().Summarize(same), Existing: true}, nil
		}
	}
	draft := request.draft()
	if draft.For, err = assignee(w, draft.For); err != nil {
		return AddResult{}, err
	}
	added, err := claims.Add(w.Tx, w.Now, w.Me.Agent, []claims.Task{*draft})
	if err != nil {
		return AddResult{}, err
	}
	w.Event("added", added[0].ID, "added %s", added[0].Label())
	return AddResult{Summary: w.Board().Summarize(added[0])}, nil
}

func assignee(w *team.Writer, name string) (string, error) {
	if strings.EqualFold(name, nobody) {
		return "", nil
	}
	return w.Assignee(name)
}

// AddRequest is a new task.
type AddRequest struct {
	Title string `json:"title"        cli:"TITLE..." view:"Title"`
	ID    string `json:"id,omitempty" cli:"--id KEY" help:"the team's own id, like PROJ-42; by default the next Tn"`
	Fields
}

func (r *AddRequest) draft() *claims.Task {
	draft := &claims.Task{ID: r.ID, Title: tree.Text(strings.TrimSpace(r.Title))}
	r.change(draft)
	return draft
}

// Validate checks what needs no state.
func (r *AddRequest) Validate() error { return r.draft().Normalize() }

// Edit changes a task.
var Edit = ops.Write(spec.Op{
	Name: "task edit", Summary: "change a task", Details: `--after, --path and --label replace what the task has; --after "" clears it.`,
	Tool:   spec.Tool{Name: editTool, Action: "edit", About: `replace the fields given; [""] clears a list, " " a text`},
	Action: spec.Action{Label: "Edit", Key: "e"},
}, func(w *team.Writer, request EditRequest) (claims.Summary, error) {
	return edit(w, request.ID, request.change)
}, sayChanged("Changed"))

// edit changes a task, and tells whoever is building it if that changes their work.
func edit(w *team.Writer, id string, change func(*claims.Task)) (summary claims.Summary, err error) {
	board := w.Board()
	before, err := board.Task(id)
	if err != nil {
		return summary, err
	}
	task := new(*before)
	change(task)
	if task.For != before.For {
		if task.For, err = assignee(w, task.For); err != nil {
			return summary, err
		}
	}
	if err := claims.Edit(w.Tx, w.Now, before, task); err != nil {
		return summary, err
	}
	if task.For != before.For {
		w.Event("assigned", task.ID, "assigned %s to %s", task.ID, cmp.Or(task.For, nobody))
	} else {
		w.Event("edited", task.ID, "edited %s", task.Label())
	}
	if board.State(before) == claims.Blocked {
		w.AnnounceReady([]*claims.Task{task})
	}
	summary = w.Board().Summarize(task)
	if summary.Holder != "" && (task.Title != before.Title || task.Body != before.Body || !slices.Equal(task.After, before.After)) {
		w.Notify(summary.Holder, inbox.Note, task.ID, "%s has changed while you hold it. Read it again: collab task show %[1]s", task.ID)
	}
	return summary, nil
}

// EditRequest changes the fields that are present.
type EditRequest struct {
	ID    string  `json:"id"              cli:"ID"            help:"a task's id, like T4" view:"-"`
	Title *string `json:"title,omitempty" cli:"--title TITLE" help:"a new title" view:"Title"`
	Fields
}

// Validate refuses an edit that changes nothing, or brings text that must not be stored.
func (r *EditRequest) Validate() error {
	if *r == (EditRequest{ID: r.ID}) {
		return fault.New(fault.Invalid, "Nothing to change.").WithHint("Give at least one field, as in `collab task edit ID --title TITLE`.")
	}
	trial := claims.Task{Title: "unchanged"}
	r.change(&trial)
	return trial.Normalize()
}

func (r *EditRequest) change(task *claims.Task) {
	if r.Title != nil {
		task.Title = tree.Text(strings.TrimSpace(*r.Title))
	}
	r.Fields.change(task)
}

// Reopen makes a task open again.
var Reopen = ops.Write(spec.Op{
	Name: "task reopen", Summary: "open a done, failed or cancelled task again",
	Tool:   spec.Tool{Name: editTool, Action: "reopen", About: "open it again"},
	Action: spec.Action{Label: "Reopen", Key: "u"},
}, func(w *team.Writer, request ReopenRequest) (ReopenResult, error) {
	task, err := w.Board().Task(request.ID)
	if err != nil {
		return ReopenResult{}, err
	}
	already := task.Open()
	if !already {
		task = claims.Reopen(w.Tx, task)
		w.Event("reopened", task.ID, "reopened %s", task.Label())
	}
	return ReopenResult{Summary: w.Board().Summarize(task), Already: already}, nil
}, func(p *words.Printer, r ReopenResult) {
	if r.Already {
		p.Line("%s is already open (%s); nothing changed.", r.ID, r.State)
	} else {
		sayChanged("Reopened")(p, r.Summary)
	}
})

// ReopenResult is a task that is open.
type ReopenResult struct {
	claims.Summary
	// Already says that it was open before, and nothing changed.
	Already bool `json:"already"`
}

// ReopenRequest names a task that has ended.
type ReopenRequest struct {
	ID string `json:"id" cli:"ID" view:"-" choices:"done failed cancelled"`
}

func sayChanged(verb string) func(*words.Printer, claims.Summary) {
	return func(p *words.Printer, task claims.Summary) {
		p.Line("%s %s: %s (%s)", verb, task.ID, words.Short(task.Title), text.Line(text.Join("; ", string(task.State), view.Remarks(task)), 200))
	}
}
