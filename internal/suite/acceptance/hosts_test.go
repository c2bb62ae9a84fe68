package acceptance

import (
	"encoding/base64"
	"path/filepath"
	"strings"
	"testing"

	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

func TestMainScenario(t *testing.T) {
	t.Parallel()
	for _, setup := range testhost.Setups() {
		t.Run(setup.Name, func(t *testing.T) {
			t.Parallel()
			team := setup.Team(t)
			ana, _ := divideWork(t, team, "collab")
			ana.does("doctor")
			left := ana.does("leave")
			if len(ana.does("claims").Claims) != 0 {
				t.Errorf("claims remain after leaving: %+v", left)
			}
			team.Git("fsck", "--strict", "--no-dangling")
		})
	}
}

func TestGiteaRefusals(t *testing.T) {
	t.Parallel()
	team, gitea := testhost.NewGiteaTeam(t)
	gitea.Protect("main")
	ana := user{team.Machine("ana").With("COLLAB_NO_DAEMON=1"), t, "collab"}
	ana.does("start")
	ana.does("task", "add", "Design the API")
	ana.does("claim", "T1")
	readsInCI(t, team, gitea.ReadToken)

	gitea.Protect("collab-*")
	if refusal := ana.isRefused(fault.Denied, "done", "T1"); !strings.Contains(refusal.Message, "protected branch") || refusal.Hint == "" {
		t.Errorf("the refusal is %+v", refusal)
	}
}

func TestACIJobReads(t *testing.T) {
	t.Parallel()
	team := testhost.NewTeam(t)
	ana := user{team.Machine("ana").With("COLLAB_NO_DAEMON=1"), t, "collab"}
	ana.does("start")
	ana.does("task", "add", "Design the API")
	ana.does("claim", "T1")
	readsInCI(t, team, testhost.ReadToken)
}

// readsInCI checks out as actions/checkout does: one commit, detached, with a read-only token as
// a header in a file that only this repository includes.
func readsInCI(t *testing.T, team *testhost.Team, token string) {
	t.Helper()
	job := user{testhost.NewMachine(t, "runner"), t, "collab"}
	job.WriteFile(filepath.Join(job.Home, ".gitconfig"), "")
	job.In(job.Home).Git("init", "--quiet", job.Dir)
	job.Git("remote", "add", "origin", team.URL)
	host := strings.Join(strings.SplitAfterN(team.URL, "/", 4)[:3], "")
	credentials := filepath.Join(job.Home, "git-credentials.config")
	job.Git("config", "--file", credentials, "http."+host+".extraheader",
		"AUTHORIZATION: basic "+base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token)))
	job.Git("config", "includeIf.gitdir:"+job.Path(".git")+".path", credentials)
	job.Git("fetch", "--quiet", "--no-tags", "--depth=1", "origin", "main")
	job.Git("checkout", "--quiet", "--detach", "FETCH_HEAD")

	for _, command := range []string{"claims", "status"} {
		if claims := job.does(command).Claims; len(claims) != 1 || claims[0].Task != "T1" || claims[0].Holder != "ana" {
			t.Errorf("%s shows %+v", command, claims)
		}
	}
	job.isRefused(fault.Denied, "join", "--as", "runner")

	job.Git("fetch", "--quiet", "--depth=1", "origin", "collab-state")
	if plain := job.Git("grep", "^holder:", "FETCH_HEAD", "--", "claims"); plain != "FETCH_HEAD:claims/T1.yaml:holder: ana" {
		t.Errorf("plain git shows %q", plain)
	}
}

func TestASHA256RepositoryIsRefusedByName(t *testing.T) {
	t.Parallel()
	host := testhost.New(t)
	url := host.Create("sha256.git", "--object-format=sha256")
	testhost.Seed(t, host.Dir("sha256.git"))
	elsewhere := host.Create("state.git")
	for _, remote := range []string{url, host.Dir("sha256.git")} {
		ana := user{testhost.NewMachine(t, "ana").With("COLLAB_NO_DAEMON=1"), t, "collab"}
		ana.SetToken(url, testhost.WriteToken)
		ana.In(ana.Home).Git("clone", "--quiet", remote, ana.Dir)
		if refusal := ana.isRefused(fault.Unsupported, "start"); !strings.Contains(refusal.Message, "SHA-256") {
			t.Errorf("the refusal is %+v", refusal)
		}
		if remote == url {
			// The way out that the hint names.
			ana.does("start", "--remote", elsewhere)
			ana.does("task", "add", "Design the API")
			ana.does("claim", "T1")
		}
	}
}
