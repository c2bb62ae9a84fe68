package git

import (
	"context"
	"strings"

	"collab/internal/leaf/list"
)

// Change is a path that differs between two trees. A rename is a deletion and an addition.
type Change struct {
	Path    string
	Deleted bool
	// Submodule is the new commit, if the path is a submodule's.
	Submodule string
}

// DiffTrees lists what differs between two commits or trees.
func (r Repo) DiffTrees(ctx context.Context, from, to string) ([]Change, error) {
	return parseChanges(r.Command("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to, "--").names(ctx))
}

// DiffIndex lists what differs between a commit and an index: the worktree's own, or the file that
// git names to a pre-commit hook.
func (r Repo) DiffIndex(ctx context.Context, from, indexFile string) ([]Change, error) {
	command := r.Command("diff-index", "--cached", "-z", "--no-renames", from, "--")
	if indexFile != "" {
		command = command.With("GIT_INDEX_FILE=" + indexFile)
	}
	return parseChanges(command.names(ctx))
}

// submoduleMode is a submodule's in a tree or an index.
const submoduleMode = "160000"

func parseChanges(entries []string, err error) ([]Change, error) {
	var changes []Change
	for ; len(entries) >= 2; entries = entries[2:] {
		// Each change is ":old-mode new-mode old-id new-id status", and then its path.
		fields := strings.Fields(entries[0])
		change := Change{Path: entries[1], Deleted: fields[4] == "D"}
		if fields[1] == submoduleMode {
			change.Submodule = fields[3]
		}
		changes = append(changes, change)
	}
	return changes, err
}

// NewConflictMarkers lists the files in which a tree has conflict markers that from lacks.
func (r Repo) NewConflictMarkers(ctx context.Context, from, tree string) ([]string, error) {
	const opening, closing = "^<<<<<<< ", "^>>>>>>> "
	changed, err := r.Command("diff-tree", "-r", "-z", "--name-only", "-M", "-G"+opening, from, tree, "--").names(ctx)
	if len(changed) == 0 || err != nil {
		return nil, err
	}
	// Those files gained or lost a marker; the ones that have both kinds now are the answer.
	grep := []string{"--literal-pathspecs", "grep", "-l", "-z", "--no-color", "--all-match", "-e", opening, "-e", closing, tree, "--"}
	marked, err := r.Command(append(grep, changed...)...).names(ctx)
	if ExitCode(err) == 1 {
		return nil, nil
	}
	return list.Map(marked, func(name string) string { return strings.TrimPrefix(name, tree+":") }), err
}

// Uncommitted is the work in a worktree that no commit has.
type Uncommitted struct {
	// Modified are tracked files, and Unstaged those of them that differ from the index too.
	Modified, Unstaged []string
	Untracked          []string
	// Unmerged says that a merge has stopped at a conflict.
	Unmerged bool
}

// Uncommitted asks for the worktree's status without writing to its index.
func (r Repo) Uncommitted(ctx context.Context) (Uncommitted, error) { return r.status(ctx, "dirty") }

func (r Repo) status(ctx context.Context, ignoreSubmodules string) (work Uncommitted, err error) {
	if r.Top == "" {
		return work, nil
	}
	entries, err := r.Command("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules="+ignoreSubmodules).names(ctx)
	for _, entry := range entries {
		state, path := entry[:len("XY")], entry[len("XY "):]
		if state == "??" {
			work.Untracked = append(work.Untracked, path)
			continue
		}
		work.Modified = append(work.Modified, path)
		work.Unmerged = work.Unmerged || strings.Contains(state, "U") || state == "AA" || state == "DD"
		if state[1] != ' ' {
			work.Unstaged = append(work.Unstaged, path)
		}
	}
	return work, err
}
