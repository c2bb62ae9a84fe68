// Package membership is a clone's place in a session: joining and leaving it, its settings, and
// repairing it when something has gone wrong.
package membership

import (
	"context"

	"collab/gitstate"
	"collab/gitstate/tree"
	"collab/internal/runtime/ops"
)

// Feature lists the operations, in the order of the help.
func Feature() ops.Feature {
	return ops.Feature{
		Title: "Session", Ops: []ops.Operation{Start, Join, Whoami, Trust, readSharedWorkflow, Brief, readBrief, setBrief, Freeze, Thaw, Leave, leaveAgent, End},
		Settings: settings(), Tick: findVercelRoots, Finish: finishCommit,
	}
}

// Upkeep lists the operations that look after a clone.
func Upkeep() ops.Feature {
	return ops.Feature{Title: "Upkeep", Ops: []ops.Operation{Doctor, health, Recover, Config, readShared, setShared, Outbox}}
}

// writeUnchecked pushes a change without the checks of a transaction, and without the outbox, to
// a branch that is not yet, or no longer, the session that this clone knows.
func writeUnchecked(ctx context.Context, call *ops.Call, creates bool, change func(*tree.Tx) error) error {
	job := gitstate.Job{ID: gitstate.NewID(), Creates: creates, Run: func(tx *tree.Tx) ([]byte, error) { return []byte("{}"), change(tx) }}
	defer call.Link.Engine.Forget(job.ID)
	return call.Explain(call.Link.Engine.Write(ctx, job)[0].Err)
}
