// Package equip gives a linked worktree what a checkout alone does not bring from the main one:
// hooks, ignored files and submodules.
package equip

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
)

// includeFile names the ignored files that a new worktree needs. Other tools read it too.
const includeFile = ".worktreeinclude"

// included lists the main checkout's files that includeFile names and the worktree ignores.
func included(ctx context.Context, main, worktree git.Repo) ([]string, error) {
	places := []string{filepath.Join(main.Top, includeFile), filepath.Join(worktree.Top, includeFile)}
	at := slices.IndexFunc(places, disk.Exists)
	if at < 0 || main.Top == "" {
		return nil, nil
	}
	names, err := main.Matching(ctx, places[at])
	// A final slash is a repository of its own, such as a worktree inside the checkout.
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "/") })
	if err != nil || len(names) == 0 {
		return nil, err
	}
	return worktree.WouldIgnore(ctx, names)
}

// copyMissing copies files and folders, and replaces nothing. No link that a commit has put in the
// worktree can lead it outside.
func copyMissing(from, to string, names []string) error {
	root, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		err := filepath.WalkDir(filepath.Join(from, name), func(source string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			return copyFile(root, source, source[len(from)+1:])
		})
		if err != nil {
			return fault.New(fault.LocalDisk, "Cannot copy %s into the worktree: %w.", name, err).WithHint("Mend that, or take it out of %s.", includeFile)
		}
	}
	return nil
}

func copyFile(root *os.Root, source, name string) error {
	if _, err := root.Lstat(name); err == nil {
		return nil
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o750); err != nil {
		return err
	}
	if target, err := os.Readlink(source); err == nil {
		// A relative link that leaves the checkout would lead somewhere else from the worktree.
		if !filepath.IsAbs(target) && !filepath.IsLocal(filepath.Join(filepath.Dir(name), target)) {
			target = filepath.Join(filepath.Dir(source), target)
		}
		return root.Symlink(target, name)
	}
	info, err := os.Stat(source)
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// LeftBehind lists the main checkout's ignored files that a worktree lacks, those like .env first.
func LeftBehind(ctx context.Context, main, worktree git.Repo) ([]string, error) {
	if main.Top == "" {
		return nil, nil
	}
	names, err := main.Ignored(ctx)
	names = list.Keep(names, func(name string) bool {
		first, _, _ := strings.Cut(name, "/")
		needless := slices.Contains([]string{".collab", ".claude", ".idea", ".vscode"}, first) || path.Base(name) == ".DS_Store"
		return !needless && !disk.Exists(filepath.Join(worktree.Top, name))
	})
	isEnv := func(name string) bool { return strings.HasPrefix(path.Base(name), ".env") }
	return slices.Concat(list.Keep(names, isEnv), slices.DeleteFunc(slices.Clone(names), isEnv)), err
}

// Include copies those of the files that includeFile names which the worktree lacks.
func Include(ctx context.Context, main, worktree git.Repo) error {
	names, err := included(ctx, main, worktree)
	if err != nil {
		return err
	}
	return copyMissing(main.Top, worktree.Top, names)
}

// Reset gives a worktree in which nobody has worked its submodules and the files that includeFile
// names, once its own are checked out. It may be called again, and gives up changes to both.
func Reset(ctx context.Context, main, worktree git.Repo) error {
	if err := resetSubmodules(ctx, worktree); err != nil {
		return err
	}
	names, err := included(ctx, main, worktree)
	if err != nil {
		return err
	}
	if err := removeInside(worktree.Top, names); err != nil {
		return err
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
