// Package landing takes a task's code from a worktree to the default branch. Its operations run in
// the caller's process, since they need the checkout, its hooks and the user's credentials.
package landing

import (
	"context"
	"slices"

	"collab/internal/feature/landing/queuing"
	"collab/internal/leaf/fault"
	"collab/internal/runtime/ops"
	"collab/internal/state/local"
)

// Feature lists the operations, in the order of the help.
// showingTasks are the operations whose answer a merged review can outdate.
func Feature(showingTasks ...ops.Operation) ops.Feature {
	return ops.Feature{
		Title: "Code",
		Ops:   []ops.Operation{Work, Checkpoint, Land, Conflicts, Clean, claimForWork, undoClaim},
		Settings: []local.Setting{
			{Key: "verify", About: "a shell command that must pass on the merged result before `land` pushes"},
			{Key: "verify_jobs", About: "how many verifies this clone runs at a time", Check: local.CheckJobs},
			queuing.Patience,
			{Key: "setup", About: "a shell command that makes each new worktree ready, in place of team_setup"},
			{Key: "auto_push", Default: "on", Choices: []string{"on", "off", "true", "false"}, About: "off asks before any code is pushed"},
			{Key: "code_remote", Default: ops.DefaultRemote, About: "the remote that has the default branch and the task branches"},
			{Key: "worktrees", About: "the folder for task and verify worktrees, from the main one; by default one under ~/collab-worktrees"},
		},
		Tick:       watchReviews,
		Serve:      saveCommits,
		Unfinished: unfinished,
		Retry: func(ctx context.Context, c *ops.Client, op ops.Operation, failure *fault.Error) (bool, error) {
			return retry(ctx, c, failure, slices.Contains(showingTasks, op))
		},
	}
}
