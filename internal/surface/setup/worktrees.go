package setup

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"collab/internal/adapter/codebase"
)

// Task worktrees are outside the checkout, so each client needs leave to write in their folder.
const (
	worktrees         = "~/" + codebase.WorktreesHome
	claudeFolders     = "permissions.additionalDirectories"
	opencodeFolders   = "permission.external_directory"
	opencodeWorktrees = opencodeFolders + "." + worktrees + "/**"
)

func allowOpenCode(p *plan, settings *document) {
	all, folders := settings.get("permission"), settings.get(opencodeFolders)
	switch {
	case p.Undo && settings.get(opencodeWorktrees).Str == "allow":
		settings.unset(opencodeWorktrees)
	case p.Undo, all.Str == "allow", folders.Str == "allow", settings.get(opencodeWorktrees).Exists():
	case all.Str != "" || folders.Str != "":
		p.note("Your own permissions were kept. For OpenCode to work in a task's worktree, allow %s/** under %s.", worktrees, opencodeFolders)
	default:
		settings.put(opencodeWorktrees, `"allow"`)
	}
}

// codexRoot is the folder in TOML, as each of the three things that a configuration may lack.
type codexRoot struct{ item, key, table string }

func newCodexRoot(dir, newline string) codexRoot {
	const mark = " # added by collab setup"
	key := "writable_roots = [" + quote(dir) + "]" + mark + newline
	return codexRoot{item: quote(dir) + "," + mark + newline, key: key, table: "[sandbox_workspace_write]" + mark + newline + key}
}

func codexMayWrite(config, dir string) bool {
	var known struct {
		Sandbox struct {
			Roots []string `toml:"writable_roots"`
		} `toml:"sandbox_workspace_write"`
	}
	return toml.Unmarshal([]byte(config), &known) == nil && slices.Contains(known.Sandbox.Roots, dir)
}

// addCodexRoot tries each place where the folder could go, and keeps the first that TOML reads as meant.
func addCodexRoot(p *plan, config, dir string) string {
	newline := lineEnd(config)
	root := newCodexRoot(dir, newline)
	tries := []string{config, config + newline + root.table}
	for _, place := range [][2]string{{`writable_roots\s*=\s*\[`, root.item}, {`\[sandbox_workspace_write\].*\n`, root.key}} {
		for _, at := range regexp.MustCompile(place[0]).FindAllStringIndex(config, -1) {
			tries = append(tries, config[:at[1]]+place[1]+config[at[1]:])
		}
	}
	for _, try := range tries {
		if codexMayWrite(try, dir) {
			return try
		}
	}
	p.note("For Codex to work in a task's worktree, add %s to sandbox_workspace_write.writable_roots.", quote(dir))
	return config
}

func removeCodexRoot(config, dir string) string {
	newline := lineEnd(config)
	root := newCodexRoot(dir, newline)
	// The table's heading stays if the user has put settings of their own under it.
	before, after, found := strings.Cut(config, newline+root.table)
	if next := strings.TrimSpace(after); found && (next == "" || next[0] == '[') {
		return before + after
	}
	return strings.NewReplacer(root.key, "", root.item, "").Replace(config)
}
