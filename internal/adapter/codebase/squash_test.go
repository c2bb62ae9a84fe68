package codebase

import (
	"context"
	"os"
	"strings"
	"testing"

	"collab/gitstate/git"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
)

func TestSquashCreditsEveryAuthorOnce(t *testing.T) {
	ana, ben := git.Person{Name: "Ana", Email: "ana@example.com"}, git.Person{Name: "Ben", Email: "ben@example.com"}
	squash, author := Delta{head: "f00", Commits: []git.LogEntry{
		{Author: git.Person{Name: "Merger", Email: "m@example.com"}, Parents: []string{"a", "b"}, Message: "Merge main"},
		{Author: ben, Message: "Style it\n\nco-authored-by: Cy <cy@example.com>\nCo-authored-by: A <ANA@example.com>"},
		{Author: ben, Message: "Wire it\n\nWhy.\n\nCollab-Landing: stale\nSigned-off-by: Ben <ben@example.com>"},
		{Author: ana, Message: "Start"},
	}}.describe(landings.Squash{Task: "T4", Title: "Login\nform", Landing: "abc"})
	const want = `Login form

* Start

* Wire it

Why.

* Style it

Co-authored-by: Ana <ana@example.com>
Signed-off-by: Ben <ben@example.com>
Co-authored-by: Cy <cy@example.com>
Collab-Task: T4
Collab-Landing: abc
Collab-Source: f00
`
	if message := squash.Text(); author != ben || message != want {
		t.Errorf("got %v and:\n%s", author, message)
	}
}

func TestBranchGoesOnAfterLanding(t *testing.T) {
	c := newClone(t)
	c.branch("feature")
	c.commit("First", "a.txt", "one\n")
	first := c.land("T1")
	_, err := c.squash("T1")
	wantFault(t, err, fault.Invalid, "no committed change")
	if got := must(c.Compare(t.Context(), first, c.Git("rev-parse", "HEAD")))(t); got.LandedAs("T1") != first || got.LandedAs("T2") != "" {
		t.Errorf("the landing is not recognised: %+v", got)
	}

	c.commit("Second", "a.txt", "two\n")
	second := c.land("T2")
	if got := c.Git("log", "-1", "--format=%s %P", second); got != "Second "+first || c.Git("show", second+":a.txt") != "two" {
		t.Errorf("the second landing is %q", got)
	}
}

func TestRevertedLandingLandsAgainWhole(t *testing.T) {
	c := newClone(t)
	c.branch("feature")
	c.commit("First", "a.txt", "one\n")
	first := c.land("T1")
	c.branch("main")
	c.Git("revert", "--no-edit", first)
	c.Git("push", "--quiet", "origin", "main")
	c.Git("checkout", "--quiet", "feature")
	c.commit("Fix", "b.txt", "fix\n")
	if got := c.Git("ls-tree", "--name-only", c.land("T1")); got != "README.md\na.txt\nb.txt" {
		t.Errorf("landed %q", got)
	}
}

func TestConflictNamesFilesAndTheirTask(t *testing.T) {
	c := newClone(t)
	c.branch("mine")
	c.commit("Mine", "a b*.txt", "mine\n", "free.txt", "x")
	c.branch("theirs")
	c.commit("Theirs", "a b*.txt", "theirs\n")
	c.land("T1")
	c.commit("Unrelated", "a bc.txt", "x")
	c.land("T3")
	c.Git("checkout", "--quiet", "mine")
	_, err := c.squash("T2")
	wantFault(t, err, fault.MergeConflict, "in 1 file", "a b*.txt, changed by T1 (")
	if strings.Contains(err.Error(), "T3") {
		t.Errorf("blames T3: %v", err)
	}
}

func TestSquashIsSignedAndPassesTheMessageHook(t *testing.T) {
	c := newClone(t)
	c.branch("feature")
	c.commit("Work", "a.txt", "one\n")
	c.WriteFile(".git/signer", "#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\nprintf -- '-----BEGIN PGP SIGNATURE-----\\nx\\n-----END PGP SIGNATURE-----\\n'\n")
	c.Git("config", "gpg.program", c.Path(".git/signer"))
	c.Git("config", "commit.gpgSign", "yes")
	c.Git("config", "core.hooksPath", "my hooks")
	c.WriteFile("my hooks/commit-msg", "#!/bin/sh\necho 'feat: rewritten' >\"$1\"\n")
	raw := c.Git("cat-file", "commit", must(c.squash("T1"))(t).Commit)
	if !strings.Contains(raw, "\ngpgsig ") || !strings.Contains(raw, "\n\nfeat: rewritten\n\nCollab-Task: T1\nCollab-Landing: ") {
		t.Errorf("got:\n%s", raw)
	}

	c.WriteFile("my hooks/commit-msg", "#!/bin/sh\necho needs a type\nexit 1\n")
	_, err := c.squash("T1")
	wantFault(t, err, fault.VerifyFailed, "commit-msg", "needs a type")

	// A hook that refuses the task's title is given the first commit's subject.
	c.WriteFile("my hooks/commit-msg", "#!/bin/sh\nhead -n 1 \"$1\" | grep -q -e Work -e Mend\n")
	c.commit("Mend", "a.txt", "two\n")
	if got := must(c.squash("T1"))(t).Subject; got != "Work" {
		t.Errorf("the subject is %q", got)
	}
}

func TestVerifyKeepsIgnoredFilesAndMendsItsCheckout(t *testing.T) {
	c := newClone(t)
	c.branch("feature")
	c.commit("Work", ".gitignore", "cache\n")
	c.WriteFile("README.md", "uncommitted")
	squash := must(c.squash("T1"))(t)
	verify := func(command string) Verdict {
		return must(c.Verify(t.Context(), Check{Command: command, Task: "T1", Commit: squash.Commit, Base: squash.Base}))(t)
	}
	scratch := must(c.WorktreesDir(t.Context()))(t) + "/verify/verify-1"

	if got := verify("touch cache stray; echo changed >.gitignore; echo $COLLAB_TASK broke $PWD/a.go; exit 4"); got != (Verdict{Step: "verify", Exit: "exit status 4", Output: "T1 broke a.go\n"}) {
		t.Errorf("got %+v", got)
	}
	if got := verify("test -f cache && test ! -f stray && git diff --quiet && ! grep uncommitted README.md"); !got.Passed() {
		t.Error(got)
	}
	for _, damage := range []func() error{
		func() error { return os.WriteFile(c.Path(".git/worktrees/verify-1/index.lock"), nil, 0o600) },
		func() error { return os.Remove(scratch + "/.git") },
		func() error { return os.RemoveAll(scratch) },
	} {
		if err := damage(); err != nil {
			t.Fatal(err)
		}
		if got := verify("test $(git rev-parse HEAD) = " + squash.Commit); !got.Passed() {
			t.Error(got)
		}
	}
	if got := c.Git("status", "--porcelain", "--branch"); got != "## feature\n M README.md" {
		t.Errorf("the user's checkout is now %q", got)
	}
}

func TestATaskWithAWorktreeIsNotTakenFromAnotherBranch(t *testing.T) {
	c := newClone(t)
	place := must(c.OpenWorkplace(t.Context(), c.look(), "T1", "", func(context.Context) (string, error) { return "", nil }))(t)
	c.branch("unrelated")
	c.commit("Experiment", "a.txt", "a")
	_, err := c.squash("T1")
	wantFault(t, err, fault.Invalid, "collab/task/T1 has no committed change")

	c.Git("worktree", "lock", "--reason", "initializing", place.Repo.Top)
	_, err = c.FindSource(t.Context(), "T1", "unrelated", "")
	wantFault(t, err, fault.LocalDisk, "not finished")
}

func TestLookMendsAHalfFinishedFetchAndAnOddHead(t *testing.T) {
	c := newClone(t)
	origin := c.In(c.Git("remote", "get-url", "origin"))
	blob := origin.Stdin("new\n").Git("hash-object", "-w", "--stdin")
	tree := origin.Stdin("100644 blob " + blob + "\tnew.txt\n").Git("mktree")
	tip := origin.Git("commit-tree", "-p", "main", "-m", "New", tree)
	origin.Git("update-ref", "refs/heads/main", tip)
	origin.Git("branch", "state", "main~")
	c.Stdin(origin.Git("cat-file", "commit", tip)+"\n").Git("hash-object", "-w", "-t", "commit", "--stdin")
	c.StateBranch = "state"
	for _, head := range []string{"never-pushed", "state"} {
		origin.Git("symbolic-ref", "HEAD", git.Heads+head)
		if up := c.look(); up.Branch != "main" || c.Git("show", up.Tip+":new.txt") != "new" {
			t.Errorf("with HEAD at %s: %+v", head, up)
		}
	}
}

func TestSupersedesAllowsARebaseButNotLoss(t *testing.T) {
	c := newClone(t)
	supersedes := func() bool {
		source := must(c.FindSource(t.Context(), "T1", must(c.CurrentBranch(t.Context()))(t), "other"))(t)
		return must(c.Supersedes(t.Context(), source, c.look("T1"), "T1"))(t)
	}
	c.branch("first")
	pushed := c.commit("Pushed", "a.txt", "a")
	c.Git("push", "--quiet", "origin", "HEAD:refs/heads/"+landings.Branch("T1"))
	c.branch("other")
	c.commit("Unaware", "b.txt", "b")
	if supersedes() {
		t.Error("a branch that never had the pushed commit may replace it")
	}
	c.Git("reset", "--quiet", "--hard", pushed)
	c.Git("commit", "--quiet", "--amend", "--message", "Amended")
	if !supersedes() {
		t.Error("an amended branch may not replace its former self")
	}
	c.Git("push", "--quiet", "--force", "origin", must(c.squash("T1"))(t).Commit+":refs/heads/"+landings.Branch("T1"))
	if !supersedes() {
		t.Error("a branch may not replace its own squash")
	}
}
