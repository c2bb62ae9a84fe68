package decisions

import "collab/internal/runtime/ops"

// Feature lists the operations, in the order of the help.
func Feature() ops.Feature { return ops.Feature{Title: "Ideas and decisions"} }
