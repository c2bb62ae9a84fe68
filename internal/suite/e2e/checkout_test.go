//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"collab/internal/testkit/testhost"
)

// everythingUnder describes every file but collab's own.
func everythingUnder(t *testing.T, root string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "collab":
			return fs.SkipDir
		case entry.IsDir(), entry.Name() == ".git-credentials":
			return nil
		}
		info, err := entry.Info()
		if err == nil {
			files[path] = fmt.Sprint(info.Size(), info.ModTime(), info.Mode())
		}
		return err
	}))
	return files
}

func TestCoordinationLeavesTheCheckoutAlone(t *testing.T) {
	t.Parallel()
	recloned := func(options ...string) func(*testhost.Machine, string) *testhost.Machine {
		return func(m *testhost.Machine, url string) *testhost.Machine {
			m.In(m.Home).Git(append([]string{"clone", "--quiet", url, "other"}, options...)...)
			return m.In("../other")
		}
	}
	layouts := map[string]func(*testhost.Machine, string) *testhost.Machine{
		"dirty, and ignoring everything": func(m *testhost.Machine, _ string) *testhost.Machine {
			m.WriteFile("README.md", "staged")
			m.Git("add", ".")
			m.WriteFile(".gitignore", "*\n")
			m.WriteFile("deep/er/file", "untracked")
			return m.In("deep/er")
		},
		"sparse and partial": recloned("--sparse", "--filter=blob:none"),
		"shallow":            recloned("--depth=1"),
		"bare":               recloned("--bare"),
		"separate git dir":   recloned("--separate-git-dir=else where"),
		"detached linked worktree": func(m *testhost.Machine, _ string) *testhost.Machine {
			m.Git("worktree", "add", "--quiet", "--detach", "../linked")
			return m.In("../linked")
		},
		"submodule": func(m *testhost.Machine, url string) *testhost.Machine {
			m.Git("submodule", "--quiet", "add", url, "inner")
			return m.In("inner")
		},
		"inside a git hook": func(m *testhost.Machine, _ string) *testhost.Machine {
			return m.With("GIT_DIR=.git", "GIT_INDEX_FILE=.git/index")
		},
	}
	for name, prepare := range layouts {
		for _, transport := range []string{"auto", "git"} {
			t.Run(name+" "+transport, func(t *testing.T) {
				t.Parallel()
				team := testhost.NewTeam(t)
				ana := team.Machine("ana")
				here := prepare(ana, team.URL)
				for _, hook := range []string{"pre-push", "pre-commit", "reference-transaction", "post-index-change", "pre-auto-gc"} {
					path := filepath.Join(ana.Home, "hooks", hook)
					ana.WriteFile(path, "#!/bin/sh\ntouch \"$HOME/a-hook-ran\"\n")
					must(t, os.Chmod(path, 0o700))
				}
				ana.Configure("core.hooksPath", filepath.Join(ana.Home, "hooks"))
				before := everythingUnder(t, ana.Home)
				t.Cleanup(func() { here.Try("daemon", "stop") })
				for _, args := range [][]string{{"config", "transport", transport}, {"start"}, {"task", "add", "One"}, {"next"}, {"status", "--fresh"}, {"leave"}} {
					here.Collab(args...)
				}
				after := everythingUnder(t, ana.Home)
				for path, state := range after {
					if before[path] == state {
						delete(after, path)
					}
					delete(before, path)
				}
				if len(after)+len(before) > 0 {
					t.Fatalf("changed or added: %v; deleted: %v", after, before)
				}
			})
		}
	}
}
