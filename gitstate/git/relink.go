package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"collab/internal/leaf/disk"
)

// A linked worktree and its git directory each have a file that points at the other. `git worktree
// repair` rewrites those of every worktree, so in a copied clone it takes the original's. These
// functions mend one worktree, and only if no other clone has it.

// pointer reads such a file. It is empty if there is none.
func pointer(file string) string {
	content, err := os.ReadFile(file)
	target := strings.TrimPrefix(strings.TrimRight(string(content), "\r\n"), "gitdir: ")
	if err != nil || target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		return filepath.Join(filepath.Dir(file), target)
	}
	return filepath.Clean(target)
}

// linkedGitDirs maps the folder of each linked worktree, as git has it on record, to its git directory.
func (r Repo) linkedGitDirs() map[string]string {
	dirs := map[string]string{}
	for _, dir := range disk.Paths(filepath.Join(r.Common, "worktrees")) {
		dirs[filepath.Dir(pointer(filepath.Join(dir, "gitdir")))] = dir
	}
	return dirs
}

// Relink makes the folder at path the worktree w again, after the clone or the folder was moved. It
// reports false if that folder is something else.
func (r Repo) Relink(ctx context.Context, w Worktree, path string) (bool, error) {
	link := filepath.Join(path, ".git")
	former := pointer(link)
	if w.GitDir == "" || filepath.Base(former) != filepath.Base(w.GitDir) || disk.Same(pointer(filepath.Join(former, "gitdir")), link) {
		return false, nil
	}
	if err := r.relinkSubmodules(ctx, w, path); err != nil {
		return false, err
	}
	if err := disk.Cache(filepath.Join(w.GitDir, "gitdir"), []byte(filepath.ToSlash(link)+"\n")); err != nil {
		return false, err
	}
	return true, writeLink(link, w.GitDir)
}

// writeLink writes in place, since a temporary file that a kill left would be in the user's worktree.
func writeLink(link, gitDir string) error {
	return disk.Failure(os.WriteFile(link, []byte("gitdir: "+filepath.ToSlash(gitDir)+"\n"), 0o600))
}

func (r Repo) relinkSubmodules(ctx context.Context, w Worktree, top string) error {
	modules := filepath.Join(w.GitDir, "modules")
	if !disk.Exists(modules) {
		return nil
	}
	return filepath.WalkDir(top, func(link string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != ".git" || entry.IsDir() {
			return err
		}
		_, name, ours := strings.Cut(filepath.ToSlash(pointer(link)), "/worktrees/"+filepath.Base(w.GitDir)+"/modules/")
		if !ours {
			return nil
		}
		gitDir := filepath.Join(modules, name)
		if _, err := r.Run(ctx, "config", "--file", filepath.Join(gitDir, "config"), "core.worktree", filepath.Dir(link)); err != nil {
			return err
		}
		return writeLink(link, gitDir)
	})
}
