package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"collab/claims"
	"collab/internal/leaf/text"
	"collab/internal/ops"
)

func taskCommands() []command {
	fields := []cli.Flag{
		value("body", "a longer description, as `TEXT`"),
		repeated("after", "the `ID` of a task that must be done first"),
		value("type", "the `TYPE`: coding, research or decision"),
		number("priority", "a higher `N` is more urgent"),
		value("category", "a `NAME` to group tasks by"),
		repeated("path", "a `GLOB` where the work is likely to be"),
	}
	return []command{{name: "task", summary: "add, import, change and list tasks", sub: []command{
		{name: "add", args: "TITLE...", summary: "add a task", options: append([]cli.Flag{value("id", "your own `ID`, like PROJ-42")}, fields...), run: runTaskAdd},
		{name: "import", args: "FILE", summary: "add the new tasks of a Markdown, plain, YAML or JSON list", run: runTaskImport},
		{name: "list", summary: "list tasks that are not finished; with --json, all", run: runTaskList, options: []cli.Flag{
			toggle("all", "include done and cancelled tasks"), repeated("state", "only tasks in this `STATE`"),
		}},
		{name: "show", args: "ID", summary: "everything about one task", run: func(in *invocation) error {
			return do(in, ops.TaskShow, ops.TaskRequest{ID: in.arg(0)}, printTask)
		}},
		{
			name: "edit", args: "ID", summary: "change a task", details: `--after and --path replace what the task has; --after "" clears it.`,
			options: append([]cli.Flag{value("title", "a new `TITLE`")}, fields...), run: runTaskEdit,
		},
		{name: "cancel", args: "ID", summary: "drop a task; what came after it no longer waits", run: func(in *invocation) error {
			return do(in, ops.TaskCancel, ops.TaskRequest{ID: in.arg(0)}, printFinished)
		}},
		{name: "reopen", args: "ID", summary: "open a done, failed or cancelled task again", run: func(in *invocation) error {
			return do(in, ops.TaskReopen, ops.TaskRequest{ID: in.arg(0)}, printChanged("Reopened"))
		}},
	}}}
}

func runTaskAdd(in *invocation) (err error) {
	o := in.options
	request := ops.TaskAddRequest{ID: o.String("id"), After: in.list("after"), Type: o.String("type"), Priority: o.Int("priority"), Category: o.String("category"), Paths: o.StringSlice("path")}
	if request.Title, err = in.text(0); err != nil {
		return err
	}
	if request.Body, err = in.textOption("body"); err != nil {
		return err
	}
	return do(in, ops.TaskAdd, request, printChanged("Added"))
}

// ifSet points to an option's value if it was given.
func ifSet[T any](in *invocation, name string, value T) *T {
	if !in.options.IsSet(name) {
		return nil
	}
	return &value
}

func runTaskEdit(in *invocation) error {
	o := in.options
	title, err := in.textOption("title")
	if err != nil {
		return err
	}
	body, err := in.textOption("body")
	if err != nil {
		return err
	}
	paths := []string{}
	for _, path := range o.StringSlice("path") {
		if path != "" {
			paths = append(paths, path)
		}
	}
	return do(in, ops.TaskEdit, ops.TaskEditRequest{
		ID: in.arg(0), Title: ifSet(in, "title", title), Body: ifSet(in, "body", body), After: ifSet(in, "after", in.list("after")), Type: ifSet(in, "type", o.String("type")),
		Priority: ifSet(in, "priority", o.Int("priority")), Category: ifSet(in, "category", o.String("category")), Paths: ifSet(in, "path", paths),
	}, printChanged("Changed"))
}

func printChanged(verb string) func(*printer, ops.TaskView) {
	return func(p *printer, task ops.TaskView) {
		state := string(task.State)
		if task.State == claims.Blocked {
			state = "waits for " + text.List(task.BlockedBy, 5)
		}
		p.line("%s %s: %s (%s)", verb, task.ID, short(task.Title), short(state))
	}
}

func runTaskImport(in *invocation) error {
	list, err := in.file(in.arg(0), text.MaxImport)
	if err != nil {
		return err
	}
	return do(in, ops.TaskImport, ops.TaskImportRequest{Text: list}, func(p *printer, r ops.TaskImportResult) {
		if len(r.Added) > 0 {
			p.line("Added %s: %s.", text.Count(len(r.Added), "task"), text.List(r.Added, 10))
		}
		if len(r.Skipped) > 0 {
			p.line("Skipped %s that the team already has: %s.", text.Count(len(r.Skipped), "task"), text.List(r.Skipped, 10))
		}
		if len(r.IgnoredLines) > 0 {
			numbers := strings.Fields(strings.Trim(fmt.Sprint(r.IgnoredLines), "[]"))
			p.line("Ignored %s of prose beside the list: %s.", text.Count(len(numbers), "line"), text.List(numbers, 10))
		}
	})
}

func runTaskList(in *invocation) error {
	request := ops.TaskListRequest{States: in.list("state")}
	if len(request.States) == 0 && !in.json() && !in.options.Bool("all") {
		request.States = []string{"ready", "claimed", "blocked", "review", "failed"}
	}
	return do(in, ops.TaskList, request, func(p *printer, r ops.TaskListResult) {
		rows := make([][]string, len(r.Tasks))
		for i, task := range r.Tasks {
			rows[i] = []string{task.ID, string(task.State), short(task.Title), taskRemarks(task)}
		}
		p.table(rows)
		printWork(p, nil, nil, r.Counts)
		p.freshness(r.Freshness)
	})
}

func taskRemarks(task ops.TaskView) string {
	var remarks []string
	if task.Holder != "" {
		remarks = append(remarks, "held by "+task.Holder)
	}
	if len(task.BlockedBy) > 0 {
		remarks = append(remarks, "waits for "+text.List(task.BlockedBy, 3))
	}
	if task.Priority != 0 {
		remarks = append(remarks, fmt.Sprint("priority ", task.Priority))
	}
	if task.Type != claims.Coding {
		remarks = append(remarks, string(task.Type))
	}
	if len(task.Rework) > 0 {
		remarks = append(remarks, "rework for "+text.List(task.Rework, 3))
	}
	return strings.Join(remarks, "; ")
}

func printTask(p *printer, task ops.TaskDetail) {
	p.heading("%s: %s", task.ID, text.Line(task.Title, text.MaxText))
	state := string(task.State)
	if task.Claim != nil {
		state += fmt.Sprintf(" (%s, generation %d, %s)", task.Claim.Holder, task.Claim.Generation, task.Claim.Lease)
	} else if task.FinishedBy != "" {
		state += " (by " + task.FinishedBy + ")"
	}
	task.Holder = ""
	var rows [][]string
	for _, row := range [][]string{
		{"State", state}, {"Note", taskRemarks(task.TaskView)}, {"Category", task.Category}, {"After", text.List(task.After, 20)},
		{"Before", text.List(task.Dependents, 20)}, {"Paths", text.List(task.Paths, 20)}, {"Proposed by", text.List(task.Contributors, 20)}, {"Added by", task.CreatedBy},
	} {
		if row[1] != "" {
			rows = append(rows, row)
		}
	}
	p.table(rows)
	section := func(body, format string, args ...any) {
		if body != "" {
			p.heading(format, args...)
			p.quote(body)
		}
	}
	section(task.Body, "Description")
	for _, input := range task.Inputs {
		section(input.Result, "Result of %s: %s", input.Task, short(input.Title))
	}
	printDecisions(p, task.Decisions)
	for _, note := range task.Notes {
		section(string(note.Text), "Note from %s, %s", short(note.By), note.At.Local().Format("Jan 2 15:04"))
	}
	section(task.Result, "Result")
	section(task.OutdatedResult, "Result before the override, which no longer holds")
	p.freshness(task.Freshness)
}
