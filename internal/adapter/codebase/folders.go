package codebase

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"collab/gitstate/git"
	"collab/gitstate/git/equip"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// WorktreesHome is the folder in the user's home that has a folder of worktrees for each clone. It
// is outside every checkout, whose tools would enter it, and the same for all, so that an agent
// client needs one permission. It is not hidden, as some tools refuse paths with a hidden part.
const WorktreesHome = "collab-worktrees"

// WorktreesDir is the folder for this clone's task and verify worktrees. It need not exist yet.
func (c Code) WorktreesDir(ctx context.Context) (string, error) {
	if filepath.IsAbs(c.Worktrees) {
		return c.Worktrees, nil
	}
	if c.Worktrees != "" {
		main, err := c.Repo.Main(ctx)
		return filepath.Join(main.Dir(), c.Worktrees), err
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", noFolder(err)
	}
	name := filepath.Base(strings.TrimSuffix(c.Repo.Common, ".git"))
	return filepath.Join(disk.ResolveLinks(home), WorktreesHome, text.Slug(name, 40)+"-"+text.Digest(c.Repo.Common, 4)), nil
}

func noFolder(cause error) error {
	return fault.New(fault.LocalDisk, "Cannot make a folder for worktrees: %w.", cause).
		WithHint("Choose another with `collab config worktrees FOLDER`. For an agent in a sandbox, the user runs `collab setup TARGET` again.")
}

// folder makes the folder for one kind of worktree. It ignores itself, in case it is in a checkout.
func (c Code) folder(ctx context.Context, kind string) (string, error) {
	root, err := c.WorktreesDir(ctx)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, kind)
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return "", noFolder(err)
	}
	ignore := filepath.Join(dir, ".gitignore")
	if disk.Exists(ignore) {
		return dir, nil
	}
	return dir, disk.Cache(ignore, []byte("*\n"))
}

// firstWorktrees is where the first release put them, in the main checkout.
const firstWorktrees = ".collab"

// freeFolder is where a task's new worktree goes. An earlier clone at this one's path may have left
// its own there, with work in it. And git knows a worktree by its folder's name, so what is left of a
// half-made one with that name would come back to life.
func (c Code) freeFolder(ctx context.Context, main git.Repo, task string) (string, error) {
	dir, err := c.folder(ctx, "work")
	if err != nil {
		return "", err
	}
	name := task
	for n := 2; ; n++ {
		inside, _ := os.ReadDir(filepath.Join(dir, name))
		if len(inside) == 0 && !disk.Exists(filepath.Join(main.Dir(), firstWorktrees, "work", name, ".git")) {
			return filepath.Join(dir, name), nil
		}
		name = task + "-" + strconv.Itoa(n)
	}
}

// worktrees lists the clone's checkouts, once it has found those that a move has cut off.
func (c Code) worktrees(ctx context.Context) ([]git.Worktree, error) {
	all, err := c.Repo.Worktrees(ctx)
	if err != nil || c.Background {
		return all, err
	}
	for i, w := range all {
		if !w.Missing {
			continue
		}
		path, err := c.relink(ctx, w)
		if err != nil {
			return nil, err
		}
		if path != "" {
			all[i].Path, all[i].Missing = path, false
		}
	}
	return all, nil
}

// relink looks for a worktree where it was, and wherever it may have moved along with the checkout,
// that folder's parent or the home folder. It returns the path, if it finds it.
func (c Code) relink(ctx context.Context, w git.Worktree) (string, error) {
	main, err := c.Repo.Main(ctx)
	if err != nil {
		return "", err
	}
	home, _ := os.UserHomeDir() // Without one, there is one place less to look.
	places, parts := []string{w.Path}, strings.Split(w.Path, string(filepath.Separator))
	for from := 1; from < len(parts); from++ {
		rest := filepath.Join(parts[from:]...)
		places = append(places, filepath.Join(main.Dir(), rest), filepath.Join(filepath.Dir(main.Dir()), rest), filepath.Join(home, rest))
	}
	for _, path := range places {
		found, err := c.Repo.Relink(ctx, w, path)
		if err != nil {
			return "", err
		}
		if found {
			_, err := equip.ShareHooks(ctx, main, git.Repo{Common: c.Repo.Common, GitDir: w.GitDir, Top: path})
			return path, err
		}
	}
	return "", nil
}

// worktreeOf finds the worktree that has a branch checked out, and is nil if none has.
func (c Code) worktreeOf(ctx context.Context, branch string) (*git.Worktree, error) {
	all, err := c.worktrees(ctx)
	for _, w := range all {
		if w.Branch == branch && !w.Missing {
			return &w, nil
		}
	}
	return nil, err
}
