package git

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Hooks are the user's hooks.
type Hooks struct {
	// Unattended runs them without a terminal, and ends all that one has started if it is cancelled.
	Unattended bool

	repo Repo
	// dirs are the worktree's folder of hooks, and then the main checkout's if that is another.
	dirs []string
}

// Hooks finds them, wherever core.hooksPath puts them. A relative path names another folder in each
// worktree, so a hook that a linked worktree lacks is taken from the main checkout.
func (r Repo) Hooks(ctx context.Context) (Hooks, error) {
	dir, err := r.HooksPath(ctx)
	if err != nil || filepath.IsAbs(dir) {
		return Hooks{repo: r, dirs: []string{dir}}, err
	}
	main, err := r.Main(ctx)
	return Hooks{repo: r, dirs: []string{filepath.Join(r.Dir(), dir), filepath.Join(main.Dir(), dir)}}, err
}

// HooksPath is the folder of hooks: absolute, or from the root of whichever worktree git runs in.
func (r Repo) HooksPath(ctx context.Context) (string, error) {
	dir, err := r.lookUp(ctx, "config", "--type=path", "core.hooksPath")
	return filepath.Clean(cmp.Or(dir, filepath.Join(r.Common, "hooks"))), err
}

// IsHook reports whether git would run the file at path.
func IsHook(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows")
}

// Has reports whether the user has this hook.
func (h Hooks) Has(name string) bool { return h.path(name) != "" }

func (h Hooks) path(name string) string {
	for _, dir := range h.dirs {
		if path := filepath.Join(dir, name); IsHook(path) {
			return path
		}
	}
	return ""
}

// Run runs a hook as git would. `git hook run` cannot pass input before 2.40, so an alias lends
// git's shell and environment, on Windows too.
func (h Hooks) Run(ctx context.Context, name, input string, output io.Writer, args ...string) error {
	return Command{
		Dir:        h.repo.Dir(),
		Args:       append([]string{"-c", "alias.collab-hook=!exec 1>&2", "collab-hook", h.path(name)}, args...),
		Stdin:      strings.NewReader(input),
		Stderr:     output,
		Foreign:    true,
		Unattended: h.Unattended,
	}.Do(ctx)
}
