package tasks

import (
	"cmp"
	"fmt"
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
	return Preview{ImportResult: result, Tasks: tasks, Ready: list.OrEmpty(ready)}, nil
}

func sayPreview(p *words.Printer, preview Preview) {
	p.Line("Read as %s.", preview.Format)
	p.Table(list.Map(preview.Tasks, func(task PreviewTask) []string {
		remarks := []string{
			text.Optional("after %s", text.List(task.After, 5)),
			text.Optional("for %s", task.For),
			text.Optional("labels %s", text.List(task.Labels, 5)),
			text.Optional("in %s", text.List(task.Paths, 3)),
		}
		if task.Priority != 0 {
			remarks = append(remarks, fmt.Sprint("priority ", task.Priority))
		}
		return []string{task.ID, string(task.State), words.Short(task.Title), text.Join("; ", remarks...)}
	}))
	p.Optional("Ready at once, in this order: %s.", text.List(preview.Ready, 10))
	preview.say(p, "Would add", "Would close")
	p.Line("Nothing was changed.")
}

// UndoImport takes an import back.
var UndoImport = ops.Write(spec.Op{
	Name: "task import --undo", Summary: "take back the latest import, or the one of that number, while its tasks are untouched",
}, undoImport, func(p *words.Printer, r UndoResult) {
	p.Line("Undid import %d.", r.Number)
	if len(r.Removed) > 0 {
		p.Line("Removed %s: %s.", text.Count(len(r.Removed), "task"), text.List(r.Removed, 10))
	}
	if len(r.Restored) > 0 {
		p.Line("Put back %s: %s.", text.Count(len(r.Restored), "task"), text.List(r.Restored, 10))
	}
})

// UndoRequest names an import.
type UndoRequest struct {
	Number string `json:"number,omitempty" cli:"[NUMBER]"`
}

// UndoResult lists the tasks that the import had added, and those that it had changed.
type UndoResult struct {
	Number   int      `json:"number"`
	Removed  []string `json:"removed"`
	Restored []string `json:"restored"`
}

func undoImport(w *team.Writer, request UndoRequest) (UndoResult, error) {
	number, err := strconv.Atoi(cmp.Or(request.Number, strconv.Itoa(w.Board().LastImport())))
	if err != nil {
		return UndoResult{}, fault.New(fault.Invalid, "%q is not the number of an import.", text.Line(request.Number, 40)).
			WithHint("Give the number that the import printed, or none for the latest.")
	}
	flags := w.Flags()
	undone, err := undo.Import(w.Tx, w.Now, number, func(task *claims.Task) bool { return len(flags.On(task.ID)) > 0 })
	if err != nil {
		return UndoResult{}, err
	}
	w.Event("edited", "", "undid import %d, removing %s", number, text.Count(len(undone.Removed), "task"))
	return UndoResult{Number: number, Removed: claims.IDs(undone.Removed), Restored: claims.IDs(undone.Restored)}, nil
}
