package codebase

import (
	"context"
	"slices"
	"strings"

	"collab/gitstate/git"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// ChangeQuery says which of an author's changes to list.
type ChangeQuery struct {
	// Base is what the work will be merged into; empty means the remote's default branch.
	Base string
	// Index is the index file that git names to a pre-commit hook. With it, only what is being
	// committed counts; without it, unstaged changes to tracked files count too.
	Index string
}

// Changes is an author's work.
type Changes struct {
	Paths []string
	Base  string
	// Authors wrote the commits that are not merges, the latest first.
	Authors []git.Person
}

// OwnChanges lists the paths that this checkout changes since it left the base, under both names
// if renamed. What the base has gained since, even if merged in, is not the author's.
func (c Code) OwnChanges(ctx context.Context, query ChangeQuery) (own Changes, err error) {
	base, tip, err := c.findBase(ctx, query.Base)
	if err != nil {
		return own, err
	}
	heads, err := c.Repo.Resolve(ctx, "HEAD", "MERGE_HEAD")
	if err != nil {
		return own, err
	}
	if heads[0] == "" {
		heads[0] = tip
	}
	delta, err := c.Compare(ctx, tip, heads[0])
	if err != nil {
		return own, err
	}
	fork, err := c.Repo.MergeBase(ctx, delta.base, list.Without(heads, "")...)
	if err != nil {
		return own, err
	}
	if fork == "" {
		return own, c.unrelated(ctx, base, "this branch")
	}
	changes, err := c.Repo.DiffIndex(ctx, fork, query.Index)
	if err != nil {
		return own, err
	}
	for _, change := range changes {
		own.Paths = append(own.Paths, change.Path)
	}
	if query.Index == "" {
		work, err := c.Repo.Uncommitted(ctx)
		if err != nil {
			return own, err
		}
		own.Paths = append(own.Paths, work.Unstaged...)
	}
	for _, commit := range delta.Commits {
		if len(commit.Parents) < 2 && !slices.Contains(own.Authors, commit.Author) {
			own.Authors = append(own.Authors, commit.Author)
		}
	}
	own.Paths, own.Base = list.Union(own.Paths), base
	return own, nil
}

// StagedChanges lists the paths that the next commit changes. If that is a merge, what the other
// side brings is left out.
func (c Code) StagedChanges(ctx context.Context, index string) ([]string, error) {
	heads, err := c.Repo.Resolve(ctx, "HEAD", "MERGE_HEAD")
	if err != nil {
		return nil, err
	}
	if heads[0] == "" {
		// The empty tree's id depends on the repository's hash.
		if heads[0], err = c.Repo.Run(ctx, "hash-object", "-t", "tree", "--stdin"); err != nil {
			return nil, err
		}
	}
	heads = list.Without(heads, "")
	var paths []string
	differs := map[string]int{}
	for _, head := range heads {
		changes, err := c.Repo.DiffIndex(ctx, head, index)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			differs[change.Path]++
			if differs[change.Path] == len(heads) {
				paths = append(paths, change.Path)
			}
		}
	}
	return paths, nil
}

// findBase prefers the remote's branch to a local one of the same name, which CI lacks and a
// laptop lets go stale.
func (c Code) findBase(ctx context.Context, base string) (name, commit string, err error) {
	if base == "" {
		ref, err := c.Repo.SymbolicRef(ctx, c.tracking("HEAD"))
		if err != nil {
			return "", "", err
		}
		if base = strings.TrimPrefix(ref, c.tracking("")); base == "" || base == c.StateBranch {
			listed, err := c.list(ctx)
			if err != nil {
				return "", "", err
			}
			base = listed.Default
		}
	}
	base = text.Line(base, len(base))
	names := []string{c.Remote + "/" + base, base}
	if strings.HasPrefix(base, "HEAD") {
		names = names[1:]
	}
	for _, name := range names {
		if ids, err := c.Repo.Resolve(ctx, name+"^{commit}"); err != nil || ids[0] != "" {
			return name, ids[0], err
		}
	}
	if c.Repo.Shallow(ctx) {
		return "", "", c.unrelated(ctx, base, "this branch")
	}
	return "", "", fault.New(fault.NotFound, "This clone has no commit called %q to compare with.", base).
		WithHint("Fetch it (git fetch %s), or name another: `collab check --base REF`.", text.ShellWord(c.Remote))
}
