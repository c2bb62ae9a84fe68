package tasks

import (
	"cmp"
	"strings"

	"collab/claims"
	"collab/gitstate"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Fields are what a new task may have, and what an edit may change. Those that are nil stay as they are.
type Fields struct {
	Body     *string   `json:"body,omitempty"     cli:"--body TEXT"     help:"a longer description"`
	After    *[]string `json:"after,omitempty"    cli:"--after ID"      help:"tasks that must be done first" view:"After"`
	Type     *string   `json:"type,omitempty"     cli:"--type TYPE"     help:"coding (the default), research or decision" view:"Type" choices:"coding research decision"`
	Priority *int      `json:"priority,omitempty" cli:"--priority N"    help:"higher is more urgent; 0 by default" view:"Priority"`
	Category *string   `json:"category,omitempty" cli:"--category NAME" help:"a name to group tasks by"`
	Paths    *[]string `json:"paths,omitempty"    cli:"--path GLOB"     help:"globs where the work is likely to be"`
}

func (f Fields) change(task *claims.Task) {
	if f.Body != nil {
		task.Body = gitstate.Text(*f.Body)
	}
	if f.Type != nil {
		task.Type = claims.Type(*f.Type)
	}
	task.After, task.Paths = *cmp.Or(f.After, &task.After), *cmp.Or(f.Paths, &task.Paths)
	task.Priority, task.Category = *cmp.Or(f.Priority, &task.Priority), *cmp.Or(f.Category, &task.Category)
}

// Add adds one task.
var Add = ops.Write(spec.Op{
	Name: "task add", Summary: "add a task",
	Tool:   spec.Tool{Name: "add_task", Action: "add_task"},
	Action: spec.Action{Label: "Add a task", Key: "n"},
}, func(w *team.Writer, request AddRequest) (claims.Summary, error) {
	added, err := claims.Add(w.Tx, w.Now, w.Me.Agent, []claims.Task{request.draft()})
	if err != nil {
		return claims.Summary{}, err
	}
	w.Event("added", added[0].ID, "added %s", added[0].Label())
	return w.Board().Summarize(added[0]), nil
}, sayChanged("Added"))

// AddRequest is a new task.
type AddRequest struct {
	Title string `json:"title"        cli:"TITLE..." view:"Title"`
	ID    string `json:"id,omitempty" cli:"--id KEY" help:"the team's own id, like PROJ-42; by default the next Tn"`
	Fields
}

func (r *AddRequest) draft() claims.Task {
	draft := claims.Task{ID: r.ID, Title: gitstate.Text(strings.TrimSpace(r.Title))}
	r.change(&draft)
	return draft
}

// Validate checks what needs no state.
func (r *AddRequest) Validate() error { return checkDraft(r.draft()) }

func checkDraft(draft claims.Task) error {
	_, err := claims.ParseType(string(draft.Type))
	if draft.ID != "" && err == nil {
		_, err = claims.ParseID(draft.ID)
	}
	return cmp.Or(err, draft.Check())
}

// Edit changes a task.
var Edit = ops.Write(spec.Op{
	Name: "task edit", Summary: "change a task", Details: `--after and --path replace what the task has; --after "" clears it.`,
}, func(w *team.Writer, request EditRequest) (claims.Summary, error) {
	before := w.Board()
	task, err := claims.Edit(w.Tx, w.Now, request.ID, request.change)
	if err != nil {
		return claims.Summary{}, err
	}
	w.Event("edited", task.ID, "edited %s", task.Label())
	if before.State(before.Find(task.ID)) == claims.Blocked {
		w.AnnounceReady([]*claims.Task{task})
	}
	return w.Board().Summarize(task), nil
}, sayChanged("Changed"))

// EditRequest changes the fields that are present.
type EditRequest struct {
	Request
	Title *string `json:"title,omitempty" cli:"--title TITLE" help:"a new title"`
	Fields
}

// Validate refuses an edit that changes nothing, or brings text that must not be stored.
func (r *EditRequest) Validate() error {
	if *r == (EditRequest{Request: r.Request}) {
		return fault.New(fault.Invalid, "Nothing to change.").WithHint("Give --title, --body, --after, --type, --priority, --category or --path.")
	}
	trial := claims.Task{Title: "unchanged"}
	r.change(&trial)
	return trial.Check()
}

func (r *EditRequest) change(task *claims.Task) {
	if r.Title != nil {
		task.Title = gitstate.Text(strings.TrimSpace(*r.Title))
	}
	r.Fields.change(task)
}

// Cancel drops a task, even if someone holds it.
var Cancel = ops.Write(spec.Op{
	Name: "task cancel", Summary: "drop a task; what came after it no longer waits",
}, func(w *team.Writer, request Request) (FinishResult, error) {
	task, repeated, err := w.Board().MayCancel(request.ID)
	if err != nil {
		return FinishResult{}, err
	}
	if repeated {
		return FinishResult{Finish: view.Unchanged(&w.Reader, task)}, nil
	}
	if err := landings.CheckSettled(w.View, task.ID); err != nil {
		return FinishResult{}, err
	}
	return FinishResult{Finish: view.EndTask(w, task, claims.Ending{Status: claims.Cancelled})}, nil
}, sayFinished)

// Reopen makes a task open again.
var Reopen = ops.Write(spec.Op{
	Name: "task reopen", Summary: "open a done, failed or cancelled task again",
}, func(w *team.Writer, request ReopenRequest) (claims.Summary, error) {
	task, err := w.Board().Task(request.ID)
	if err != nil {
		return claims.Summary{}, err
	}
	if !task.Open() {
		task = claims.Reopen(w.Tx, task)
		w.Event("reopened", task.ID, "reopened %s", task.Label())
	}
	return w.Board().Summarize(task), nil
}, sayChanged("Reopened"))

// ReopenRequest names a task that has ended.
type ReopenRequest struct {
	ID string `json:"id" cli:"ID" choices:"done failed cancelled"`
}

func sayChanged(verb string) func(*words.Printer, claims.Summary) {
	return func(p *words.Printer, task claims.Summary) {
		state := string(task.State)
		if task.State == claims.Blocked {
			state = "waits for " + text.List(task.BlockedBy, 5)
		}
		p.Line("%s %s: %s (%s)", verb, task.ID, words.Short(task.Title), words.Short(state))
	}
}
