package codebase

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"collab/claims"
	"collab/gitstate/git"
	"collab/internal/domain/landings"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/list"
)

// LocalHeads maps the tasks that have a branch in this clone to its commit.
func (c Code) LocalHeads(ctx context.Context) (map[string]string, error) {
	out, err := c.Repo.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", git.Heads+landings.Branch("*"))
	return taskHeads(out), err
}

// taskHeads reads lines that have a commit and then its ref.
func taskHeads(refs string) map[string]string {
	heads := map[string]string{}
	for line := range strings.Lines(refs) {
		if commit, task, found := strings.Cut(strings.TrimSpace(line), " "+git.Heads+landings.Branch("")); found {
			heads[task] = commit
		}
	}
	return heads
}

// LocalTip is the commit of a task's branch in this clone, for any spelling of its id, or empty.
// If git's files show that there is no such branch, it starts no process.
func (c Code) LocalTip(ctx context.Context, id string) (string, error) {
	isTask := func(name string) bool { return claims.Key(name) == claims.Key(id) }
	prefix := git.Heads + landings.Branch("")
	loose, _ := os.ReadDir(filepath.Join(c.Repo.Common, filepath.FromSlash(prefix))) // Either may be missing.
	packed, _ := os.ReadFile(filepath.Join(c.Repo.Common, "packed-refs"))
	names := slices.AppendSeq(list.Map(loose, os.DirEntry.Name), maps.Keys(taskHeads(string(packed))))
	if !slices.ContainsFunc(names, isTask) && !disk.Exists(filepath.Join(c.Repo.Common, "reftable")) {
		return "", nil
	}
	heads, err := c.LocalHeads(ctx)
	return heads[list.Find(slices.Sorted(maps.Keys(heads)), isTask)], err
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
