package tasks

import (
	"cmp"
	"strconv"

	"collab/claims"
	"collab/claims/undo"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// PreviewImport runs an import on a copy of the state.
var PreviewImport = ops.Read(spec.Op{
	Name: "task import --dry-run", Summary: "show the tasks, their states and their order, and change nothing", FileLimit: text.MaxImport, FolderFiles: folderFiles,
}, previewImport, sayPreview)

// Preview is what an import would do.
type Preview struct {
	ImportResult
	Tasks []PreviewTask `json:"tasks"`
	// Ready are the new tasks that could be taken at once, the first to be given out first.
	Ready []string `json:"ready"`
}

// PreviewTask is a task as it would be added.
type PreviewTask struct {
	claims.Summary
	Body  string   `json:"body,omitempty"`
	Paths []string `json:"paths,omitempty"`
}

func previewImport(r *team.Reader, request ImportRequest) (Preview, error) {
	trial := r.Trial()
	result, added, err := importList(trial, request)
	if err != nil {
		return Preview{}, err
	}
	result.Number = 0
	board, isNew := trial.Board(), map[string]bool{}
	tasks := list.Map(added, func(task *claims.Task) PreviewTask {
		isNew[task.ID] = true
		return PreviewTask{Summary: board.Summarize(task), Body: string(task.Body), Paths: task.Paths}
	})
	ready := list.Keep(claims.IDs(board.Ready()), func(id string) bool { return isNew[id] })
	return Preview{ImportResult: result, Tasks: tasks, Ready: ready}, nil
}

func sayPreview(p *words.Printer, preview Preview) {
	p.Line("Read as %s.", preview.Format)
	p.Table(list.Map(preview.Tasks, func(task PreviewTask) []string {
		task.BlockedBy = nil // After names them.
		remarks := text.Join("; ", text.Optional("after %s", text.List(task.After, 5)), view.Remarks(task.Summary), text.Optional("in %s", text.List(task.Paths, 3)))
		return []string{task.ID, string(task.State), words.Short(task.Title), remarks}
	}))
	p.Optional("Ready at once, in this order: %s.", text.List(preview.Ready, 10))
	preview.say(p, "Would add", "Would close")
	p.Line("Nothing was changed.")
}

// UndoImport takes an import back.
var UndoImport = ops.Write(spec.Op{
	Name: "task import --undo", Summary: "take back the latest import, or the one of that number, while its tasks are untouched",
}, undoImport, func(p *words.Printer, r undo.Undone) {
	p.Line("Undid import %d.", r.Number)
	sayTasks(p, "Removed", r.Removed, "")
	sayTasks(p, "Put back", r.Restored, "")
})

// UndoRequest names an import.
type UndoRequest struct {
	Number string `json:"number,omitempty" cli:"[NUMBER]"`
}

func undoImport(w *team.Writer, request UndoRequest) (undo.Undone, error) {
	number, err := strconv.Atoi(cmp.Or(request.Number, strconv.Itoa(w.Board().LastImport())))
	if err != nil {
		return undo.Undone{}, fault.New(fault.Invalid, "%q is not the number of an import.", text.Line(request.Number, 40)).
			WithHint("Give the number that the import printed, or none for the latest.")
	}
	flags := w.Flags()
	undone, err := undo.Import(w.Tx, w.Now, number, func(task *claims.Task) bool { return len(flags.On(task.ID)) > 0 })
	if err != nil {
		return undo.Undone{}, err
	}
	w.Event("edited", "", "undid import %d, removing %s", number, text.Count(len(undone.Removed), "task"))
	return undone, nil
}
