package codebase

import (
	"context"
	"path/filepath"

	"collab/internal/leaf/disk"
	"collab/internal/leaf/list"
)

// Stamp changes when this clone fetches or pushes, or commits in its main worktree. It starts no process.
func (c Code) Stamp() string {
	in := func(path ...string) string { return filepath.Join(c.Repo.Common, filepath.Join(path...)) }
	tracking := in("refs", "remotes", c.Remote)
	return c.Remote + disk.Stamp(tracking, filepath.Join(tracking, "main"), filepath.Join(tracking, "master"),
		in("packed-refs"), in("reftable", "tables.list"), in("logs", "HEAD"))
}

// Files lists the paths on the remote's default branch, as last fetched, and in the checkout's commit.
func (c Code) Files(ctx context.Context) (files []string, err error) {
	trees, err := c.Repo.Resolve(ctx, c.tracking("HEAD^{tree}"), c.tracking("main^{tree}"), c.tracking("master^{tree}"), "HEAD^{tree}")
	if err != nil {
		return nil, err
	}
	for _, tree := range list.Without(list.Distinct(trees), "") {
		more, err := c.Repo.Files(ctx, tree)
		if err != nil {
			return nil, err
		}
		files = append(files, more...)
	}
	return files, nil
}
