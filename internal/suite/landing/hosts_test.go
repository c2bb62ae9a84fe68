package landing

import (
	"path/filepath"
	"strings"
	"testing"

	"collab/internal/testkit/testhost"
)

func TestPullRequestsOnGitea(t *testing.T) {
	t.Parallel()
	team, gitea := testhost.NewGiteaTeam(t)
	gitea.Protect("main")
	// The state is apart, so that someone who may only read the code can be a member.
	state := filepath.Join(testhost.TempDir(t), "state.git")
	testhost.InitBare(t, state)
	join := func(machine *testhost.Machine) *testhost.Machine {
		machine.Setenv("COLLAB_NO_DAEMON", "1")
		machine.Collab("start", "--remote", state)
		return machine
	}
	ana, ben, reviewer := join(team.Machine("ana")), join(team.Machine("ben")), team.Machine("rae")
	fork, token := gitea.Fork("ben")
	ben.SetToken(team.URL, token)
	ben.Git("remote", "rename", "origin", "upstream")
	ben.Git("remote", "add", "origin", fork)
	ben.Collab("config", "code_remote", "upstream")

	for _, way := range []struct {
		task, url, owner, fork string
		author                 *testhost.Machine
		hostDeletes            bool
	}{
		{task: "T1", url: team.URL, author: ana},
		{task: "T2", url: team.URL, author: ana, hostDeletes: true},
		{task: "T3", url: fork, owner: "ben:", fork: "origin", author: ben},
	} {
		there, branch := begin(way.author, way.task), "collab/task/"+way.task
		var put struct{ State, Commit, Link, Fork string }
		there.JSON(&put, "land")
		if put.State != "review" || put.Commit != there.Git("rev-parse", "HEAD") || put.Fork != way.fork || !strings.HasPrefix(put.Link, "http://127.0.0.1") {
			t.Fatalf("%s was put up as %+v", way.task, put)
		}
		number := gitea.OpenPull(way.owner + branch)

		// The reviewer rewrites the author's only line, so the author's own content never reaches main.
		reviewer.Git("fetch", "--quiet", way.url, branch)
		reviewer.Git("checkout", "--quiet", "--detach", "FETCH_HEAD")
		reviewer.WriteFile(way.task, "better\n")
		reviewer.Git("commit", "--quiet", "--all", "--message", "Suggestion")
		reviewer.Git("push", "--quiet", way.url, "HEAD:"+branch)
		if early := there.Try("done", way.task, "--json"); !strings.Contains(early.String(), `"unlanded"`) {
			t.Fatalf("done before the merge: %s", early)
		}
		gitea.Squash(t, number, reviewer.Git("rev-parse", "HEAD"), way.hostDeletes)

		var shown struct{ State string }
		way.author.JSON(&shown, "task", "show", way.task)
		message, left := team.Git("log", "-1", "--format=%B", "main"), reviewer.Git("ls-remote", way.url, "refs/heads/"+branch)
		if shown.State != "done" || left != "" || strings.Contains(message, way.task) {
			t.Fatalf("%s is %s, with the branch %q, after the merge %q", way.task, shown.State, left, message)
		}
	}
}

func TestLandOverSSH(t *testing.T) {
	t.Parallel()
	team, _ := testhost.NewSSHTeam(t)
	c := crew{team, t, true}
	there := begin(c.member("ana"), "T1")
	there.Collab("checkpoint")
	there.Collab("land")
	c.requireLanded("T1", "over SSH")
	if c.Git("for-each-ref", "refs/heads/collab/") != "" {
		t.Error("the task's branch is still there")
	}
}

func TestSHA256LandsWithTheStateElsewhere(t *testing.T) {
	t.Parallel()
	team, dir := testhost.NewPathTeam(t), testhost.TempDir(t)
	code, clone := filepath.Join(dir, "code.git"), filepath.Join(dir, "clone")
	testhost.InitBare(t, code, "--object-format=sha256")
	ana := team.EmptyMachine("ana").With("COLLAB_NO_DAEMON=1").In(dir)
	ana.Git("init", "--quiet", "--object-format=sha256", "--initial-branch=main", clone)
	ana = ana.In(clone)
	ana.Git("remote", "add", "origin", code)
	ana.Git("commit", "--quiet", "--allow-empty", "--message", "Start")
	ana.Git("push", "--quiet", "origin", "main")
	ana.Collab("start", "--remote", team.URL)

	first := begin(ana, "T1")
	first.Collab("checkpoint")
	first.Collab("check")
	first.Collab("land")
	second := begin(ana, "T2")
	second.Collab("land", "--review")
	second.Git("push", "--quiet", "origin", "HEAD:main")
	ana.Collab("status")
	for _, task := range []string{"T1", "T2"} {
		if record := team.Git("show", "collab-state:tasks/000/"+task+".yaml"); !strings.Contains(record, "status: done") || testhost.Git(t, code, "show", "main:"+task) != task {
			t.Errorf("%s has not landed: %s", task, record)
		}
	}
}
