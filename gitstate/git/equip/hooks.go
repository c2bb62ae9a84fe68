package equip

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/text"
)

const ownHooksMark = "# Written by collab, so that the main checkout's hooks run here too.\n"

// ShareHooks makes git run the main checkout's hooks in a linked worktree. That takes work only if
// core.hooksPath is relative and no commit has them, as with Husky: then the worktree gets ignored
// scripts that call them. Git's configuration is the user's, so it cannot be pointed there.
func ShareHooks(ctx context.Context, main, worktree git.Repo) (warning string, err error) {
	dir, err := worktree.HooksPath(ctx)
	if err != nil || filepath.IsAbs(dir) || main.Top == "" {
		return "", err
	}
	entries, _ := os.ReadDir(filepath.Join(main.Top, dir)) // Without the folder, no hook runs there either.
	if len(entries) == 0 {
		return "", nil
	}
	unreachable := "Git runs no hooks for commits in a worktree, since core.hooksPath is " + text.ShellWord(dir) + ". Make that path absolute."
	if first, _, _ := strings.Cut(filepath.ToSlash(dir), "/"); first == "." || first == ".." || first == ".git" {
		return unreachable, nil
	}
	listed, err := worktree.Run(ctx, "--literal-pathspecs", "ls-files", "-z", "--", dir)
	if err != nil {
		return "", err
	}
	tracked := strings.Split(listed, "\x00")
	var names []string
	for _, entry := range entries {
		name := filepath.ToSlash(filepath.Join(dir, entry.Name()))
		// Every hook's name has a hyphen and no dot.
		if strings.Contains(entry.Name(), "-") && !strings.Contains(entry.Name(), ".") && git.IsHook(filepath.Join(main.Top, name)) && !slices.Contains(tracked, name) {
			names = append(names, name)
		}
	}
	if err := forwardHooks(ctx, main, worktree, dir, names); err != nil || listed == "" {
		return "", err
	}
	// Committed hooks may call ignored files beside them, as those of Husky 8 do.
	helpers, err := main.Ignored(ctx, dir)
	if err != nil {
		return "", err
	}
	return "", copyMissing(main.Top, worktree.Top, helpers)
}

func forwardHooks(ctx context.Context, main, worktree git.Repo, dir string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	root, err := os.OpenRoot(worktree.Top)
	if err != nil {
		return disk.Failure(err)
	}
	defer root.Close()
	if err := root.MkdirAll(dir, 0o750); err != nil {
		return disk.Failure(err)
	}
	ignore, rules := filepath.Join(dir, ".gitignore"), ownHooksMark+"/.gitignore\n"
	for _, name := range names {
		rules += "/" + filepath.Base(name) + "\n"
	}
	if found, err := root.ReadFile(ignore); errors.Is(err, fs.ErrNotExist) || strings.HasPrefix(string(found), ownHooksMark) {
		if err := root.WriteFile(ignore, []byte(rules), 0o600); err != nil {
			return disk.Failure(err)
		}
	}
	// What git does not ignore would be committed.
	if names, err = worktree.WouldIgnore(ctx, names); err != nil {
		return err
	}
	for _, name := range names {
		script := "#!/bin/sh\n" + ownHooksMark + "exec " + text.ShellWord(filepath.ToSlash(filepath.Join(main.Top, name))) + " \"$@\"\n"
		if found, _ := root.ReadFile(name); string(found) == script {
			continue
		}
		_ = root.Remove(name) // A link must not be written through.
		if err := root.WriteFile(name, []byte(script), 0o755); err != nil {
			return disk.Failure(err)
		}
	}
	return nil
}
