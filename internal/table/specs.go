package table

import (
	"sync"

	"collab/internal/leaf/list"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
)

// Specs describes every operation.
var Specs = sync.OnceValue(func() []spec.Op { return list.Map(Operations(), ops.Operation.Spec) })
