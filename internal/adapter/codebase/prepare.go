package codebase

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"time"

	"collab/gitstate/git"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
)

// Prepare makes a worktree ready to build in, once its files are checked out. setup is the set-up
// command in force, or empty. It may be called again, as after another checkout.
func (c Code) Prepare(ctx context.Context, worktree git.Repo, setup string) error {
	if exists(filepath.Join(worktree.Top, ".gitmodules")) {
		if _, err := git.Run(ctx, worktree.Top, "submodule", "update", "--init", "--recursive"); err != nil {
			return err
		}
	}
	return c.runSetup(ctx, worktree, setup)
}

func (c Code) runSetup(ctx context.Context, worktree git.Repo, command string) error {
	if command == "" {
		return nil
	}
	var last tail
	cmd := proc.Shell(ctx, command)
	cmd.Dir, cmd.Stdout, cmd.WaitDelay = worktree.Top, &last, time.Second
	if c.Output != nil {
		cmd.Stdout = io.MultiWriter(&last, c.Output)
	}
	cmd.Stderr = cmd.Stdout
	cmd.Env = append(git.WithoutRepository(cmd.Environ()), "COLLAB_CHECKOUT="+c.Repo.Dir())
	proc.Isolate(cmd)
	err := cmd.Run()
	if ctx.Err() != nil || err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return ctx.Err()
	}
	return fault.New(fault.VerifyFailed, "The set-up command failed in %s (%w).%s", text.ShellWord(worktree.Top), err, lastLines(text.Redact(string(last)))).
		WithHint("Mend that, or give this clone a command of its own with `collab config setup COMMAND`.")
}
