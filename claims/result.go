package claims

import (
	"cmp"
	"slices"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/list"
)

// Results returns the task's result as either standing or outdated. It is outdated from an
// override until the task is done again, and nobody may build on it meanwhile.
func (t *Task) Results() (standing, outdated tree.Text) {
	if len(t.Rework) > 0 {
		return "", t.Result
	}
	return t.Result, ""
}

// Inputs returns the tasks whose result stands and bears on this one, nearest first: those that it
// comes after, and the decision tasks further back, since a decision binds all that is built on it.
func (b Board) Inputs(task *Task) []*Task {
	before := func(later *Task) []*Task { return list.Without(list.Map(later.After, b.Find), nil) }
	direct := before(task)
	return list.Keep(list.Reach(task, before), func(input *Task) bool {
		standing, _ := input.Results()
		return standing != "" && input.key != task.key && (input.Type == Decision || slices.Contains(direct, input))
	})
}

// storeResult keeps an ending's result. Being done ends the rework, which must not bring an
// outdated result back into force: without a new one, it becomes a note.
func (t *Task) storeResult(ending Ending, at time.Time) {
	if ending.Status == Done {
		standing, outdated := t.Results()
		if outdated != "" && ending.Result == "" {
			t.AddNote(ending.By, at, "The result before the override, which no longer holds:\n"+string(outdated))
		}
		t.Result, t.Rework = standing, nil
	}
	t.Result = cmp.Or(tree.Text(ending.Result), t.Result)
}
