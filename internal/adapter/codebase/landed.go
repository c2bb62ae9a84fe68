package codebase

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"collab/claims"
	"collab/gitstate/git"
	"collab/internal/domain/landings"
)

// LocalTip is the commit of a task's branch in this clone, for any spelling of its id, or empty.
// If git's files show that there is no such branch, it starts no process.
func (c Code) LocalTip(ctx context.Context, id string) (string, error) {
	prefix := git.Heads + landings.Branch("")
	isTasks := func(line string) bool {
		_, name, found := strings.Cut(strings.TrimSpace(line), " "+prefix)
		return found && claims.Key(name) == claims.Key(id)
	}
	loose, _ := os.ReadDir(filepath.Join(c.Repo.Common, filepath.FromSlash(prefix))) // Either may be missing.
	packed, _ := os.ReadFile(filepath.Join(c.Repo.Common, "packed-refs"))
	_, noReftable := os.Stat(filepath.Join(c.Repo.Common, "reftable"))
	listed := slices.ContainsFunc(loose, func(entry os.DirEntry) bool { return claims.Key(entry.Name()) == claims.Key(id) })
	for line := range strings.Lines(string(packed)) {
		listed = listed || isTasks(line)
	}
	if !listed && noReftable != nil {
		return "", nil
	}
	out, err := c.Repo.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", prefix)
	for line := range strings.Lines(out) {
		if isTasks(line) {
			return strings.Fields(line)[0], nil
		}
	}
	return "", err
}

// OnKnownBase reports whether a commit is on the base as that was last fetched.
func (c Code) OnKnownBase(ctx context.Context, commit string) bool {
	base := c.tracking("HEAD")
	if c.Base != "" {
		base = c.tracking(c.Base)
	}
	return c.Reaches(ctx, base, commit)
}

// HasLanded reports whether the base has all that a commit changes, however it got there. It is
// false for a commit that this clone lacks.
func (c Code) HasLanded(ctx context.Context, up Upstream, commit string) (bool, error) {
	if ids, err := c.Repo.Resolve(ctx, commit+"^{commit}"); err != nil || ids[0] == "" {
		return false, err
	}
	delta, err := c.Compare(ctx, up.Tip, commit)
	if err != nil || len(delta.Commits) == 0 {
		return err == nil, err
	}
	merged, err := c.MergedAs(ctx, up, commit, "")
	return merged != "", err
}
