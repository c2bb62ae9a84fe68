// Package undo takes an import back, by the marks that it left on its tasks.
package undo

import (
	"slices"
	"time"

	"collab/claims"
	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// Undone lists the tasks that an import had added, and those that it had changed.
type Undone struct {
	Number   int      `json:"number"`
	Removed  []string `json:"removed"`
	Restored []string `json:"restored"`
}

// Import takes back an import, if none of its tasks has been touched since and nothing else has come
// to wait for one that it added. inUse says whether records beside the tasks refer to one.
func Import(tx *tree.Tx, now lease.Now, number int, inUse func(*claims.Task) bool) (Undone, error) {
	board := claims.Read(&tx.View, now)
	marks := map[*claims.Task]claims.ImportMark{}
	var added, changed []*claims.Task
	var touched []string
	for _, task := range board.Tasks() {
		at := slices.IndexFunc(task.Imports, func(m claims.ImportMark) bool { return m.Number == number })
		if at < 0 {
			continue
		}
		mark := task.Imports[at]
		marks[task] = mark
		if mark.Added {
			added = append(added, task)
		} else {
			changed = append(changed, task)
		}
		if !task.AsImported(mark) || mark.Added && (board.Claim(task.ID) != nil || board.State(task) == claims.Claimed || inUse(task)) {
			touched = append(touched, task.ID)
		}
	}
	if len(marks) == 0 {
		return Undone{}, fault.New(fault.NotFound, "There is no such import to undo.").WithHint("Drop a task with `collab task cancel ID`.")
	}
	for _, task := range added {
		if slices.ContainsFunc(board.Dependents(task.ID), func(later *claims.Task) bool { return marks[later].Number == 0 }) {
			touched = append(touched, task.ID)
		}
	}
	if touched != nil {
		return Undone{}, fault.New(fault.Invalid, "Import %d cannot be undone: since then, someone has claimed, changed or built on %s.", number, text.List(list.Distinct(touched), 10)).
			WithHint("Undo any later import first, or drop the tasks that you do not want with `collab task cancel ID`.")
	}
	for _, task := range added {
		claims.Remove(tx, task)
	}
	for _, task := range changed {
		claims.Update(tx, task, func(t *claims.Task) { revert(t, marks[task]) })
	}
	return Undone{Number: number, Removed: claims.IDs(added), Restored: claims.IDs(changed)}, nil
}

func revert(t *claims.Task, m claims.ImportMark) {
	t.Imports, t.After = t.Imports[:len(t.Imports)-1], t.After[:len(t.After)-len(m.After)]
	if m.Closed {
		t.Status = m.Was
	}
	if t.Open() {
		t.FinishedBy, t.FinishedAt = "", time.Time{}
	}
}
