package equip

import (
	"context"
	"os"
	"path/filepath"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
)

// TryFetch asks for a submodule's commit from an empty repository, as a teammate would, with this clone's settings.
func TryFetch(ctx context.Context, repo git.Repo, address, commit string, unattended bool) error {
	const sha1Digits = 40
	dir, err := os.MkdirTemp("", "collab-submodule-")
	if err != nil {
		return disk.Failure(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	format := "sha1"
	if len(commit) > sha1Digits {
		format = "sha256"
	}
	if err := (git.Command{Args: []string{"init", "--quiet", "--bare", "--template=", "--object-format=" + format, dir}, Foreign: true}).Do(ctx); err != nil {
		return err
	}
	run := func(args ...string) error {
		settings := []string{"--git-dir=" + dir, "-c", "include.path=" + filepath.Join(repo.Common, "config"), "-c", "core.hooksPath=" + os.DevNull}
		return git.Command{Dir: repo.Dir(), Args: append(settings, args...), Foreign: true, Unattended: unattended}.Do(ctx)
	}
	fetch := []string{"fetch", "--quiet", "--no-tags", "--no-auto-gc", "--no-recurse-submodules"}
	refusal := run(append(fetch, "--depth=1", "--", address, commit)...)
	// Some hosts give out only what a ref names.
	if git.ExitCode(refusal) > 0 && run(append(fetch, "--", address, "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*")...) == nil && run("cat-file", "-e", commit) == nil {
		return nil
	}
	return refusal
}
