// Package ideas collects everyone's ideas, and turns them into tasks.
package ideas

import (
	"collab/internal/runtime/ops"
)

// Feature lists the operations, in the order of the help.
func Feature() ops.Feature {
	return ops.Feature{Title: "Ideas and decisions", Ops: []ops.Operation{Add, Show, Consolidate, Schema, Begin, Cancel, applyPlan, Route}}
}
