package table

import (
	"collab/internal/leaf/list"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
)

// Specs describes every operation.
func Specs() []spec.Op { return list.Map(Operations(), ops.Operation.Spec) }
