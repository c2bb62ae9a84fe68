package codebase

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"collab/gitstate/git"
	"collab/internal/domain/landings"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Workplace is a task's worktree.
type Workplace struct {
	Repo git.Repo
	// Commits is how many the branch has beyond the default branch.
	Commits int
	// Warning says how the branch differs from the remote's, when it could not be brought up to date.
	Warning string
}

// WorktreesDir is the folder for task and verify worktrees. It need not exist yet.
func (c Code) WorktreesDir(ctx context.Context) (string, error) {
	worktrees, err := c.Repo.Worktrees(ctx)
	if err != nil {
		return "", err
	}
	root := cmp.Or(c.Worktrees, ".collab")
	if !filepath.IsAbs(root) {
		main := worktrees[0].Path
		// Where the git directory lives apart, as in a submodule, git lists that for the main worktree.
		if c.Repo.Worktree() == "" && c.Repo.Top != "" {
			main = c.Repo.Top
		}
		root = filepath.Join(main, root)
	}
	return root, nil
}

// folder makes the folder for one kind of worktree.
func (c Code) folder(ctx context.Context, kind string) (string, error) {
	root, err := c.WorktreesDir(ctx)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, kind)
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return "", fault.New(fault.LocalDisk, "Cannot make a folder for worktrees: %w.", err).WithHint("Choose another: collab config worktrees FOLDER")
	}
	ignore := filepath.Join(dir, ".gitignore")
	if _, err := os.Stat(ignore); err == nil {
		return dir, nil
	}
	return dir, disk.Cache(ignore, []byte("*\n"))
}

// OpenWorkplace makes or finds the worktree of a task's branch, at path if that is given. The branch
// starts at the last checkpoint, or else at the default branch. Local commits are never given up.
func (c Code) OpenWorkplace(ctx context.Context, up Upstream, task, path string) (Workplace, error) {
	branch := landings.Branch(task)
	checkout, err := c.checkoutOf(ctx, branch)
	if err == nil && checkout == nil && path == "" {
		var dir string
		dir, err = c.folder(ctx, "work")
		// It is there but unknown to git if the clone's folder has been renamed.
		if path = filepath.Join(dir, task); err == nil && exists(filepath.Join(path, ".git")) && c.Repo.RepairWorktree(ctx, path) == nil {
			checkout, err = c.checkoutOf(ctx, branch)
		}
	}
	if err != nil {
		return Workplace{}, err
	}
	var place Workplace
	head, warning, err := c.updateBranch(ctx, up, task, checkout)
	if err != nil {
		return place, err
	}
	if checkout == nil {
		if checkout, err = c.addWorktree(ctx, task, path); err != nil {
			return place, err
		}
	}
	delta, err := c.Compare(ctx, up.Tip, head)
	return Workplace{Repo: *checkout, Commits: len(delta.Commits), Warning: warning}, err
}

func (c Code) addWorktree(ctx context.Context, task, path string) (*git.Repo, error) {
	if err := c.Repo.AddWorktree(ctx, path, landings.Branch(task)); err != nil {
		return nil, fault.New(fault.LocalDisk, "Cannot make the worktree: %w", err).WithHint("Mend that, or choose a folder with `collab work --path FOLDER`.")
	}
	repo, err := git.Open(ctx, path)
	return &repo, err
}

func (c Code) updateBranch(ctx context.Context, up Upstream, task string, checkout *git.Repo) (head, warning string, err error) {
	ref, want, theirs := git.Heads+landings.Branch(task), up.Tip, up.Branch
	if pushed := up.TaskTip(task); pushed != "" {
		unlanded, err := c.Compare(ctx, up.Tip, pushed)
		if err != nil {
			return "", "", err
		}
		if len(unlanded.Commits) > 0 {
			want, theirs = pushed, landings.Branch(task)
		}
	}
	ids, err := c.Repo.Resolve(ctx, ref)
	if head = ids[0]; err != nil || head == want {
		return head, "", err
	}
	behind := "The branch lacks commits that the remote has. To get them: git merge " + text.ShellWord(c.Remote+"/"+theirs)
	if head != "" {
		unpushed, err := c.Compare(ctx, up.Tip, head)
		if err == nil && len(unpushed.Commits) > 0 && want != up.Tip {
			unpushed, err = c.Compare(ctx, want, head)
		}
		if err != nil {
			return head, "", err
		}
		if len(unpushed.Commits) > 0 {
			ahead, err := c.Supersedes(ctx, Source{Ref: ref, Head: head}, up, task)
			if ahead {
				behind = ""
			}
			return head, behind, err
		}
	}
	if checkout == nil {
		return want, "", c.Repo.SetRef(ctx, ref, want, "collab: work on "+task)
	}
	if checkout.MoveBranch(ctx, want) != nil {
		return head, behind, ctx.Err()
	}
	return want, "", nil
}
