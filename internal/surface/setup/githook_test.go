//go:build unix

package setup

import (
	"maps"
	"strings"
	"testing"

	"collab/internal/leaf/fault"
)

func TestTheCheckRunsBesideExistingHooks(t *testing.T) {
	for name, c := range map[string]struct{ hooksPath, file, script string }{
		"shell, ending in exec": {"", ".git/hooks/pre-commit", "#!/usr/bin/env bash\nexec echo theirs ran\n"},
		"another language":      {"", ".git/hooks/pre-commit", "#!/usr/bin/env perl\nprint \"theirs ran\\n\";\n"},
		"a tracked folder":      {".githooks", ".githooks/pre-commit", "#!/bin/sh -e\necho theirs ran\nexit 0\n"},
		"husky":                 {".husky/_", ".husky/pre-commit", "echo theirs ran\n"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			if c.hooksPath != "" {
				m.Git("config", "core.hooksPath", c.hooksPath)
			}
			if name == "husky" {
				m.WriteFile(".husky/_/pre-commit", "#!/bin/sh\nexec sh -e .husky/pre-commit\n")
			}
			m.WriteFile(c.file, c.script)
			before := filesIn(t, m.Home)
			mustRun(t, m, Request{Target: "git-hook"})
			mustRun(t, m, Request{Target: "git-hook", Undo: true})
			if !maps.Equal(before, filesIn(t, m.Home)) {
				t.Error("undo did not restore the hook")
			}

			mustRun(t, m, Request{Target: "git-hook"})
			if again := mustRun(t, m, Request{Target: "git-hook"}); len(again.Changes) != 0 {
				t.Errorf("a second run changed %+v", again.Changes)
			}
			m.WriteFile("../bin/collab", "#!/bin/sh\nexit $VERDICT\n")
			for verdict, commits := range map[string]bool{"0": true, "5": true, "3": false} {
				got := m.With("VERDICT="+verdict, "PATH="+m.Path("../bin")+":"+m.Getenv("PATH")).Run("git", "commit", "--allow-empty", "-m", "x")
				if (got.Exit == 0) != commits || strings.Contains(got.Stderr, "theirs ran") != commits {
					t.Errorf("when check exits %s: %s", verdict, got)
				}
			}
		})
	}
}

func TestADisabledHookIsNotEnabled(t *testing.T) {
	m := newMachine(t)
	m.WriteFile(".git/hooks/pre-commit", "exit 1\n")
	if _, err := Run(t.Context(), Request{Target: "git-hook", Dir: m.Dir}); !fault.Is(err, fault.Invalid) {
		t.Errorf("got %v", err)
	}
}
