package setup

import (
	"context"
	"os"
	"path/filepath"

	"collab/gitstate/git"
	"collab/plugin"
)

const askForTask = "ask it to take the next task"

// An editor is a client whose settings are in the repository, where a team can commit them.
type editor struct {
	name string
	// files are the names that its settings may have. The last is the one to create.
	files        []string
	path, server string
	// allow, if set, lets it work in task worktrees.
	allow func(p *plan, settings *document)
}

var (
	cursor = editor{"Cursor", []string{".cursor/mcp.json"}, "mcpServers.collab",
		`{"command": "collab", "args": ["mcp"], "env": {"COLLAB_DIR": "${workspaceFolder}"}}`, nil}
	opencode = editor{"OpenCode", []string{"opencode.jsonc", "opencode.json"}, "mcp.collab",
		`{"type": "local", "command": ["collab", "mcp"], "timeout": 960000}`, allowOpenCode}
)

// editor registers the server. The skill is shared with the other editor, and stays while that needs it.
func (p *plan) editor(ctx context.Context, e, other editor) {
	repo, err := git.Discover(ctx, p.Dir)
	if err != nil {
		p.fail(err)
		return
	}
	p.edit(e.file(repo.Dir()), editJSON(func(settings *document) {
		switch {
		case p.Undo:
			settings.unset(e.path)
		case !settings.get(e.path).Exists():
			settings.put(e.path, e.server)
		case !settings.holds(e.path, e.server):
			p.note("Your own settings for the collab server were kept.")
		}
		if e.allow != nil {
			e.allow(p, settings)
		}
	}))
	if p.Undo && other.registered(repo.Dir()) {
		return
	}
	p.skill(filepath.Join(repo.Dir(), ".agents"), plugin.Skill)
	if !p.Undo && len(p.changes) > 0 {
		p.afterwards("Commit these files to set up the whole team.")
	}
	if !p.Undo {
		p.restart(e.name, askForTask)
	}
}

func (e editor) file(top string) (path string) {
	for _, name := range e.files {
		path = filepath.Join(top, name)
		if _, err := os.Stat(path); err == nil {
			break
		}
	}
	return path
}

func (e editor) registered(top string) bool {
	settings, _, err := read(e.file(top))
	return err == nil && parseDocument(settings).get(e.path).Exists()
}
