package equip

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

func resetSubmodules(ctx context.Context, worktree git.Repo) error {
	paths, err := worktree.Submodules(ctx)
	if err != nil || len(paths) == 0 {
		return err
	}
	if err := UpdateSubmodules(ctx, worktree, true); err == nil || ctx.Err() != nil {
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
	err = UpdateSubmodules(ctx, worktree, true)
	if !usesSubmodules(ctx, worktree) {
		return ctx.Err() // The main checkout does without them too.
	}
	return err
}

// UpdateSubmodules checks out the commits that the worktree names. With force, changes to their files are lost.
func UpdateSubmodules(ctx context.Context, worktree git.Repo, force bool) error {
	if !disk.Exists(filepath.Join(worktree.Top, ".gitmodules")) {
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
