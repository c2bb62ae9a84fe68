package claims

import (
	"fmt"
	"slices"

	"collab/gitstate/tree"
	"collab/internal/leaf/list"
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
	Left    string       `yaml:"left"`
	Unknown tree.Unknown `yaml:",inline"`
}

func (t *Task) mark(mark ImportMark) {
	mark.Left = t.fingerprint()
	t.Imports = append(slices.Clip(t.Imports), mark)
}

// fingerprint changes with anything that someone does to a task.
func (t *Task) fingerprint() string {
	notes := list.Map(t.Notes, func(note Note) tree.Text { return note.Text })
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

// AsImported reports whether the task is still as the import with that mark left it.
func (t *Task) AsImported(mark ImportMark) bool {
	return t.Imports[len(t.Imports)-1].Number == mark.Number && mark.Left == t.fingerprint()
}

// Remove deletes a task that nothing refers to.
func Remove(tx *tree.Tx, task *Task) { tx.Delete(task.path) }
