package git

import (
	"context"
	"slices"
	"strings"

	"collab/internal/leaf/fault"
)

// Merge is the result of merging two commits without a worktree.
type Merge struct {
	// Tree has conflict markers in the files that Conflicts names.
	Tree      string
	Clean     bool
	Conflicts []string
}

// MergeTree merges two commits. It writes objects and nothing else.
func (r Repo) MergeTree(ctx context.Context, ours, theirs string) (Merge, error) {
	const conflicted, badUsage = 1, 129
	out, err := r.Run(ctx, "merge-tree", "--write-tree", "-z", "--name-only", ours, theirs)
	tree, rest, merged := strings.Cut(out, "\x00")
	switch {
	case err == nil:
		return Merge{Tree: tree, Clean: true}, nil
	case ExitCode(err) == conflicted && merged:
		return Merge{Tree: tree, Conflicts: conflictedPaths(strings.Split(rest, "\x00"))}, nil
	case ExitCode(err) == badUsage:
		return Merge{}, fault.New(fault.Unsupported, "This git is too old to merge without a checkout.").WithHint("Install git 2.38 or newer.")
	default:
		return Merge{}, err
	}
}

// conflictedPaths reads the files that come before the first empty field. Some conflicts, such
// as a folder renamed two ways, are in no file: those are named by the first path of git's message.
func conflictedPaths(fields []string) []string {
	end := slices.Index(fields, "")
	if end != 0 || len(fields) < 3 {
		return fields[:max(end, 0)]
	}
	return fields[2:3]
}

// MergeBase is the best common ancestor of commit and a merge of the others, or empty if there is none.
func (r Repo) MergeBase(ctx context.Context, commit string, others ...string) (string, error) {
	return r.lookUp(ctx, append([]string{"merge-base", commit}, others...)...)
}
