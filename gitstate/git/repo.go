package git

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"collab/internal/leaf/fault"
)

// Repo is the user's repository, as seen from one worktree.
type Repo struct {
	// Common is the git directory that all worktrees share.
	Common string `json:"common"`
	// GitDir is this worktree's own git directory.
	GitDir string `json:"git_dir"`
	// Top is the root of the worktree; it is empty in a bare repository.
	Top string `json:"top"`
}

// Discover finds the repository around dir, with one run of git.
func Discover(ctx context.Context, dir string) (Repo, error) {
	out, err := Run(ctx, dir, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir", "--show-toplevel")
	// Without a worktree, git prints the first two answers and then fails.
	paths := strings.Split(out, "\n")
	if len(paths) >= 2 && filepath.IsAbs(paths[0]) {
		repo := Repo{Common: filepath.Clean(paths[0]), GitDir: filepath.Clean(paths[1])}
		if len(paths) > 2 {
			repo.Top = filepath.Clean(paths[2])
		}
		return repo, nil
	}
	failed, ran := errors.AsType[*Error](err)
	switch {
	case err == nil:
		return Repo{}, fault.New(fault.Unsupported, "This git is too old.").WithHint("Install a newer git; `collab doctor` names the oldest that works.")
	case !ran:
		return Repo{}, err
	case strings.Contains(failed.Stderr, "not a git repository: ") && strings.Contains(failed.Stderr, "/worktrees/"):
		return Repo{}, fault.New(fault.NoRepository, "The clone that this worktree belongs to has been moved or deleted.").
			WithHint("If it was moved, run `collab work ID` in it, or `git worktree repair`.")
	case strings.Contains(failed.Stderr, "not a git repository"):
		return Repo{}, fault.New(fault.NoRepository, "This folder is not in a git repository.").
			WithHint("Change to your team's clone, or make one: git clone URL")
	default:
		return Repo{}, fault.New(fault.NoRepository, "git cannot use this repository: %s", failed.Stderr).WithHint("Get `git status` to work here first.")
	}
}

// Worktree is git's name for a linked worktree, and empty for the main one.
func (r Repo) Worktree() string {
	if r.GitDir == r.Common {
		return ""
	}
	return filepath.Base(r.GitDir)
}

// Dir is where commands about this repository run.
func (r Repo) Dir() string {
	if r.Top != "" {
		return r.Top
	}
	return r.GitDir
}

// Command prepares a run of git against this worktree, whatever the environment points at.
func (r Repo) Command(args ...string) Command {
	env := []string{"GIT_DIR=" + r.GitDir}
	if r.Top != "" {
		env = append(env, "GIT_WORK_TREE="+r.Top)
	}
	return Command{Dir: r.Dir(), Args: args, Env: env, Foreign: true}
}

// Contact is Command for one that reaches a remote, and so may ask for a password.
func (r Repo) Contact(unattended bool, args ...string) Command {
	command := r.Command(args...)
	command.Unattended = unattended
	return command
}

// Run runs git against this worktree and returns its output.
func (r Repo) Run(ctx context.Context, args ...string) (string, error) {
	return r.Command(args...).Run(ctx)
}

// briefly runs a change that a kill must not leave locked or half made.
func (r Repo) briefly(ctx context.Context, args ...string) error {
	command := r.Command(args...)
	command.Brief = true
	return command.Do(ctx)
}

// lookUp is Run for a command that exits with 1 when it finds nothing, which is no error here.
func (r Repo) lookUp(ctx context.Context, args ...string) (string, error) {
	out, err := r.Run(ctx, args...)
	if ExitCode(err) == 1 {
		return "", nil
	}
	return out, err
}
