// Package locate finds where in a repository the paths that people type lie.
package locate

import (
	"context"
	"path/filepath"
	"strings"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Locator turns paths as they are typed in one folder into paths from the repository's root.
type Locator struct {
	dir       string
	worktrees []git.Worktree
}

// From prepares to read paths typed in dir.
func From(ctx context.Context, repo git.Repo, dir string) (Locator, error) {
	worktrees, err := repo.Worktrees(ctx)
	if repo.Top != "" {
		worktrees = append(worktrees, git.Worktree{Path: repo.Top})
	}
	return Locator{dir: disk.ResolveLinks(dir), worktrees: worktrees}, err
}

// Locate finds the innermost worktree that a path or glob lies in, and its name there. A leading
// slash means the repository's root, unless the path is a real one of this machine.
func (l Locator) Locate(typed string) (git.Worktree, string, error) {
	native := filepath.FromSlash(strings.ReplaceAll(strings.TrimSpace(typed), `\`, "/"))
	tries := []string{filepath.Join(l.dir, native)}
	if rooted := strings.HasPrefix(native, string(filepath.Separator)); rooted || filepath.IsAbs(native) {
		tries = []string{native, disk.ResolveLinks(native)}
		here, _, _ := l.inside(l.dir)
		first, _, _ := strings.Cut(native[1:], string(filepath.Separator))
		if rooted && (disk.Exists(filepath.Join(here.Path, first)) || !disk.Exists(native[:1]+first)) {
			tries = append(tries, filepath.Join(here.Path, native))
		}
	}
	for _, full := range tries {
		if worktree, name, ok := l.inside(full); ok {
			if strings.HasSuffix(native, string(filepath.Separator)) {
				name += "/"
			}
			return worktree, name, nil
		}
	}
	return git.Worktree{}, "", fault.New(fault.Invalid, "The path %q is not inside the repository.", text.Line(typed, 80)).WithHint("Give it from this folder, or from the root with a leading /.")
}

func (l Locator) inside(full string) (innermost git.Worktree, name string, found bool) {
	for _, worktree := range l.worktrees {
		if relative, err := filepath.Rel(worktree.Path, full); err == nil && filepath.IsLocal(relative) && len(worktree.Path) > len(innermost.Path) {
			innermost, name, found = worktree, filepath.ToSlash(relative), true
		}
	}
	return innermost, name, found
}
