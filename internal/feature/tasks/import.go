package tasks

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"collab/claims"
	"collab/claims/tasklist"
	"collab/claims/tasklist/formats"
	"collab/gitstate/tree"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
)

// folderFiles are what a folder of Backlog.md's tasks holds.
const folderFiles = "*-[0-9]*.md"

// Import adds a list's new tasks in one commit.
var Import = ops.Write(spec.Op{
	Name: "task import", Summary: "add the new tasks of a list, or of another tool's plan or export", FileLimit: text.MaxImport, FolderFiles: folderFiles,
	Details: "It reads Markdown, CSV, YAML and JSON, and the files of spec-kit, Forge, Kiro, OpenSpec, Task Master, beads, Ralph, Backlog.md, " +
		"GitHub, GitLab, Jira, Linear and Trello. A newer copy also closes what it has closed, unless someone holds that.",
}, func(w *team.Writer, request ImportRequest) (ImportResult, error) {
	result, _, err := importList(w, request)
	return result, err
}, sayImported).Private()

// ImportRequest is a list of tasks as someone wrote or exported it.
type ImportRequest struct {
	Text        string   `json:"text"                   cli:"FILE"`
	Prefix      string   `json:"prefix,omitempty"       cli:"--prefix NAME"  help:"put NAME- before the list's ids, if other tasks have them"`
	SameIDs     bool     `json:"same_ids,omitempty"     cli:"--same-ids"     help:"a task with an item's id is that item, whatever its title"`
	Urgent      string   `json:"urgent,omitempty"       cli:"--urgent END"   help:"which numeric priorities are urgent: low or high" choices:"low high"`
	Columns     []string `json:"columns,omitempty"      cli:"--column TEXT"  help:"what a column holds, like title=Aufgabe; none=NAME leaves it out"`
	States      []string `json:"states,omitempty"       cli:"--state TEXT"   help:"what a state means, like erledigt=done; or =open, or =cancelled"`
	DropMissing bool     `json:"drop_missing,omitempty" cli:"--drop-missing" help:"leave out dependencies on tasks that do not exist"`
}

// Validate checks the size and the options, and that no secret is in the list.
func (r *ImportRequest) Validate() error {
	// Decoding may turn two bytes of a file into three.
	if len(r.Text) > text.MaxImport*3/2 {
		return fault.New(fault.TooLarge, "The list is over the limit of %s.", text.Size(text.MaxImport)).WithHint("Split it.")
	}
	r.Prefix = strings.TrimSuffix(r.Prefix, "-")
	if r.Prefix != "" && !text.IsFileName(r.Prefix) {
		return fault.New(fault.Invalid, "%q cannot start an id.", text.Line(r.Prefix, 40)).WithHint("Use letters, digits, dots and dashes, like cart.")
	}
	_, err := tasklist.NewOptions(r.Urgent, r.Columns, r.States)
	return cmp.Or(err, text.CheckSecrets("the list", r.Text))
}

// ImportResult says what an import did.
type ImportResult struct {
	Format string `json:"format"`
	// Number names the import to undo, and is zero if nothing changed.
	Number int      `json:"number"`
	Added  []string `json:"added"`
	// Skipped are the tasks that other items already were. Of those that the list has closed,
	// Closed were closed now, and Held were not.
	Skipped []string `json:"skipped"`
	Closed  []string `json:"closed"`
	Held    []string `json:"held"`
	// Waiting are those of the skipped that now wait for an added task.
	Waiting []string `json:"waiting,omitempty"`
	// Retitled are those of the skipped that the list now calls otherwise. They keep their titles.
	Retitled []string `json:"retitled,omitempty"`
	// Ignored names all that went into no task: columns, fields, records and runs of IgnoredLines.
	Ignored      []string `json:"ignored"`
	IgnoredLines []int    `json:"ignored_lines"`
	Remarks      []string `json:"remarks"`
}

func importList(w *team.Writer, request ImportRequest) (result ImportResult, added []*claims.Task, err error) {
	options, err := tasklist.NewOptions(request.Urgent, request.Columns, request.States)
	if err != nil {
		return result, nil, err
	}
	read, err := formats.Parse(request.Text, options)
	if err != nil {
		return result, nil, err
	}
	drafts := make([]claims.Task, len(read.Items))
	for i, item := range read.Items {
		drafts[i], err = draftOf(item)
		if known, ok := errors.AsType[*fault.Error](err); ok {
			place := fmt.Sprint("Line ", item.Line)
			if item.Line == 0 {
				place = fmt.Sprint("Task ", i+1)
			}
			return result, nil, fault.New(known.Code, "%s: %s", place, known.Message).WithHint("%s", known.Hint)
		}
	}
	imported, err := claims.Import(w.Tx, w.Now, w.Me.Agent, drafts, claims.ImportTerms{
		Prefix: request.Prefix, Foreign: read.Foreign, SameIDs: request.SameIDs, DropMissing: request.DropMissing,
		MayClose: func(task *claims.Task) bool { return len(landings.Open(w.View, task.ID)) == 0 },
	})
	if err != nil {
		return result, nil, err
	}
	result = ImportResult{
		Format: read.Format, Number: imported.Number, Added: claims.IDs(imported.Added),
		Skipped: claims.IDs(imported.Known), Closed: claims.IDs(imported.Closed), Held: claims.IDs(imported.Held), Waiting: claims.IDs(imported.Waiting),
		Retitled: claims.IDs(imported.Retitled),
		Ignored:  list.OrEmpty(append(read.Ignored, lineRuns(read.IgnoredLines)...)), IgnoredLines: list.OrEmpty(read.IgnoredLines), Remarks: list.OrEmpty(read.Remarks),
	}
	for _, name := range imported.Missing {
		result.Ignored = append(result.Ignored, "the dependency on "+tasklist.Quote(name)+", which does not exist")
	}
	for _, item := range imported.Retitled {
		result.Remarks = append(result.Remarks, fmt.Sprintf("The list now calls %s %q, but the task keeps its title. To change that: collab task edit %[1]s --title TITLE", item.ID, words.Short(item.Title)))
	}
	announceImport(w, result)
	return result, imported.Added, nil
}

func draftOf(item tasklist.Item) (draft claims.Task, err error) {
	draft = claims.Task{
		ID: item.ID, Title: tree.Text(strings.TrimSpace(item.Title)), Body: tree.Text(item.Body), After: item.After,
		Type: claims.Type(item.Type), Priority: item.Priority, Category: item.Category, Paths: item.Paths, For: item.For,
		Labels: item.Labels, Status: item.Status, Result: tree.Text(item.Result),
	}
	switch item.Status {
	case "", claims.Review, claims.Done, claims.Failed, claims.Cancelled:
	default:
		return draft, fault.New(fault.Invalid, "%s is not a status.", tasklist.Quote(string(item.Status))).WithHint("Use done, cancelled, failed or review, or none.")
	}
	err = draft.Normalize()
	for _, note := range item.Notes {
		err = cmp.Or(err, text.Check("a note", note.By+string(note.Text)))
		draft.AddNote(note.By, note.At, string(note.Text))
	}
	return draft, cmp.Or(err, text.Check("the result", item.Result), text.Check("the task", item.For))
}

func announceImport(w *team.Writer, result ImportResult) {
	if len(result.Added) > 0 {
		w.Event("added", "", "imported %s: %s", text.Count(len(result.Added), "task"), text.List(result.Added, 5))
	}
	if len(result.Closed) == 0 {
		return
	}
	w.Event("edited", "", "closed %s, as the imported list has: %s", text.Count(len(result.Closed), "task"), text.List(result.Closed, 5))
	board := w.Board()
	var later []*claims.Task
	for _, id := range result.Closed {
		later = append(later, board.Dependents(id)...)
	}
	w.AnnounceReady(list.Distinct(later))
}

// lineRuns makes "line 3" and "lines 7-9" of numbers in their order.
func lineRuns(lines []int) (runs []string) {
	for i := 0; i < len(lines); i++ {
		first := lines[i]
		for i+1 < len(lines) && lines[i+1] <= lines[i]+1 {
			i++
		}
		if lines[i] == first {
			runs = append(runs, fmt.Sprint("line ", first))
		} else {
			runs = append(runs, fmt.Sprintf("lines %d-%d", first, lines[i]))
		}
	}
	return runs
}

func sayImported(p *words.Printer, r ImportResult) {
	p.Line("Read as %s.", r.Format)
	r.say(p, "Added", "Closed")
	if r.Number > 0 {
		p.Advise("Take it back with `collab task import --undo %d`.", r.Number)
	}
}

func (r ImportResult) say(p *words.Printer, added, closed string) {
	const mostIgnored = 200
	sayTasks(p, added, r.Added, "")
	sayTasks(p, "Skipped", r.Skipped, " that the team already has")
	sayTasks(p, closed, r.Closed, " that the list has closed")
	sayTasks(p, "Left open", r.Held, " that the list has closed, but that someone holds")
	sayTasks(p, added+" dependencies to", r.Waiting, " that the team already has")
	if len(r.Ignored) > 0 {
		p.Line("Left out: %s.", strings.Join(list.First(r.Ignored, mostIgnored), "; "))
		p.More(len(r.Ignored)-mostIgnored, "--json names them all")
	}
	for _, remark := range list.First(r.Remarks, mostIgnored) {
		p.Line("%s", remark)
	}
}

func sayTasks(p *words.Printer, verb string, ids []string, which string) {
	if len(ids) > 0 {
		p.Line("%s %s%s: %s.", verb, text.Count(len(ids), "task"), which, text.List(ids, 10))
	}
}
