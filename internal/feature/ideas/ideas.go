// Package ideas collects everyone's ideas, and turns them into tasks.
package ideas

import (
	"collab/brainstorm"
	"collab/claims"
	"collab/internal/leaf/list"
	"collab/internal/runtime/ops"
	"collab/internal/state/team"
)

// Feature lists the operations, in the order of the help.
func Feature() ops.Feature {
	return ops.Feature{Title: "Ideas and decisions", Ops: []ops.Operation{Add, Show, Consolidate, Schema, Begin, Cancel, applyPlan, Route}}
}

func openLedger(r *team.Reader) *brainstorm.Ledger {
	board := r.Board()
	return brainstorm.Open(r.View, list.Map(board.Tasks(), func(task *claims.Task) brainstorm.Task {
		return brainstorm.Task{Summary: board.Summarize(task), Ideas: task.Ideas}
	}))
}
