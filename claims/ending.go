package claims

import (
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
)

// MayEnd checks that an actor may end a task, or its claim on it, in this way, at the given
// generation if that is not zero. repeated says that just that was done before, so nothing is to be changed.
func (b Board) MayEnd(actor Actor, id string, generation int, ending Ending) (task *Task, repeated bool, err error) {
	task, _, err = b.Fence(actor, id, generation)
	if task == nil {
		return nil, false, err
	}
	addsNothing := task.Status == ending.Status && ending.Note == "" && ending.Result == ""
	switch {
	case ending.Status == Cancelled && task.Status == Done:
		return nil, false, fault.New(fault.Finished, "%s is already done.", task.ID).WithHint("To undo that, first run `collab task reopen %s`.", task.ID)
	case ending.Status == Cancelled: // Anyone may, whoever holds it.
		return task, task.Status == Cancelled, nil
	case task.Status == Review && ending.Status != "" && generation == 0: // It has no lease, so anyone may give the verdict.
		return task, false, nil
	case fault.Is(err, fault.Finished, fault.NotHeld) && task.LastHolder == actor.Agent && addsNothing:
		return task, true, nil
	default:
		return task, false, err
	}
}

// Annotate stores a note on a task, in any state and whoever holds it. An empty note changes nothing.
func Annotate(tx *tree.Tx, task *Task, by string, at time.Time, note string) *Task {
	return Update(tx, task, func(t *Task) { t.AddNote(by, at, note) })
}
