package plugin_test

import (
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"collab/internal/testkit/claudetest"
	"collab/internal/testkit/testhost"
	"collab/plugin"
)

func TestItValidatesAndInstallsFromTheMarketplace(t *testing.T) {
	t.Parallel()
	ana, _ := pair(t, "Login page")
	ana.Collab("setup", "claude", "--undo")
	client, root := claudetest.On(t, "claude", ana, claudetest.NewAPI(t, claudetest.Script())), testhost.ProjectRoot()
	client.Run(t, root, "plugin", "validate", "--strict", ".")
	client.Run(t, root, "plugin", "validate", "--strict", "plugin")
	client.Run(t, ana.Dir, "plugin", "marketplace", "add", root)
	client.Run(t, ana.Dir, "plugin", "install", "collab@collab")
	expect(t, slash(t, ana, ""), "Login page")

	// With both copies there, hooks still run once.
	expect(t, ana.Collab("setup", "claude"), "takes precedence")
	if said := prompt(t, ana, "hello", claudetest.Script()).Text(); strings.Count(said, "collab: you are ana") != 1 {
		t.Errorf("want one briefing in:\n%s", said)
	}
}

func TestTheDescriptionStatesTheBudget(t *testing.T) {
	t.Parallel()
	manifest, err := plugin.Files.ReadFile(".claude-plugin/plugin.json")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, string(manifest), "up to "+strconv.Itoa(plugin.Wakes(""))+" times an hour")
}

func TestAMissingProgramGivesOneLineAndBlocksNothing(t *testing.T) {
	t.Parallel()
	dir := testhost.TempDir(t)
	api := claudetest.NewAPI(t, claudetest.Script(write(filepath.Join(dir, "new.txt"))))
	out := claudetest.New(t, api).Run(t, dir, headless("hello", "--plugin-dir", filepath.Join(testhost.ProjectRoot(), "plugin"),
		"--output-format", "stream-json", "--verbose", "--include-hook-events")...)
	var said []string
	for line := range strings.Lines(out) {
		var event struct{ Subtype, Output, Outcome string }
		if json.Unmarshal([]byte(line), &event) == nil && event.Subtype == "hook_response" && (event.Output != "" || event.Outcome != "success") {
			said = append(said, event.Output)
		}
	}
	if len(said) != 1 || !strings.Contains(said[0], "collab is not on PATH") {
		t.Errorf("hooks said %q", said)
	}
	expect(t, result(t, api.Last(t), 0), "created")
}

func TestCodexAndOpenCodeReadTheirSetUp(t *testing.T) {
	t.Parallel()
	ana, _ := pair(t)
	api := claudetest.NewAPI(t, claudetest.Script())
	ana.Collab("setup", "codex")
	expect(t, claudetest.On(t, "codex", ana, api).Run(t, ana.Dir, "mcp", "get", "collab"), "command: collab", "args: mcp", "960")
	ana.Collab("setup", "opencode")
	expect(t, claudetest.On(t, "opencode", ana, api).Run(t, ana.Dir, "mcp", "list", "--pure"), "collab", "connected")
}
