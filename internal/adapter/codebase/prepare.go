package codebase

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
)

// Prepare makes a worktree of collab's own ready to build in, once its files are checked out:
// submodules, the files that .worktreeinclude names, then the set-up command, which may be empty.
// It may be called again after another checkout, and gives up changes to the first two.
func (c Code) Prepare(ctx context.Context, worktree git.Repo, setup string) error {
	if err := c.resetSubmodules(ctx, worktree); err != nil {
		return err
	}
	if err := c.include(ctx, worktree, true); err != nil {
		return err
	}
	return c.runSetup(ctx, worktree, setup)
}

func (c Code) include(ctx context.Context, worktree git.Repo, replace bool) error {
	main, err := c.Repo.Main(ctx)
	if err != nil {
		return err
	}
	names, err := included(ctx, main, worktree)
	if err != nil {
		return err
	}
	if replace {
		if err := removeInside(worktree.Top, names); err != nil {
			return err
		}
	}
	return copyMissing(main.Top, worktree.Top, names)
}

func removeInside(top string, names []string) error {
	root, err := os.OpenRoot(top)
	if err != nil {
		return disk.Failure(err)
	}
	defer root.Close()
	for _, name := range names {
		err = errors.Join(err, root.RemoveAll(name))
	}
	return disk.Failure(err)
}

// resetSubmodules is for a worktree in which nobody has worked.
func (c Code) resetSubmodules(ctx context.Context, worktree git.Repo) error {
	paths, err := worktree.Submodules(ctx)
	if err != nil || len(paths) == 0 {
		return err
	}
	if err := updateSubmodules(ctx, worktree, true); err == nil || ctx.Err() != nil {
		return err
	}
	// A killed run leaves clones that git cannot finish.
	if err := errors.Join(removeInside(worktree.Top, paths), removeInside(worktree.GitDir, []string{"modules"})); err != nil {
		return err
	}
	for _, path := range paths {
		if err := os.MkdirAll(filepath.Join(worktree.Top, path), 0o750); err != nil {
			return disk.Failure(err)
		}
	}
	err = updateSubmodules(ctx, worktree, true)
	if !usesSubmodules(ctx, worktree) {
		return ctx.Err() // The main checkout does without them too.
	}
	return err
}

func updateSubmodules(ctx context.Context, worktree git.Repo, force bool) error {
	if !exists(filepath.Join(worktree.Top, ".gitmodules")) {
		return nil
	}
	err := worktree.UpdateSubmodules(ctx, !usesSubmodules(ctx, worktree), force)
	if git.ExitCode(err) > 0 {
		return fault.New(fault.Unreachable, "Cannot check out the submodules: %w", err).WithHint("Get `git submodule update` to work in %s.", text.ShellWord(worktree.Top))
	}
	return err
}

// usesSubmodules reports whether the clone has turned any on.
func usesSubmodules(ctx context.Context, repo git.Repo) bool {
	_, err := repo.Run(ctx, "config", "--get-regexp", `^submodule\.(active|.*\.url)$`)
	return err == nil
}

func (c Code) runSetup(ctx context.Context, worktree git.Repo, command string) error {
	if command == "" {
		return nil
	}
	var last tail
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
