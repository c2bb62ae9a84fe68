// Package tasks is the backlog, and claims on it.
package tasks

import "collab/internal/runtime/ops"

// Feature lists the operations, in the order of the help.
func Feature() ops.Feature {
	return ops.Feature{Title: "Tasks and claims", Ops: []ops.Operation{
		Add, Import, PreviewImport, UndoImport, Export, Show, List, Edit, Note, Depend, Label, Assign, Split, Cancel, Reopen, Claim, Next, Claims, Done, markDone, Release, Fail, Handoff, Report, Duty, AddCost, SetResult,
	}}
}

// Request names a task.
type Request struct {
	ID string `json:"id" cli:"ID" help:"a task's id, like T4"`
}
