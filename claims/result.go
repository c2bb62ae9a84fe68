package claims

import (
	"cmp"
	"time"

	"collab/gitstate"
)

// Results returns the task's result as either standing or outdated. It is outdated from an
// override until the task is done again, and nobody may build on it meanwhile.
func (t *Task) Results() (standing, outdated gitstate.Text) {
	if len(t.Rework) > 0 {
		return "", t.Result
	}
	return t.Result, ""
}

// Inputs returns the tasks that this one comes after and whose result stands.
func (b Board) Inputs(task *Task) (inputs []*Task) {
	for _, id := range task.After {
		before := b.Find(id)
		if before == nil {
			continue
		}
		if standing, _ := before.Results(); standing != "" {
			inputs = append(inputs, before)
		}
	}
	return inputs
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
	t.Result = cmp.Or(gitstate.Text(ending.Result), t.Result)
}
