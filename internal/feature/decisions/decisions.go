// Package decisions is choices that agents flag and go on with, and people's review of them.
package decisions

import "collab/internal/runtime/ops"

// Feature lists the operations, in the order of the help.
func Feature() ops.Feature {
	return ops.Feature{Title: "Ideas and decisions", Ops: []ops.Operation{Add, Ack, Show, List, Override}}
}
