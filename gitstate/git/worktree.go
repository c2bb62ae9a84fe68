package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"collab/internal/leaf/disk"
)

// Worktree is one checkout of the repository.
type Worktree struct {
	Path string
	// GitDir is empty for the main worktree.
	GitDir string
	// Branch is empty if HEAD is detached.
	Branch string
	// Missing means that its folder is gone, or no longer leads to this clone.
	Missing bool
	// Unfinished means that it is still being filled, or that whatever did so has died.
	Unfinished bool
	// Locked means that the user has locked it.
	Locked bool
}

// initializing is the reason of git's own lock on a worktree that it is making.
const initializing = "initializing"

// Worktrees lists the repository's checkouts, the main one first.
func (r Repo) Worktrees(ctx context.Context) ([]Worktree, error) {
	out, err := r.Run(ctx, "worktree", "list", "--porcelain", "-z")
	var all []Worktree
	for line := range strings.SplitSeq(out, "\x00") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "worktree":
			all = append(all, Worktree{Path: filepath.Clean(value)})
		case "branch":
			all[len(all)-1].Branch = strings.TrimPrefix(value, Heads)
		case "locked":
			all[len(all)-1].Locked = value != initializing
		}
	}
	gitDirs := r.linkedGitDirs()
	for i := 1; i < len(all); i++ {
		w := &all[i]
		w.GitDir = gitDirs[w.Path]
		w.Missing = !disk.Same(pointer(filepath.Join(w.Path, ".git")), w.GitDir)
		w.Unfinished = Repo{Common: r.Common, GitDir: w.GitDir}.Unfinished()
	}
	return all, err
}

// Main is the clone's main checkout. Its Top is empty if there is none, as in a bare repository.
func (r Repo) Main(ctx context.Context) (Repo, error) {
	if r.Worktree() == "" {
		return r, nil
	}
	main := Repo{Common: r.Common, GitDir: r.Common}
	// The git directory of a submodule lives apart, and says where its files are.
	top, err := r.lookUp(ctx, "config", "--file", filepath.Join(r.Common, "config"), "core.worktree")
	switch {
	case filepath.IsAbs(top):
		main.Top = top
	case top != "":
		main.Top = filepath.Join(r.Common, top)
	case filepath.Base(r.Common) == ".git":
		main.Top = filepath.Dir(r.Common)
	}
	return main, err
}

// Open is the worktree whose root is at path, whatever the environment points at.
func Open(ctx context.Context, path string) (Repo, error) {
	// Naming .git keeps git from settling for a repository further up.
	out, err := Command{Dir: path, Args: []string{"--git-dir=.git", "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir", "--show-toplevel"}, Foreign: true}.Run(ctx)
	common, rest, _ := strings.Cut(out, "\n")
	gitDir, top, _ := strings.Cut(rest, "\n")
	return Repo{Common: filepath.Clean(common), GitDir: filepath.Clean(gitDir), Top: filepath.Clean(top)}, err
}

// here makes a brief change as the user would in this worktree. Commands that make or enter another
// worktree must not inherit this one's GIT_DIR.
func (r Repo) here(ctx context.Context, args ...string) error {
	return Command{Dir: r.Dir(), Args: args, Foreign: true, Brief: true}.Do(ctx)
}

// AddWorktree registers an empty worktree for an existing branch, in place of a deleted one if need
// be. It is Unfinished until Finish is called.
func (r Repo) AddWorktree(ctx context.Context, path, branch string) error {
	return r.here(ctx, "worktree", "add", "--quiet", "--force", "--force", "--no-checkout", "--lock", "--reason", initializing, "--", path, branch)
}

// Unfinished reports whether this is a linked worktree that may lack files. Git writes the index
// last; killed while it cleans up, it can leave neither that nor its lock.
func (r Repo) Unfinished() bool {
	return r.Worktree() != "" && (r.initializing() || !disk.Exists(filepath.Join(r.GitDir, "index")))
}

func (r Repo) initializing() bool {
	reason, _ := os.ReadFile(filepath.Join(r.GitDir, "locked")) // Without the file, it is not locked.
	return strings.TrimSpace(string(reason)) == initializing
}

// Finish says that this worktree has all its files.
func (r Repo) Finish() error {
	if !r.initializing() {
		return nil
	}
	return disk.Remove(filepath.Join(r.GitDir, "locked"))
}

// RemoveWorktree deletes a linked worktree and all that is in it. Of a missing one it drops the record.
func (r Repo) RemoveWorktree(ctx context.Context, w Worktree) error {
	if w.Missing {
		return disk.Failure(os.RemoveAll(w.GitDir))
	}
	return r.here(ctx, "worktree", "remove", "--force", "--force", "--", w.Path)
}

// noHooks is a setting that keeps the user's hooks from running.
const noHooks = "core.hooksPath=" + os.DevNull

// AddScratchWorktree registers an empty, detached worktree for ResetScratch to fill.
func (r Repo) AddScratchWorktree(ctx context.Context, path, commit string) error {
	return r.here(ctx, "-c", noHooks, "worktree", "add", "--quiet", "--force", "--force", "--detach", "--no-checkout", "--", path, commit)
}

// ResetScratch makes a worktree hold all of a commit and, besides that, only ignored files. It
// destroys changes, so it is never for a worktree of the user's.
func (r Repo) ResetScratch(ctx context.Context, commit string) error {
	if err := r.shareKeys(); err != nil {
		return err
	}
	_, err := r.Run(ctx, "-c", noHooks, "-c", "core.sparseCheckout=false", "checkout", "--quiet", "--force", "--detach", commit)
	if err == nil {
		_, err = r.Run(ctx, "clean", "--quiet", "-ffd")
	}
	return err
}

// MoveBranch moves the checked-out branch to a commit, and fails rather than lose a local change.
func (r Repo) MoveBranch(ctx context.Context, commit string) error {
	return r.here(ctx, "reset", "--quiet", "--keep", commit, "--")
}
