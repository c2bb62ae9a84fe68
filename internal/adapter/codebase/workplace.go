package codebase

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"collab/gitstate/git"
	"collab/gitstate/git/equip"
	"collab/internal/domain/landings"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
)

// Workplace is a task's worktree.
type Workplace struct {
	// Main is the clone's main checkout.
	Repo, Main git.Repo
	// Commits is how many the branch has beyond the base.
	Commits int
	// New says that it was made ready just now.
	New      bool
	Warnings []string
}

// setupDue is a file in a worktree's git directory until the set-up command has succeeded there.
const setupDue = "collab-setup-due"

// OpenWorkplace makes or finds the worktree of a task's branch, and returns it only once it is whole
// and ready. It goes on from wherever an earlier call was cut short; two calls for one task must not
// overlap. The branch starts at the last checkpoint, or else at the base. Local work is never given up.
// path, which may be empty, and setupCommand are for a worktree that has yet to be made.
// If the set-up command fails, the code is fault.VerifyFailed, and the place is whole but for that.
func (c Code) OpenWorkplace(ctx context.Context, up Upstream, task, path string, setupCommand func(context.Context) (string, error)) (place Workplace, err error) {
	found, err := c.worktreeOf(ctx, landings.Branch(task))
	if err != nil {
		return place, err
	}
	if place.Main, err = c.Repo.Main(ctx); err != nil {
		return place, err
	}
	place.New = found == nil || found.Unfinished || found.GitDir != "" && disk.Exists(filepath.Join(found.GitDir, setupDue))
	var setup string
	if place.New {
		if setup, err = setupCommand(ctx); err != nil {
			return place, err
		}
	}
	var checkout *git.Repo
	if found != nil {
		if place.Repo, err = open(ctx, place.Main, found.Path, found.Unfinished); err != nil {
			return place, err
		}
		checkout = &place.Repo
	}
	head, behind, err := c.updateBranch(ctx, up, task, checkout)
	if err != nil {
		return place, err
	}
	if found == nil {
		if place.Repo, err = c.addWorktree(ctx, place.Main, task, path); err != nil {
			return place, err
		}
	}
	delta, err := c.Compare(ctx, up.Tip, head)
	if err != nil {
		return place, err
	}
	warnings, err := c.complete(ctx, place, head, setup)
	place.Commits, place.Warnings = len(delta.Commits), list.Without(append(warnings, behind), "")
	return place, err
}

func (c Code) addWorktree(ctx context.Context, main git.Repo, task, path string) (worktree git.Repo, err error) {
	if path == "" {
		if path, err = c.freeFolder(ctx, main, task); err != nil {
			return worktree, err
		}
	}
	if err := c.Repo.AddWorktree(ctx, path, landings.Branch(task)); err != nil {
		return worktree, fault.New(fault.LocalDisk, "Cannot make the worktree: %w", err).WithHint("Mend that, or choose a folder with `collab work --path FOLDER`.")
	}
	return open(ctx, main, path, true)
}

// open gives an unfinished worktree its files first.
func open(ctx context.Context, main git.Repo, path string, unfinished bool) (git.Repo, error) {
	worktree, err := git.Open(ctx, path)
	if err != nil || !unfinished {
		return worktree, err
	}
	if err := worktree.Fill(ctx); err != nil {
		return worktree, fault.New(fault.LocalDisk, "Cannot check the files out in %s: %w", text.ShellWord(path), err).WithHint("Mend that; `collab work` then goes on from there.")
	}
	if err := equip.Reset(ctx, main, worktree); err != nil {
		return worktree, err
	}
	if err := disk.Write(filepath.Join(worktree.GitDir, setupDue), nil); err != nil {
		return worktree, err
	}
	return worktree, worktree.Finish()
}

// complete adds what a worktree lacks of the main checkout's hooks and included files, and sets a new one up.
func (c Code) complete(ctx context.Context, place Workplace, head, setup string) (warnings []string, err error) {
	main, worktree := place.Main, place.Repo
	if worktree.Worktree() == "" {
		return nil, nil
	}
	if err := equip.Include(ctx, main, worktree); err != nil {
		return nil, err
	}
	unreachable, err := equip.ShareHooks(ctx, main, worktree)
	if err != nil || !place.New {
		return []string{unreachable}, err
	}
	refusal, err := c.postCheckout(ctx, worktree, head)
	if err != nil {
		return nil, err
	}
	if setup != "" {
		// It may install hooks of its own, as `npm install` does for Husky.
		err = c.runSetup(ctx, worktree, setup)
		_, unshared := equip.ShareHooks(ctx, main, worktree)
		if err != nil || unshared != nil {
			return nil, errors.Join(err, unshared)
		}
	}
	return []string{unreachable, refusal}, disk.Remove(filepath.Join(worktree.GitDir, setupDue))
}

func (c Code) runSetup(ctx context.Context, worktree git.Repo, command string) error {
	output, err := c.shell(ctx, proc.Tied{Line: command, Dir: worktree.Top})
	if err == nil || ctx.Err() != nil {
		return err
	}
	return fault.New(fault.VerifyFailed, "The set-up command failed in %s (%w).%s", text.ShellWord(worktree.Top), err, text.Excerpt(output)).
		WithHint("Mend that, or give this clone a command of its own with `collab config setup COMMAND`.")
}

// postCheckout runs the hook as `git worktree add` does. The worktree is whole whatever it says.
func (c Code) postCheckout(ctx context.Context, worktree git.Repo, head string) (warning string, err error) {
	const name = "post-checkout"
	hooks, err := worktree.Hooks(ctx)
	if err != nil || !hooks.Has(name) {
		return "", err
	}
	err = c.runHook(ctx, hooks, name, "", strings.Repeat("0", len(head)), head, "1")
	if failed, ran := errors.AsType[*git.Error](err); ran {
		return "Your post-checkout hook failed." + text.Excerpt(failed.Stderr), nil
	}
	return "", err
}
