package git_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"collab/gitstate/git"
	"collab/internal/testkit/testhost"
)

func clone(t *testing.T, team *testhost.Team, options ...string) (*testhost.Machine, git.Repo) {
	t.Helper()
	machine := team.Machine("ana", options...)
	machine.Adopt()
	repo, err := git.Discover(t.Context(), machine.Dir)
	if err != nil {
		t.Fatal(err)
	}
	return machine, repo
}

func TestNoRunOfGitErasesALogin(t *testing.T) {
	team := testhost.NewTeam(t)
	team.Git("config", "uploadpack.allowFilter", "true")
	machine, repo := clone(t, team, "--filter=tree:0", "--no-checkout")
	team.Host.SetWriteToken("for a moment")
	_, listErr := repo.ListRemote(t.Context(), "origin", true)
	_, lazyErr := repo.Run(t.Context(), "ls-tree", "HEAD") // A partial clone fetches the tree.
	_, pushErr := repo.PushRef(t.Context(), "origin", git.Heads+"new", "", "HEAD", true)
	for name, err := range map[string]error{
		"list": listErr, "lazy fetch": lazyErr,
		"fetch": repo.FetchObjects(t.Context(), "origin", []string{"HEAD"}, true),
		"push":  pushErr,
	} {
		if err == nil {
			t.Errorf("%s worked without a login", name)
		}
	}
	team.Host.SetWriteToken(testhost.WriteToken)
	machine.Git("fetch")
}

func TestASignInPageIsNotAnEmptyRepository(t *testing.T) {
	team := testhost.NewTeam(t)
	_, repo := clone(t, team)
	portal := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "<html>Sign in to use the Wi-Fi</html>")
		if strings.HasPrefix(r.URL.Path, "/lines") {
			_, _ = io.WriteString(w, "\n")
		}
	}))
	defer portal.Close()
	for url, want := range map[string]error{portal.URL + "/app.git": git.ErrNotAServer, portal.URL + "/lines.git": git.ErrNotAServer, team.Host.Create("empty.git"): nil} {
		if _, err := repo.ListRemote(t.Context(), url, true); !errors.Is(err, want) {
			t.Errorf("%s gave %v, want %v", url, err, want)
		}
	}
}
