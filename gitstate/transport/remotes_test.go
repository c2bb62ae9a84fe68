package transport_test

import (
	"path/filepath"
	"testing"

	"collab/gitstate/git"
	"collab/gitstate/transport"
	"collab/internal/testkit/testhost"
)

func TestRemotesFollowEverySourceOfConfiguration(t *testing.T) {
	const rule = "[url \"new:\"]\n\tinsteadOf = old:\n"
	for name, c := range map[string]struct{ include, file string }{
		"the global file":         {file: ".gitconfig"},
		"a new XDG file":          {file: "xdg/git/config"},
		"a new system file":       {file: "system"},
		"an include":              {"include.path", "later.inc"},
		"a conditional include":   {"includeIf.gitdir:/.path", "later.inc"},
		"an include's include":    {"include.path", "nested/inner.inc"},
		"the worktree's own file": {file: "config.worktree"},
	} {
		t.Run(name, func(t *testing.T) {
			m := testhost.NewPathTeam(t).Machine("ana")
			m.Setenv("XDG_CONFIG_HOME", filepath.Join(m.Home, "xdg"))
			m.Setenv("GIT_CONFIG_NOSYSTEM", "0")
			m.Setenv("GIT_CONFIG_SYSTEM", filepath.Join(m.Home, "system"))
			m.Adopt()
			m.Git("remote", "set-url", "origin", "old:app")
			m.Git("config", "extensions.worktreeConfig", "true")
			testhost.WriteFile(t, filepath.Join(m.Home, "later.inc"), "[include]\n\tpath = nested/inner.inc\n")
			if c.include != "" {
				m.Git("config", c.include, "~/later.inc")
			}
			repo, err := git.Discover(t.Context(), m.Dir)
			must(t, err)
			remotes := transport.Remotes{Repo: repo}
			expect := func(want string) {
				t.Helper()
				if got, err := remotes.Resolve(t.Context(), "origin"); got.URL != want {
					t.Fatalf("origin is %s, %v; want %s", got, err, want)
				}
			}
			expect("old:app")
			dir := m.Home
			if c.file == "config.worktree" {
				dir = repo.GitDir
			}
			testhost.WriteFile(t, filepath.Join(dir, c.file), rule)
			expect("new:app")
			t.Setenv("PATH", "") // While nothing changes, git is not needed.
			expect("new:app")
		})
	}
}

func TestWithPathOf(t *testing.T) {
	for _, c := range [][3]string{
		{"https://ben:token@github.com/ben/app", "git@work:team/app.git", "https://ben:token@github.com/team/app.git"},
		{"work:ben/app.git", "https://github.com/team/app", "work:team/app"},
		{"/srv/fork.git", "https://github.com/team/app", "https://github.com/team/app"},
		{"work:ben/app.git", "/srv/app.git", "/srv/app.git"},
	} {
		if got := transport.WithPathOf(c[0], c[1]); got != c[2] {
			t.Errorf("%s with the path of %s is %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
