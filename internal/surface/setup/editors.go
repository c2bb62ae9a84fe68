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
	allow func(p *plan, settings *document, undo bool)
}

func cursorEditor() editor {
	return editor{"Cursor", []string{".cursor/mcp.json"}, "mcpServers.collab",
		`{"command": "collab", "args": ["mcp"], "env": {"COLLAB_DIR": "${workspaceFolder}"}}`, nil}
}

func opencodeEditor() editor {
	return editor{"OpenCode", []string{"opencode.jsonc", "opencode.json"}, "mcp.collab",
		`{"type": "local", "command": ["collab", "mcp"], "timeout": 960000}`, allowOpenCode}
}

func cursor(ctx context.Context, p *plan, req Request) error {
	return cursorEditor().prepare(ctx, p, req, opencodeEditor())
}

func opencode(ctx context.Context, p *plan, req Request) error {
	return opencodeEditor().prepare(ctx, p, req, cursorEditor())
}

// prepare registers the server. The skill is shared with the other editor, and stays while that needs it.
func (e editor) prepare(ctx context.Context, p *plan, req Request, other editor) error {
	repo, err := git.Discover(ctx, req.Dir)
	if err != nil {
		return err
	}
	err = p.edit(e.file(repo.Dir()), editJSON(func(settings *document) {
		switch {
		case req.Undo:
			settings.unset(e.path)
		case !settings.get(e.path).Exists():
			settings.put(e.path, e.server)
		case !settings.holds(e.path, e.server):
			p.note("Your own settings for the collab server were kept.")
		}
		if e.allow != nil {
			e.allow(p, settings, req.Undo)
		}
	}))
	if err != nil || req.Undo && other.registered(repo.Dir()) {
		return err
	}
	if !req.Undo {
		p.note("Commit these files to set up the whole team.")
		p.restart(e.name, askForTask)
	}
	return p.skill(filepath.Join(repo.Dir(), ".agents"), plugin.Skill, req.Undo)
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
