//go:build unix

package landing

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"collab/internal/testkit/testhost"
)

func pathCrew(t *testing.T) crew { return crew{Team: testhost.NewPathTeam(t), tb: t, atomic: true} }

// withTools puts some of the installed programs on a machine's PATH.
func withTools(t *testing.T, m *testhost.Machine, names ...string) {
	t.Helper()
	for _, name := range names {
		m.Install(name, "#!/bin/sh\nexec '"+testhost.Tool(t, name)+"' \"$@\"\n")
	}
}

func commitAll(m *testhost.Machine, message string) {
	m.Git("add", "--all")
	m.Git("commit", "--quiet", "--message", message)
}

func contentOf(m *testhost.Machine, name string) string {
	content, _ := os.ReadFile(m.Path(name))
	return string(content)
}

func requireRefusal(t *testing.T, got testhost.Result, mention string) {
	t.Helper()
	if got.Exit == 0 || !strings.Contains(got.Stdout+got.Stderr, mention) {
		t.Fatalf("want a refusal with %q; got %v", mention, got)
	}
}

func TestHuskysHooksAndTheGuardRunInAWorktree(t *testing.T) {
	t.Parallel()
	c := pathCrew(t)
	ana, ben := c.member("ana"), c.member("ben")
	withTools(t, ana, "node", "husky")
	ana.Run("husky").Must(t)
	ana.WriteFile(".husky/commit-msg", "! grep WIP \"$1\" || { echo no drafts; exit 1; }\n")
	commitAll(ana, "Add Husky")
	ana.Git("push", "--quiet")
	// Neither of these is committed.
	ana.Collab("setup", "git-hook")
	ana.WriteFile(".husky/pre-push", "test -f ~/may-push || { echo not today; exit 1; }\n")
	ben.Collab("reserve", "bens.txt")
	// As `npm install` does.
	ana.Collab("config", "setup", "husky")
	untouched := func() string { return contentOf(ana, ".git/config") + ana.Git("status", "--porcelain", "--ignored") }
	before := untouched()

	there := begin(ana, "T1")
	requireRefusal(t, there.Run("git", "commit", "--allow-empty", "--message", "WIP"), "no drafts")
	there.WriteFile("bens.txt", "mine")
	there.Git("add", "--all")
	requireRefusal(t, there.Run("git", "commit", "--message", "Take it"), "bens.txt")
	there.Git("rm", "--quiet", "--force", "bens.txt")
	requireRefusal(t, there.Try("land", "--message", "WIP"), "no drafts")
	requireRefusal(t, there.Try("land"), "not today")
	if left := there.Git("status", "--porcelain"); left != "" || untouched() != before {
		t.Errorf("the worktree has %q, and the checkout went from\n%s\nto\n%s", left, before, untouched())
	}

	// A worktree that the user made has no hooks of its own.
	ana.Git("worktree", "add", "--quiet", "--detach", "../own")
	own := ana.In("../own")
	own.Collab("task", "add", "Other")
	own.Collab("claim", "T2")
	own.WriteFile("other", "text")
	commitAll(own, "Other")
	requireRefusal(t, own.Try("land"), "not today")
	ana.WriteFile("../may-push", "")
	there.Collab("land")
	c.requireLanded("T1", "at last")
}

func TestCommittedHooksFindTheirIgnoredHelpers(t *testing.T) {
	t.Parallel()
	ana := pathCrew(t).member("ana")
	ana.WriteFile("hooks/pre-commit", "#!/bin/sh\n. \"$(dirname \"$0\")/_/helper.sh\"\n")
	ana.WriteFile("hooks/_/helper.sh", "echo helper >>~/ran\n")
	ana.WriteFile("hooks/_/.gitignore", "*\n")
	commitAll(ana, "Add a hook")
	ana.Git("push", "--quiet")
	ana.WriteFile("hooks/post-checkout", "#!/bin/sh\necho \"checkout $3 $(ls README.md)\" >>~/ran\n")
	ana.Git("config", "core.hooksPath", "hooks")
	there := begin(ana, "T1")
	if ran, left := contentOf(ana, "../ran"), there.Git("status", "--porcelain"); ran != "checkout 1 README.md\nhelper\n" || left != "" {
		t.Errorf("the hooks wrote %q, and the worktree has %q", ran, left)
	}
}

func TestSubmodulesGitCryptAndLFSAreReadyInEveryWorktree(t *testing.T) {
	t.Parallel()
	c, library := pathCrew(t), testhost.NewPathTeam(t)
	ana := c.member("ana")
	withTools(t, ana, "git-lfs", "git-crypt")
	ana.Configure("protocol.file.allow", "always")
	ana.Git("lfs", "install")
	ana.Git("crypt", "init")
	ana.WriteFile(".gitattributes", "secret filter=git-crypt diff=git-crypt\n*.bin filter=lfs diff=lfs merge=lfs -text\n")
	ana.WriteFile("secret", "plain\n")
	ana.WriteFile("big.bin", "large\n")
	ana.WriteFile(".gitignore", ".env\nbuilt\n")
	ana.WriteFile(".worktreeinclude", ".env\n")
	ana.WriteFile(".env", "A=1\n")
	ana.Git("submodule", "--quiet", "add", library.URL, "lib")
	commitAll(ana, "Add everything")
	ana.Git("push", "--quiet")
	ana.Collab("config", "setup", "grep -q plain secret && grep -q large big.bin && test -f lib/README.md && cp .env built")
	config := contentOf(ana, ".git/config")

	there := begin(ana, "T1")
	if built := contentOf(there, "built"); built != "A=1\n" || contentOf(ana, ".git/config") != config {
		t.Fatalf("set-up built %q, and the configuration is now\n%s", built, contentOf(ana, ".git/config"))
	}
	there.WriteFile("secret", "plain and more\n")
	there.WriteFile("new.bin", "larger\n")
	commitAll(there, "Change both")

	if err := os.Rename(ana.Dir, ana.Dir+"2"); err != nil {
		t.Fatal(err)
	}
	ana.Dir += "2"
	ana.Collab("land", "T1", "--verify", "grep -q more secret && grep -q larger new.bin && test -f lib/README.md && test -f built")
	stored, _ := filepath.Glob(filepath.Join(c.Origin, "lfs/objects/*/*/*"))
	if len(stored) != 2 || !strings.Contains(c.Git("show", "main:secret"), "GITCRYPT") || !strings.Contains(c.Git("show", "main:new.bin"), "oid sha256:") {
		t.Errorf("the remote has %d large files, and %q", len(stored), c.Git("show", "main:secret", "main:new.bin"))
	}

	// A submodule's repository goes with its worktree, so a branch there is work too.
	lib := there.In("lib")
	lib.Git("branch", "idea", lib.Git("commit-tree", "-m", "Idea", "HEAD^{tree}"))
	if said := ana.Collab("clean"); !strings.Contains(said, "unpushed work in lib") {
		t.Fatal(said)
	}
	lib.Git("branch", "-D", "idea")
	said := ana.Collab("clean")
	if contentOf(there, "secret") != "" || contentOf(ana, ".git/git-crypt/keys/default") == "" {
		t.Errorf("the worktree must go, and the clone's key stay: %s", said)
	}

	// A clone that has not turned its submodules on still gets them, and its configuration stays.
	ana.Git("submodule", "--quiet", "deinit", "--all")
	config = contentOf(ana, ".git/config")
	begin(ana, "T2")
	if contentOf(ana, ".git/config") != config {
		t.Errorf("the configuration is now\n%s", contentOf(ana, ".git/config"))
	}
}

func TestAnotherClonesWorktreeIsLeftAlone(t *testing.T) {
	t.Parallel()
	c := pathCrew(t)
	ana := c.member("ana")
	there := begin(ana, "T1")
	there.WriteFile("notes", "mine")
	ana.Run("cp", "-R", ana.Dir, ana.Dir+"-copy").Must(t)
	ana.In(ana.Dir + "-copy").Try("clean")
	if common := there.Git("rev-parse", "--git-common-dir"); common != ana.Path(".git") {
		t.Fatalf("the worktree now belongs to %s", common)
	}

	ana.Collab("leave")
	ana.Run("rm", "-rf", ana.Dir).Must(t)
	ana.In(ana.Home).Git("clone", "--quiet", c.URL, ana.Dir)
	ana.Collab("join")
	var work struct{ Path string }
	ana.JSON(&work, "work", "T1")
	if work.Path != there.Dir+"-2" || contentOf(there, "notes") != "mine" {
		t.Errorf("the new clone works in %s, and the old notes are %q", work.Path, contentOf(there, "notes"))
	}
}
