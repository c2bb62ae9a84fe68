package codebase

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"collab/internal/leaf/disk"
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
	tracking := "refs/remotes/" + c.Remote
	trees, err := c.Repo.Resolve(ctx, tracking+"/HEAD^{tree}", tracking+"/main^{tree}", tracking+"/master^{tree}", "HEAD^{tree}")
	if err != nil {
		return nil, err
	}
	for i, tree := range trees {
		if tree == "" || slices.Contains(trees[:i], tree) {
			continue
		}
		out, err := c.Repo.Run(ctx, "ls-tree", "-r", "-z", "--name-only", "--full-tree", tree)
		if err != nil {
			return nil, err
		}
		files = append(files, strings.Split(out, "\x00")...)
	}
	return files, nil
}
