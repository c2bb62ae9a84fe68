package transport_test

import (
	"path/filepath"
	"testing"

	"collab/gitstate/git"
	"collab/gitstate/transport"
	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

func TestCanonicalJoinsSpellingsAndSeparatesRepositories(t *testing.T) {
	seen := map[string]string{}
	for _, spellings := range [][]string{
		{
			"https://github.com/acme/app", "https://ana:token@GitHub.com/Acme/App.git/", "git@github.com:acme/app.git",
			"ssh://git@github.com/acme/app.git", "ssh://git@ssh.github.com:443/acme/app.git", "github.com:/acme/app",
		},
		{"https://github.com/acme/app2"},
		{"https://gitlab.com/acme/app", "ssh://git@altssh.gitlab.com:443/acme/app.git"},
		{"https://acme@dev.azure.com/acme/web/_git/app", "git@ssh.dev.azure.com:v3/acme/web/app"},
		{"ssh://git@[::1]:22/acme/app.git", "git@[::1]:acme/app.git", "http://[::1]:3000/acme/app"},
		{"/srv/git/app.git", "file:///srv/git/app.git", "/srv/git/app/", "/srv/git/app/.git"},
		{"/srv/git/App.git"},
	} {
		want := transport.Canonical(spellings[0])
		if other, taken := seen[want]; taken {
			t.Errorf("%s and %s are both %s", other, spellings[0], want)
		}
		seen[want] = spellings[0]
		for _, spelling := range spellings[1:] {
			if got := transport.Canonical(spelling); got != want {
				t.Errorf("%s is %s, want %s", spelling, got, want)
			}
		}
	}
}

func TestResolve(t *testing.T) {
	m := newSite(testhost.NewPathTeam(t), false).machine
	m.Git("remote", "add", "beside", "../state.git")
	m.Git("remote", "add", "mirrored", "https://mirror.example/app.git")
	m.Git("remote", "set-url", "--push", "mirrored", "git@primary.example:app.git")
	m.Git("config", "url.https://long.example/.insteadOf", "short:")
	m.Git("worktree", "add", "--quiet", "deep/linked")
	repo, err := git.Discover(t.Context(), m.Path("deep/linked"))
	must(t, err)
	for name, want := range map[string]string{
		"beside":        filepath.Join(m.Home, "state.git"),
		"mirrored":      "git@primary.example:app.git",
		"short:app.git": "https://long.example/app.git",
	} {
		if got, err := transport.Resolve(t.Context(), repo, name); err != nil || got.URL != want || got.PushURL != want {
			t.Errorf("%s is %#v, %v; want %s", name, got, err, want)
		}
	}
	if _, err := transport.Resolve(t.Context(), repo, "nowhere"); !fault.Is(err, fault.NoRemote) {
		t.Errorf("a remote that does not exist gave %v", err)
	}
}
