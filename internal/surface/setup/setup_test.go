package setup

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
	"collab/plugin"
)

const sharedSkill = ".agents/skills/collab/SKILL.md"

func newMachine(t *testing.T) *testhost.Machine {
	t.Helper()
	m := testhost.NewMachine(t, "ana")
	m.In(m.Home).Git("init", "-q", "app")
	m.Adopt()
	return m
}

func mustRun(t *testing.T, m *testhost.Machine, req Request) Result {
	t.Helper()
	req.Dir = m.Dir
	result, err := Run(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = contentOf(t, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestEveryTargetIsIdempotentAndUndone(t *testing.T) {
	for _, c := range []struct{ target, file, own, added string }{
		{"claude", "../.claude/settings.json", "{\n    \"model\": \"opus\",\n    \"permissions\": {\"allow\": [\"Read\"]}\n}\n", statusCommand},
		{"claude", "../.claude/settings.json", `{"permissions": {"allow": ["Bash(collab status)"]}, "env": {"COLLAB_WAKES_PER_HOUR": "2"}}`, "collab slash"},
		{"codex", "../.codex/config.toml", "# mine\r\n[mcp_servers.other]\r\ncommand = \"x\"\r\n", "[mcp_servers.collab]\r\n"},
		{"codex", "../.codex/config.toml", `model = "x"`, "\n[mcp_servers.collab]\n"},
		{"codex", "../.codex/config.toml", "[sandbox_workspace_write]\nnetwork_access = true\n", "collab-worktrees\"] #"},
		{"codex", "../.codex/config.toml", "# writable_roots = []\nsandbox_workspace_write.writable_roots = [\"/mine\"]\n", "collab-worktrees\", #"},
		{"opencode", "opencode.json", `{"permission": {"bash": "ask"}}`, `"~/collab-worktrees/**": "allow"`},
		{"cursor", ".cursor/mcp.json", `{"mcpServers":{"other":{"command":"x"}}}`, `"collab": {"command": "collab"`},
		{"opencode", "opencode.jsonc", "{\n  // mine\n  \"theme\": \"x\",\n}\n", `"command": ["collab", "mcp"]`},
		{"git-hook", "", "", ""},
		{"claude", "", "", ""},
		{"codex", "", "", ""},
		{"cursor", "", "", ""},
	} {
		t.Run(c.target, func(t *testing.T) {
			m := newMachine(t)
			if c.file != "" {
				m.WriteFile(c.file, c.own)
			}
			before := filesIn(t, m.Home)
			planned := mustRun(t, m, Request{Target: c.target, DryRun: true})
			if len(planned.Changes) == 0 || !maps.Equal(before, filesIn(t, m.Home)) {
				t.Fatalf("a dry run must plan and not write: %+v", planned)
			}
			if said := strings.Join(planned.Notes, "\n"); strings.Contains(said, "Restart") || strings.Contains(said, "is now") {
				t.Errorf("a dry run speaks as if it had acted: %s", said)
			}
			mustRun(t, m, Request{Target: c.target})
			if c.file != "" && !strings.Contains(contentOf(t, m.Path(c.file)), c.added) {
				t.Errorf("%q is missing from:\n%s", c.added, contentOf(t, m.Path(c.file)))
			}
			if again := mustRun(t, m, Request{Target: c.target}); len(again.Changes) != 0 || strings.Contains(strings.Join(again.Notes, ""), "these files") {
				t.Errorf("a second run gave %+v", again)
			}
			mustRun(t, m, Request{Target: c.target, Undo: true})
			after := filesIn(t, m.Home)
			for path := range maps.Keys(after) {
				if after[path] != before[path] || len(after) != len(before) {
					t.Fatalf("undo left %d files of %d, and %s as %q", len(after), len(before), path, after[path])
				}
			}
		})
	}
}

func TestClaudeKeepsTheUsersStatusLineLinkAndBudget(t *testing.T) {
	m := newMachine(t)
	own := `{"statusLine":{"type":"command","command":"mine"}}`
	dotfile, settings := m.Path("../dotfiles/claude.json"), m.Path("../.claude/settings.json")
	m.WriteFile(dotfile, own)
	m.WriteFile("../.claude/other", "")
	if err := os.Symlink(dotfile, settings); err != nil {
		t.Skip(err)
	}
	mustRun(t, m, Request{Target: "claude", Wakes: new(3)})
	notes := strings.Join(mustRun(t, m, Request{Target: "claude"}).Notes, "\n")
	if !strings.Contains(notes, "3 times an hour") || !strings.Contains(notes, "status line was kept") {
		t.Errorf("notes: %s", notes)
	}
	if got := contentOf(t, dotfile); !isLink(settings) || !strings.Contains(got, `"command":"mine"`) || !strings.Contains(got, "collab slash") {
		t.Errorf("the linked file holds %s", got)
	}
	mustRun(t, m, Request{Target: "claude", Undo: true})
	if got := contentOf(t, settings); got != own {
		t.Errorf("undo left %s", got)
	}
}

func TestBrokenSettingsChangeNothing(t *testing.T) {
	for target, file := range map[string]string{"claude": "../.claude/settings.json", "codex": "../.codex/config.toml", "opencode": "opencode.json"} {
		m := newMachine(t)
		m.WriteFile(file, "\n{oops")
		before := filesIn(t, m.Home)
		_, err := Run(t.Context(), Request{Target: target, Dir: m.Dir})
		if !fault.Is(err, fault.Invalid) || !strings.Contains(err.Error(), "line 2") || !maps.Equal(before, filesIn(t, m.Home)) {
			t.Errorf("%s: %v", target, err)
		}
	}
}

func TestTheSharedSkillStaysWhileAnEditorNeedsIt(t *testing.T) {
	m := newMachine(t)
	mustRun(t, m, Request{Target: "cursor"})
	mustRun(t, m, Request{Target: "opencode"})
	for i, target := range []string{"cursor", "opencode"} {
		mustRun(t, m, Request{Target: target, Undo: true})
		if _, err := os.Stat(m.Path(sharedSkill)); (err == nil) != (i == 0) {
			t.Errorf("after undoing %s: %v", target, err)
		}
	}
}

func TestUndoTakesTheTablesThatCodexAdded(t *testing.T) {
	own, later := "text = \"\"\"\n[mcp_servers.collab]\n\"\"\"\n", "\n# mine\n[mcp_servers.collab2]\ncommand = \"x\"\n"
	config := own + "\n[mcp_servers.\"collab\"]\nargs = [\n  \"mcp\",\n] # note\n\n[mcp_servers.collab.tools.land]\nenabled = false\n" + later
	if got, err := removeCodexServer(config); got != own+later || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnEditedSkillIsKept(t *testing.T) {
	m := newMachine(t)
	mustRun(t, m, Request{Target: "cursor"})
	edited := plugin.Skill + "Our own rule.\n"
	m.WriteFile(sharedSkill, edited)
	mustRun(t, m, Request{Target: "cursor", Undo: true})
	for _, req := range []Request{{Target: "opencode"}, {Target: "opencode", Undo: true}} {
		notes := strings.Join(mustRun(t, m, req).Notes, "\n")
		if contentOf(t, m.Path(sharedSkill)) != edited || !strings.Contains(notes, "has been edited, and was kept") {
			t.Errorf("after %+v: %s", req, notes)
		}
	}
}

func TestAnOlderSkillIsReplaced(t *testing.T) {
	m := newMachine(t)
	var older plan
	older.skill(m.Path(".agents"), "An older skill.\n")
	if err := errors.Join(older.err, older.apply()); err != nil {
		t.Fatal(err)
	}
	m.WriteFile(sharedSkill, "An older skill.\r\n")
	mustRun(t, m, Request{Target: "cursor"})
	if contentOf(t, m.Path(sharedSkill)) != plugin.Skill {
		t.Error("it was taken for an edit")
	}
}
