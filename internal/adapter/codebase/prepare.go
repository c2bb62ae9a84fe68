package codebase

import (
	"context"
	"io"
	"os"

	"collab/gitstate/git"
	"collab/gitstate/git/equip"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
)

// Prepare makes a worktree of collab's own ready to build in, once its files are checked out:
// submodules, the files that .worktreeinclude names, then the set-up command, which may be empty.
// It may be called again after another checkout, and gives up changes to the first two.
func (c Code) Prepare(ctx context.Context, worktree git.Repo, setup string) error {
	if err := equip.ResetSubmodules(ctx, worktree); err != nil {
		return err
	}
	if err := equip.Include(ctx, worktree, true); err != nil {
		return err
	}
	return c.runSetup(ctx, worktree, setup)
}

func (c Code) runSetup(ctx context.Context, worktree git.Repo, command string) error {
	if command == "" {
		return nil
	}
	var last proc.Tail
	run := proc.Tied{Line: command, Dir: worktree.Top, Output: &last, Env: append(git.WithoutRepository(os.Environ()), "COLLAB_CHECKOUT="+c.Repo.Dir())}
	if c.Output != nil {
		run.Output = io.MultiWriter(&last, c.Output)
	}
	err := run.Run(ctx)
	if ctx.Err() != nil || err == nil {
		return ctx.Err()
	}
	return fault.New(fault.VerifyFailed, "The set-up command failed in %s (%w).%s", text.ShellWord(worktree.Top), err, lastLines(text.Redact(string(last)))).
		WithHint("Mend that, or give this clone a command of its own with `collab config setup COMMAND`.")
}

// LeftBehind lists the main checkout's ignored files that a worktree lacks.
func (c Code) LeftBehind(ctx context.Context, worktree git.Repo) ([]string, error) {
	return equip.LeftBehind(ctx, worktree)
}
