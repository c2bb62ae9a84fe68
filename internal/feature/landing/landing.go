package landing

import "collab/internal/runtime/ops"

// Feature lists the operations, in the order of the help.
// showingTasks are the operations whose answer a merged review can outdate.
func Feature(showingTasks ...ops.Operation) ops.Feature { return ops.Feature{Title: "Code"} }
