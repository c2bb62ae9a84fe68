// Package views shows the whole team: the status, the log, the live views' overview, the branch's
// page and an agent's briefing. It only reads the state, and is the one feature that may import the others.
package views

import "collab/internal/runtime/ops"

// Feature lists the operations, in the order of the help.
func Feature() ops.Feature {
	return ops.Feature{Title: "Views", Ops: []ops.Operation{Status, Queue, Log, Overview, CatchUp, Briefing}, Finish: writePage}
}
