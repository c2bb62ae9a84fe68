package plugin_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"collab/internal/testkit/claudetest"
	"collab/internal/testkit/testhost"
	"collab/plugin"
)

func TestTheWiringForWindowsNeedsNoShell(t *testing.T) {
	t.Parallel()
	ana, _ := pair(t, "One")
	err := fs.WalkDir(plugin.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := plugin.FileFor("windows", name)
		if strings.Contains(content, "/dev/null") || strings.Contains(content, "||") {
			t.Errorf("%s needs sh:\n%s", name, content)
		}
		ana.WriteFile(filepath.Join(ana.Home, ".claude/skills/collab", name), content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	last := prompt(t, ana, "/collaborate claim T1", claudetest.Script(runSlash(), use("claim", `{"id":"T1"}`)))
	expect(t, last.Text(), "you are ana in")
	expect(t, result(t, last, 0), "Claimed T1")
	expect(t, result(t, last, 1), `"holder":"ana"`)
}

func TestCodexPassesOnWhatGitNeeds(t *testing.T) {
	t.Parallel()
	const firstVersion = "[mcp_servers.collab]\ncommand = \"collab\"\nargs = [\"mcp\"]\n" +
		`env_vars = ["SSH_AUTH_SOCK", "COLLAB_AGENT", "COLLAB_HOME", "COLLAB_NO_DAEMON", "COLLAB_NTFY", "ABLY_KEY"]` + "\n"
	for name, config := range map[string]string{"new": "", "upgraded": firstVersion} {
		t.Run(name, func(t *testing.T) {
			ana := testhost.NewPathTeam(t).Machine("ana")
			ana.WriteFile(filepath.Join(ana.Home, ".codex/config.toml"), config)
			ana.Collab("setup", "codex")
			seen := filepath.Join(ana.Home, "seen")
			ana.Install("collab", "#!/bin/sh\nenv >\"$HOME/seeing\" && mv \"$HOME/seeing\" \"$HOME/seen\"\n")

			api := claudetest.NewAPI(t, claudetest.Script())
			codex := claudetest.Other(t, "codex", api, filepath.Join(ana.Home, "bin"))
			needed := []string{"HTTPS_PROXY=" + api.URL, "GH_TOKEN=made-up", "GIT_SSH_COMMAND=ssh -4", "DBUS_SESSION_BUS_ADDRESS=disabled:"}
			codex.Env = append(append(codex.Env, needed...), "HOME="+ana.Home, "CODEX_API_KEY="+claudetest.Key)
			run := codex.Command(t, ana.Dir, "exec", "--ephemeral", "-c", `openai_base_url="`+api.URL+`/v1"`, "hello")
			if err := run.Start(); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = run.Wait() }) // It is ended with the test.
			var environment []byte
			testhost.Eventually(t, "Codex starts the server", func() bool {
				environment, _ = os.ReadFile(seen)
				return len(environment) > 0
			})
			expect(t, string(environment), needed...)
		})
	}
}
