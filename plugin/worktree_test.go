package plugin_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"collab/gitstate/git"
	"collab/internal/adapter/codebase"
	"collab/internal/testkit/claudetest"
	"collab/internal/testkit/testhost"
)

// worktreeOf is where `work` will put a task's worktree, for a script that is written beforehand.
func worktreeOf(t *testing.T, m *testhost.Machine, task string) string {
	t.Helper()
	dir, err := codebase.Code{Repo: git.Repo{Common: m.Path(".git")}}.WorktreesDir(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(m.Home, codebase.WorktreesHome, filepath.Base(dir), "work", task)
}

// Whatever would need a prompt is denied in these runs. Running git is the user's to allow, as in the checkout.
func TestAnAgentEditsAndCommitsInItsWorktreeUnasked(t *testing.T) {
	t.Parallel()
	for name, options := range map[string][]string{"in the checkout": {"Bash(git *)"}, "under --worktree": {"Bash(git *)", "--worktree", "own"}} {
		t.Run(name, func(t *testing.T) {
			ana, ben := pair(t, "Greeting")
			tree := worktreeOf(t, ana, "T1")
			last := prompt(t, ana, "hello", claudetest.Script(
				use("claim", `{"action":"work"}`),
				write("stray.txt"),
				write("meant.txt"),
				write(tree+"/hello.txt"),
				claudetest.Bash("cd "+tree),
				claudetest.Bash("git add hello.txt && git commit -m Greet"),
				use("land", `{"id":"T1"}`),
			), options...)
			expect(t, result(t, last, 1), "work on T1 in", tree)
			expect(t, result(t, last, 2), "created")
			expect(t, result(t, last, 3), "created")
			expect(t, result(t, last, 5), "1 file changed")
			for _, n := range []int{4, 6} {
				if last.Results()[n].IsError {
					t.Error(result(t, last, n))
				}
			}
			if _, err := os.Stat(ana.Path("stray.txt")); err == nil {
				t.Error("the first edit of the main checkout went through")
			}
			ben.Git("fetch")
			expect(t, ben.Git("show", "origin/main:hello.txt"), "new")
		})
	}
}

func TestASandboxedShellWritesInTheWorktree(t *testing.T) {
	t.Parallel()
	ana, _ := pair(t, "Greeting")
	sandbox(t, ana)
	last := prompt(t, ana, "hello", claudetest.Script(
		use("claim", `{"action":"work"}`),
		claudetest.Bash("touch "+worktreeOf(t, ana, "T1")+"/built && echo written"),
		claudetest.Bash("touch "+ana.Home+"/other"),
	), "Bash")
	expect(t, result(t, last, 1), "written")
	expect(t, result(t, last, 2), "Read-only")
}

func TestCodexAndOpenCodeMayWriteInWorktrees(t *testing.T) {
	t.Parallel()
	ana, _ := pair(t, "Greeting")
	api := claudetest.NewAPI(t, claudetest.Script())
	ana.Collab("work", "T1")
	ana.Collab("setup", "opencode")
	ana.Collab("setup", "codex")
	tree := worktreeOf(t, ana, "T1")
	rules := claudetest.On(t, "opencode", ana, api).Run(t, ana.Dir, "debug", "agent", "build", "--pure")
	expect(t, strings.Join(strings.Fields(rules), ""), `"external_directory","pattern":"`+filepath.Join(ana.Home, codebase.WorktreesHome)+`/**","action":"allow"`)

	sandbox(t, ana) // This skips the rest where there can be none.
	expect(t, claudetest.On(t, "codex", ana, api).Run(t, ana.Dir, "sandbox", "-c", `sandbox_mode="workspace-write"`, "-c", "sandbox_workspace_write.exclude_slash_tmp=true",
		"--", "sh", "-c", `touch "$0/new" && echo written; touch ~/other || echo refused`, tree), "written", "refused")
}
