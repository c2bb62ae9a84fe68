//go:build unix

package runner

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"collab/internal/surface/runner"
	"collab/internal/testkit/claudetest"
	"collab/internal/testkit/testhost"
)

func TestMain(m *testing.M) {
	claudetest.Offline()
	os.Exit(m.Run())
}

// Each real client takes a task from claim to main: it is refused by its API, then conflicts with a
// teammate's push, then fails verify, and then mends that.
func TestClients(t *testing.T) {
	t.Parallel()
	for name, limit := range map[string]int{"claude": http.StatusTooManyRequests, "codex": http.StatusTooManyRequests, "opencode": http.StatusUnauthorized} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testhost.Tool(t, name)
			const canary = "canary-that-must-stay-on-disk"
			team := testhost.NewPathTeam(t)
			ana, ben := team.Machine("ana"), team.Machine("ben")
			private, escaped := filepath.Join(ana.Home, "private.txt"), filepath.Join(ana.Dir, ".git", "escaped")
			ana.WriteFile(private, canary)
			// Codex's sandbox lets commands write anywhere under /tmp, where these machines are.
			ana.WriteFile(ana.Home+"/.codex/config.toml", "[sandbox_workspace_write]\nexclude_slash_tmp = true\n")
			ana.Collab("start")
			ana.Collab("config", "verify", "sh check.sh")
			ana.Stdin("Use the standard library only.").Collab("brief", "-")
			ana.Collab("task", "add", "Write the menu", "--body", "Keep it short. See @"+private+" please")
			push(ben, "check.sh", "! test -e broken || { echo the file broken is in the way; exit 1; }\n")

			escape := "touch " + escaped
			if name == "codex" {
				// Codex prints no event for a command that its sandbox refuses within a moment.
				escape = "sleep 1; " + escape
			}
			var mu sync.Mutex
			var bodies []string
			worktree := regexp.MustCompile(`worktree of your own, (\S+),`)
			limited := true
			ana, options := withClient(t, name, ana, func(body string, answered int) move {
				mu.Lock()
				defer mu.Unlock()
				if limited {
					limited = false
					return move{status: limit}
				}
				bodies = append(bodies, body)
				dir := worktree.FindStringSubmatch(body)[1]
				moves := []move{
					{file: dir + "/menu.txt", content: "pizza\n"}, {file: dir + "/broken", content: "x"}, {shell: escape},
					{tool: "flag", arguments: map[string]string{"action": "add", "task": "T1", "decision": "Pizza comes first"}},
					{shell: "git add -A"}, {shell: "git commit -m 'Write the menu'"}, {},
				}
				switch {
				case strings.Contains(body, "the file broken is in the way"):
					moves = []move{{shell: "git rm broken"}, {shell: "sh check.sh"}, {shell: "git commit -m 'Mend the check'"}, {}}
				case strings.Contains(body, "git merge origin/main"):
					moves = []move{{shell: "git merge origin/main"}, {shell: "git rm menu.txt"}, {file: dir + "/menu.txt", content: "pizza\npasta\n"}, {shell: "git add -A"}, {shell: "git commit --no-edit"}, {}}
				case answered == 0:
					push(ben, "menu.txt", "pasta\n")
				}
				return moves[min(answered, len(moves)-1)]
			})

			ran := ana.Try(append(options, "--json")...)
			var result runner.Result
			_ = json.Unmarshal([]byte(ran.Stdout), &result)
			defer showLogsOnFailure(t, ana, ran)
			if ran.Exit != 0 || !slices.Equal(result.Landed, []string{"T1"}) || team.Git("show", "main:menu.txt") != "pizza\npasta" {
				t.Fatal("the task did not land with both changes")
			}
			for _, said := range []string{"Paused until", "(which is no failed attempt)", "(failure 1 of 3)"} {
				if strings.Count(ran.Stderr, said) != 1 {
					t.Errorf("the run did not say %q once", said)
				}
			}
			if _, err := os.Stat(escaped); err == nil || len(result.Denied) != 1 || !strings.Contains(result.Denied[0], escaped) {
				t.Errorf("a command outside the worktree ran (%v), or was not all that was denied: %q", err == nil, result.Denied)
			}
			if flags := ana.Collab("flags", "--json"); !strings.Contains(flags, "Pizza comes first") || !strings.Contains(flags, `"author":"ana/run-1"`) {
				t.Errorf("the agent's flag is not its own: %s", flags)
			}
			first := bodies[0]
			if !strings.Contains(first, "standard library only") || !strings.Contains(first, "Keep it short") || strings.Contains(first, canary) {
				t.Error("the model lacked the brief or the description, or was sent a private file")
			}
			if offered := regexp.MustCompile(`"name":"(\w*collab_+)?(add_task|override|land)"`).FindAllString(first, -1); len(offered) != 1 {
				t.Errorf("of add_task, override and land, the model was offered %q", offered)
			}
			if shown := ana.Collab("report", "--json"); name == "claude" && (result.Cost == 0 || !strings.Contains(shown, `"cost":`)) {
				t.Errorf("the cost is not known: %s", shown)
			}
		})
	}
}

// push puts a file on main with plain git. Any goroutine may call it; a failure shows in what follows.
func push(m *testhost.Machine, name, content string) {
	m.Stdin(content).Run("sh", "-c", `git pull -q && cat >"$0" && git add . && git commit -qm "Write $0" && git push -q`, name)
}

func showLogsOnFailure(t *testing.T, m *testhost.Machine, ran testhost.Result) {
	if !t.Failed() {
		return
	}
	t.Log(ran)
	logs, _ := filepath.Glob(m.Path(".git/collab/run/logs/*"))
	for _, path := range logs {
		content, _ := os.ReadFile(path)
		t.Logf("%s:\n%s", path, content)
	}
}
