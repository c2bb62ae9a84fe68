package acceptance

import (
	"slices"
	"strings"
	"testing"

	"collab/internal/testkit/testhost"
)

func TestCompletion(t *testing.T) {
	t.Parallel()
	team := testhost.NewTeam(t)
	ana := team.Machine("ana").With("COLLAB_NO_DAEMON=1")
	ana.Collab("start")
	ana.Stdin("- Design the API\n- Run $(touch ran) `touch ran`: now\n").Collab("task", "import", "-")
	ana.Collab("claim", "T1")
	team.Host.ResetCounts()

	for line, want := range map[string]string{
		"han":                     "handoff",
		"--json task imp":         "import",
		"daemon ":                 "start stop status",
		"claim --st":              "--steal",
		"claim --steal --ttl 5m ": "T2",
		"claim T2 ":               "",
		"claim --ttl ":            "",
		"done t":                  "T1",
		"handoff T1 ":             "ana",
		"send a":                  "ana all",
		"task add x --after ":     "T1 T2",
		"task add x --after = ":   "T1 T2",
		"task add x --after=T2":   "--after=T2",
		"task add x --id ":        "",
		"task import ":            ":files",
		"done T1 --result ":       ":files",
		"nonsense ":               "",
	} {
		if got := firstColumn(ana.Collab(append([]string{"completion", "candidates", "--"}, strings.Split(line, " ")...)...)); got != want {
			t.Errorf("collab %s<Tab> offers %q, want %q", line, got, want)
		}
	}
	if got := ana.In(ana.Home).Collab("completion", "candidates", "--", "claim", ""); got != "" {
		t.Errorf("outside a repository, Tab offers %q", got)
	}

	for shell, setUp := range map[string][]string{
		"bash": {"--norc", `eval "$(collab completion bash)"`},
		"zsh":  {"-f", `autoload compinit; compinit -u; eval "$(collab completion zsh)"`},
		"fish": {"--no-config", "collab completion fish | source"},
	} {
		t.Run(shell, func(t *testing.T) {
			program, tmux := testhost.Tool(t, shell), testhost.Tool(t, "tmux")
			socket := testhost.TempDir(t) + "/tmux"
			terminal := func(args ...string) string {
				return ana.Run(tmux, slices.Concat([]string{"-S", socket}, args)...).Must(t)
			}
			// Each key waits for the screen, since a shell may drop what is typed ahead.
			press := func(shows string, keys ...string) {
				terminal(append([]string{"send-keys"}, keys...)...)
				testhost.Eventually(t, shell+" shows "+shows, func() bool { return strings.Contains(terminal("capture-pane", "-p"), shows) })
			}
			terminal("new-session", "-d", "-x", "200", program, setUp[0])
			defer terminal("kill-server")
			press("is ready", setUp[1]+"; echo is 'ready'", "Enter")
			press("collab claim T2", "collab claim ", "Tab")
			press("collab task import README.md", "C-u", "collab ta", "Tab", "imp", "Tab", "READ", "Tab")
		})
	}
	if requests, changes := team.Host.Counts().Requests, ana.Git("status", "--porcelain"); requests != 0 || changes != "" {
		t.Errorf("completing made %d requests, and changed the checkout: %q", requests, changes)
	}
}

func firstColumn(table string) string {
	var words []string
	for row := range strings.Lines(table) {
		words = append(words, strings.Fields(row)[0])
	}
	return strings.Join(words, " ")
}
