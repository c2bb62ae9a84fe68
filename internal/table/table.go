// Package table lists the features. It is the only place that knows them all.
package table

import (
	"sync"

	"collab/internal/feature/assistant"
	"collab/internal/feature/decisions"
	"collab/internal/feature/ideas"
	"collab/internal/feature/landing"
	"collab/internal/feature/landing/queuing"
	"collab/internal/feature/membership"
	"collab/internal/feature/messages"
	"collab/internal/feature/paths"
	"collab/internal/feature/tasks"
	"collab/internal/feature/views"
	"collab/internal/runtime/ops"
)

// Features are in the order of the help, and of their turns in the runtime. All callers share the list.
var Features = sync.OnceValue(func() []ops.Feature {
	return []ops.Feature{
		membership.Feature(),
		tasks.Feature(),
		messages.Feature(),
		ideas.Feature(),
		decisions.Feature(),
		landing.Feature(views.Status, tasks.List, tasks.Show),
		queuing.Feature(),
		paths.Feature(),
		views.Feature(),
		assistant.Feature(),
		membership.Upkeep(),
	}
})

// Operations lists those of every feature.
func Operations() []ops.Operation { return ops.Operations(Features()) }
