package ops

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"collab/claims"
	"collab/claims/tasklist"
	"collab/gitstate"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// TaskView is a task in a list.
type TaskView struct {
	ID       string       `json:"id"`
	Title    string       `json:"title"`
	State    claims.State `json:"state"`
	Type     claims.Type  `json:"type"`
	Priority int          `json:"priority"`
	Category string       `json:"category,omitempty"`
	After    []string     `json:"after"`
	// BlockedBy are those of After that are not finished.
	BlockedBy []string `json:"blocked_by,omitempty"`
	Holder    string   `json:"holder,omitempty"`
	// Rework are the overridden flags for which the task must be looked at again.
	Rework []string `json:"rework,omitempty"`
}

// Counts is how many tasks are in each state.
type Counts map[claims.State]int

// orEmpty keeps a list from being null in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func viewTask(board claims.Board, task *claims.Task) TaskView {
	view := TaskView{
		ID: task.ID, Title: string(task.Title), State: board.State(task), Type: task.Type, Priority: task.Priority,
		Category: task.Category, After: orEmpty(task.After), Rework: task.Rework,
	}
	if claim := board.Claim(task.ID); view.State == claims.Claimed && claim != nil {
		view.Holder = claim.Holder
	}
	if task.Open() {
		view.BlockedBy = board.Blockers(task)
	}
	return view
}

func viewTasks(board claims.Board, tasks []*claims.Task, limit int) []TaskView {
	if limit > 0 {
		tasks = tasks[:min(len(tasks), limit)]
	}
	views := make([]TaskView, len(tasks))
	for i, task := range tasks {
		views[i] = viewTask(board, task)
	}
	return views
}

func (s *State) readyViews(limit int) []TaskView {
	board := s.Board()
	return viewTasks(board, board.Ready(), limit)
}

// TaskAddRequest is a new task.
type TaskAddRequest struct {
	Title    string   `json:"title"`
	Body     string   `json:"body,omitempty"     jsonschema:"a longer description"`
	ID       string   `json:"id,omitempty"       jsonschema:"the team's own id, like PROJ-42; by default the next Tn"`
	After    []string `json:"after,omitempty"    jsonschema:"ids of tasks that must be done first"`
	Type     string   `json:"type,omitempty"     jsonschema:"coding (default), research or decision"`
	Priority int      `json:"priority,omitempty" jsonschema:"higher is more urgent; 0 by default"`
	Category string   `json:"category,omitempty"`
	Paths    []string `json:"paths,omitempty"    jsonschema:"globs where the work is likely to be"`
}

func (r *TaskAddRequest) draft() claims.Task {
	return claims.Task{
		ID: r.ID, Title: gitstate.Text(strings.TrimSpace(r.Title)), Body: gitstate.Text(r.Body), After: r.After,
		Type: claims.Type(r.Type), Priority: r.Priority, Category: r.Category, Paths: r.Paths,
	}
}

// Validate checks what needs no state.
func (r *TaskAddRequest) Validate() error {
	draft := r.draft()
	_, err := claims.ParseType(r.Type)
	if r.ID != "" && err == nil {
		_, err = claims.ParseID(r.ID)
	}
	return cmp.Or(err, draft.Check())
}

// TaskAdd adds one task.
var TaskAdd = write("task add", func(s *State, request TaskAddRequest) (TaskView, error) {
	added, err := claims.Add(s.Tx, s.Now, s.Me.Agent, []claims.Task{request.draft()})
	if err != nil {
		return TaskView{}, err
	}
	s.Event("added", added[0].ID, "added %s", added[0].Label())
	return viewTask(s.Board(), added[0]), nil
})

// TaskImportRequest is a list of tasks as someone wrote or exported it.
type TaskImportRequest struct {
	Text string `json:"text" jsonschema:"a Markdown or plain list, or YAML or JSON"`
}

// Validate checks the size, and that no secret is in the list.
func (r *TaskImportRequest) Validate() error {
	// Decoding may turn two bytes of a file into three.
	if len(r.Text) > text.MaxImport*3/2 {
		return fault.New(fault.TooLarge, "The list is over the limit of %s.", text.Size(text.MaxImport)).WithHint("Split it.")
	}
	return text.CheckSecrets("the list", r.Text)
}

// TaskImportResult says what an import added.
type TaskImportResult struct {
	Added []string `json:"added"`
	// Skipped are the tasks that other items already were.
	Skipped []string `json:"skipped"`
	// IgnoredLines hold words that went into no task.
	IgnoredLines []int `json:"ignored_lines"`
}

// TaskImport adds a list's new tasks in one commit.
var TaskImport = write("task import", func(s *State, request TaskImportRequest) (TaskImportResult, error) {
	items, ignored, err := tasklist.Parse(request.Text)
	if err != nil {
		return TaskImportResult{}, err
	}
	drafts := make([]claims.Task, len(items))
	for i, item := range items {
		add := TaskAddRequest{ID: item.ID, Title: item.Title, Body: item.Body, After: item.After, Type: item.Type, Priority: item.Priority, Category: item.Category, Paths: item.Paths}
		if known, ok := errors.AsType[*fault.Error](add.Validate()); ok {
			return TaskImportResult{}, fault.New(known.Code, "Line %d: %s", item.Line, known.Message).WithHint("%s", known.Hint)
		}
		if drafts[i] = add.draft(); item.Done {
			drafts[i].Status = claims.Done
		}
	}
	imported, err := claims.Import(s.Tx, s.Now, s.Me.Agent, drafts)
	added := imported.Added
	if len(added) > 0 {
		s.Event("added", "", "imported %s: %s", text.Count(len(added), "task"), text.List(claims.IDs(added), 5))
	}
	return TaskImportResult{Added: claims.IDs(added), Skipped: claims.IDs(imported.Known), IgnoredLines: orEmpty(ignored)}, err
})

// TaskEditRequest changes the fields that are present.
type TaskEditRequest struct {
	ID       string    `json:"id"`
	Title    *string   `json:"title,omitempty"`
	Body     *string   `json:"body,omitempty"`
	After    *[]string `json:"after,omitempty" jsonschema:"replaces the task's dependencies"`
	Type     *string   `json:"type,omitempty"`
	Priority *int      `json:"priority,omitempty"`
	Category *string   `json:"category,omitempty"`
	Paths    *[]string `json:"paths,omitempty"`
}

// Validate refuses an edit that changes nothing, or brings text that must not be stored.
func (r *TaskEditRequest) Validate() error {
	if *r == (TaskEditRequest{ID: r.ID}) {
		return fault.New(fault.Invalid, "Nothing to change.").WithHint("Give --title, --body, --after, --type, --priority, --category or --path.")
	}
	trial := claims.Task{Title: "unchanged"}
	r.change(&trial)
	return trial.Check()
}

func (r *TaskEditRequest) change(task *claims.Task) {
	task.Title = gitstate.Text(strings.TrimSpace(*cmp.Or(r.Title, new(string(task.Title)))))
	task.Body = gitstate.Text(*cmp.Or(r.Body, new(string(task.Body))))
	task.Type = claims.Type(*cmp.Or(r.Type, new(string(task.Type))))
	task.After, task.Paths = *cmp.Or(r.After, &task.After), *cmp.Or(r.Paths, &task.Paths)
	task.Priority, task.Category = *cmp.Or(r.Priority, &task.Priority), *cmp.Or(r.Category, &task.Category)
}

// TaskEdit changes a task.
var TaskEdit = write("task edit", func(s *State, request TaskEditRequest) (TaskView, error) {
	before := s.Board()
	task, err := claims.Edit(s.Tx, s.Now, request.ID, request.change)
	if err != nil {
		return TaskView{}, err
	}
	s.Event("edited", task.ID, "edited %s", task.Label())
	if before.State(before.Find(task.ID)) == claims.Blocked && s.Board().State(task) == claims.Ready {
		s.announceUnblocked([]*claims.Task{task})
	}
	return viewTask(s.Board(), task), nil
})

// TaskRequest names a task.
type TaskRequest struct {
	ID string `json:"id" jsonschema:"a task's id, like T4"`
}

// TaskCancel drops a task, even if someone holds it. What came after it no longer waits for it.
var TaskCancel = write("task cancel", func(s *State, request TaskRequest) (FinishResult, error) {
	task, err := s.Board().Task(request.ID)
	if err != nil {
		return FinishResult{}, err
	}
	if task.Status == claims.Cancelled {
		return s.alreadyEnded(task), nil
	}
	if task.Status == claims.Done {
		return FinishResult{}, fault.New(fault.Finished, "%s is already done.", task.ID).WithHint("To undo that, first run `collab task reopen %s`.", task.ID)
	}
	if err := guardTakeover(s, task); err != nil {
		return FinishResult{}, err
	}
	return s.EndTask(task, claims.Ending{Status: claims.Cancelled}), nil
})

// TaskReopen makes a finished, failed or cancelled task open again.
var TaskReopen = write("task reopen", func(s *State, request TaskRequest) (TaskView, error) {
	task, err := s.Board().Task(request.ID)
	if err != nil {
		return TaskView{}, err
	}
	if !task.Open() {
		task = claims.Reopen(s.Tx, task)
		s.Event("reopened", task.ID, "reopened %s", task.Label())
	}
	return viewTask(s.Board(), task), nil
})

// TaskListRequest filters the list.
type TaskListRequest struct {
	States []string `json:"states,omitempty" jsonschema:"any of ready, blocked, claimed, review, done, failed, cancelled; all by default"`
	Limit  int      `json:"limit,omitempty"  jsonschema:"at most this many; all by default"`
}

// Validate checks the states.
func (r *TaskListRequest) Validate() error {
	for i, state := range r.States {
		if r.States[i] = strings.ToLower(state); !slices.Contains(claims.States(), claims.State(r.States[i])) {
			return fault.New(fault.Invalid, "%q is not a state.", text.Line(state, 40)).WithHint("Use ready, blocked, claimed, review, done, failed or cancelled.")
		}
	}
	return nil
}

// TaskListResult is tasks, oldest first.
type TaskListResult struct {
	Tasks  []TaskView `json:"tasks"`
	Counts Counts     `json:"counts"`
	Freshness
}

// TaskList lists tasks.
var TaskList = read("task list", func(s *State, request TaskListRequest) (TaskListResult, error) {
	board := s.Board()
	tasks := slices.DeleteFunc(slices.Clone(board.Tasks()), func(task *claims.Task) bool {
		return len(request.States) > 0 && !slices.Contains(request.States, string(board.State(task)))
	})
	return TaskListResult{Tasks: viewTasks(board, tasks, request.Limit), Counts: board.Counts(), Freshness: s.Freshness()}, nil
})

// TaskDetail is all that someone needs to take a task up.
type TaskDetail struct {
	TaskView
	Body         string        `json:"body"`
	Paths        []string      `json:"paths"`
	Contributors []string      `json:"contributors"`
	Ideas        []string      `json:"ideas"`
	Dependents   []string      `json:"dependents"`
	CreatedBy    string        `json:"created_by,omitempty"`
	FinishedBy   string        `json:"finished_by,omitempty"`
	FinishedAt   time.Time     `json:"finished_at,omitzero"`
	Claim        *ClaimView    `json:"claim,omitempty"`
	Notes        []claims.Note `json:"notes"`
	Result       string        `json:"result,omitempty"`
	// OutdatedResult takes the place of Result from an override until the task is done again.
	OutdatedResult string `json:"outdated_result,omitempty"`
	// Inputs are the standing results of the tasks that this one comes after.
	Inputs []TaskResult `json:"inputs"`
	// Decisions are the flags in force for the task.
	Decisions []FlagView `json:"decisions"`
	Freshness
}

// TaskResult is what a research or decision task found.
type TaskResult struct {
	Task   string `json:"task"`
	Title  string `json:"title"`
	Result string `json:"result"`
}

// TaskShow describes one task.
var TaskShow = read("task show", func(s *State, request TaskRequest) (TaskDetail, error) {
	board := s.Board()
	task, err := board.Task(request.ID)
	if err != nil {
		return TaskDetail{}, err
	}
	standing, outdated := task.Results()
	detail := TaskDetail{
		TaskView: viewTask(board, task), Body: string(task.Body), Paths: orEmpty(task.Paths), Contributors: orEmpty(task.Contributors),
		Ideas: orEmpty(task.Ideas), Dependents: claims.IDs(board.Dependents(task.ID)), CreatedBy: task.CreatedBy, FinishedBy: task.FinishedBy,
		FinishedAt: task.FinishedAt, Notes: orEmpty(task.Notes), Result: string(standing), OutdatedResult: string(outdated), Inputs: []TaskResult{},
		Decisions: orEmpty(decisionsFor(s, task)), Freshness: s.Freshness(),
	}
	if claim := board.Claim(task.ID); claim != nil {
		detail.Claim = new(s.viewClaim(board, claim))
	}
	for _, before := range board.Inputs(task) {
		detail.Inputs = append(detail.Inputs, TaskResult{before.ID, string(before.Title), string(before.Result)})
	}
	return detail, nil
})
