package claims

import (
	"fmt"
	"slices"
	"time"

	"collab/gitstate"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// An ImportMark is what one import did to a task.
type ImportMark struct {
	Number int  `yaml:"number"`
	Added  bool `yaml:"added,omitempty"`
	// Closed says that the list had the task as closed, and Was is its status before that.
	Closed bool  `yaml:"closed,omitempty"`
	Was    State `yaml:"was,omitempty"`
	// After are the dependencies that it gave to a task which the team already had.
	After []string `yaml:"after,omitempty,flow"`
	// Left is a digest of the task as the import left it.
	Left    string           `yaml:"left"`
	Unknown gitstate.Unknown `yaml:",inline"`
}

func (t *Task) mark(mark ImportMark) {
	mark.Left = t.fingerprint()
	t.Imports = append(slices.Clip(t.Imports), mark)
}

// fingerprint changes with anything that someone does to a task.
func (t *Task) fingerprint() string {
	notes := list.Map(t.Notes, func(note Note) gitstate.Text { return note.Text })
	return digest(fmt.Sprintf("%q %d %d", []any{
		t.Title, t.Body, t.Type, t.After, t.Category, t.Labels, t.For, t.Paths, t.Ideas, t.Status, t.Result, notes, t.Rework, t.Base, t.Branch,
	}, t.Priority, t.Generation))
}

// LastImport is the number of the latest import that has not been undone, or zero.
func (g *graph) LastImport() (last int) {
	for _, task := range g.tasks {
		for _, mark := range task.Imports {
			last = max(last, mark.Number)
		}
	}
	return last
}

// Undone is what undoing an import changed.
type Undone struct {
	Removed, Restored []*Task
}

// Undo takes back an import, if none of its tasks has been touched since and nothing else has come
// to wait for one that it added. inUse says whether records beside the tasks refer to one.
func Undo(tx *gitstate.Tx, now lease.Now, number int, inUse func(*Task) bool) (undone Undone, err error) {
	board := Read(&tx.View, now)
	marks := map[*Task]ImportMark{}
	var touched []string
	for _, task := range board.tasks {
		at := slices.IndexFunc(task.Imports, func(m ImportMark) bool { return m.Number == number })
		if at < 0 {
			continue
		}
		mark := task.Imports[at]
		marks[task] = mark
		if mark.Added {
			undone.Removed = append(undone.Removed, task)
		} else {
			undone.Restored = append(undone.Restored, task)
		}
		if at < len(task.Imports)-1 || mark.Left != task.fingerprint() || mark.Added && (board.Claim(task.ID) != nil || board.taken(task.key) || inUse(task)) {
			touched = append(touched, task.ID)
		}
	}
	if len(marks) == 0 {
		return undone, fault.New(fault.NotFound, "There is no such import to undo.").WithHint("Drop a task with `collab task cancel ID`.")
	}
	for _, task := range undone.Removed {
		if slices.ContainsFunc(board.Dependents(task.ID), func(later *Task) bool { return marks[later].Number == 0 }) {
			touched = append(touched, task.ID)
		}
	}
	if touched != nil {
		return Undone{}, fault.New(fault.Invalid, "Import %d cannot be undone: since then, someone has claimed, changed or built on %s.", number, text.List(list.Distinct(touched), 10)).
			WithHint("Undo any later import first, or drop the tasks that you do not want with `collab task cancel ID`.")
	}
	for _, task := range undone.Removed {
		tx.Delete(task.path)
	}
	for _, task := range undone.Restored {
		Update(tx, task, marks[task].revert)
	}
	return undone, nil
}

func (m ImportMark) revert(t *Task) {
	t.Imports, t.After = t.Imports[:len(t.Imports)-1], t.After[:len(t.After)-len(m.After)]
	if m.Closed {
		t.Status = m.Was
	}
	if t.Open() {
		t.FinishedBy, t.FinishedAt = "", time.Time{}
	}
}
