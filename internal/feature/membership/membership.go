package membership

import "collab/internal/runtime/ops"

// Feature lists the operations, in the order of the help.
func Feature() ops.Feature { return ops.Feature{Title: "Session"} }

// Upkeep lists the operations that look after a clone.
func Upkeep() ops.Feature { return ops.Feature{Title: "Upkeep"} }
