package claims

import (
	"time"

	"collab/gitstate"
	"collab/internal/leaf/fault"
)

// MayEnd checks that an actor may end its claim on a task in this way, at the given generation if
// that is not zero. repeated says that it has done just that before, so nothing is to be changed.
func (b Board) MayEnd(actor Actor, id string, generation int, ending Ending) (task *Task, repeated bool, err error) {
	task, _, err = b.Fence(actor, id, generation)
	if task == nil {
		return nil, false, err
	}
	// A task in review has no lease, so anyone may give the verdict.
	if task.Status == Review && ending.Status != "" && generation == 0 {
		return task, false, nil
	}
	addsNothing := task.Status == ending.Status && ending.Note == "" && ending.Result == ""
	if fault.Is(err, fault.Finished, fault.NotHeld) && task.LastHolder == actor.Agent && addsNothing {
		return task, true, nil
	}
	return task, false, err
}

// MayCancel checks that a task can be dropped, whoever holds it. repeated says that it has been.
func (b Board) MayCancel(id string) (task *Task, repeated bool, err error) {
	task, err = b.Task(id)
	if err != nil {
		return nil, false, err
	}
	if task.Status == Done {
		return nil, false, fault.New(fault.Finished, "%s is already done.", task.ID).WithHint("To undo that, first run `collab task reopen %s`.", task.ID)
	}
	return task, task.Status == Cancelled, nil
}

// Annotate stores a note on a task, in any state and whoever holds it. An empty note changes nothing.
func Annotate(tx *gitstate.Tx, task *Task, by string, at time.Time, note string) *Task {
	return Update(tx, task, func(t *Task) { t.AddNote(by, at, note) })
}
