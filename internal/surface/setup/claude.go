package setup

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"collab/internal/adapter/codebase"
	"collab/plugin"
)

// Permissions are the rules that let the plugin work without asking. They leave out overriding,
// and every shell command that takes free text, a file or a command to run.
func Permissions() []string {
	rules := []string{"Bash(collab slash)", "Bash(collab status)", "Edit(" + worktrees + "/**)"}
	if runtime.GOOS == "windows" { // Without Git Bash, this is the client's shell.
		rules = append(rules, "PowerShell(collab slash)", "PowerShell(collab status)")
	}
	for _, tool := range []string{"status", "show", "wait", "add_task", "edit_task", "claim", "reserve", "flag", "land", "finish", "message", "brainstorm"} {
		rules = append(rules, "mcp__plugin_collab_collab__"+tool)
	}
	return rules
}

const statusCommand = "collab hook status-line"

// claude puts the plugin in the client's skills folder, from which it loads in place. So the
// client need not be run, and the copy always matches the program that wrote it.
func (p *plan) claude() {
	config := p.inHome("CLAUDE_CONFIG_DIR", ".claude")
	r := p.readReceipt(config)
	p.fail(fs.WalkDir(plugin.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := plugin.FileFor(runtime.GOOS, name)
		p.wholeFile(r, name, content)
		return err
	}))
	files := len(p.changes)
	p.edit(filepath.Join(config, "settings.json"), editJSON(func(settings *document) {
		if p.Undo {
			removeClaudeSettings(p, r, settings)
		} else {
			addClaudeSettings(p, r, settings)
		}
	}))
	p.saveReceipt(r)
	if !p.Undo {
		// The receipt goes before the settings, so that a run cut short leaves none unaccounted for.
		slices.Reverse(p.changes[files:])
		p.worktrees = p.inHome("", codebase.WorktreesHome)
	}
}

const wakesSetting = "env." + plugin.WakesVariable

func addClaudeSettings(p *plan, r *receipt, settings *document) {
	for _, rule := range Permissions() {
		if settings.add("permissions.allow", rule) {
			r.add(rule)
		}
	}
	if settings.add(claudeFolders, worktrees) {
		r.add(worktrees)
	}
	if settings.get("statusLine").Value() == nil {
		r.add("statusLine")
		settings.put("statusLine", `{"type": "command", "command": "`+statusCommand+`", "refreshInterval": 5}`)
	} else if settings.get("statusLine.command").Str != statusCommand {
		p.note("Your status line was kept. To show collab's in it, have your script run: %s", statusCommand)
	}

	if p.Wakes != nil {
		if !settings.get(wakesSetting).Exists() {
			r.add(wakesSetting)
		}
		settings.put(wakesSetting, quote(strconv.Itoa(*p.Wakes)))
	}
	budget := plugin.Wakes(settings.get(wakesSetting).String())
	if budget == 0 {
		p.note("Teammates cannot wake an idle agent. Allow it with --wakes N.")
	} else {
		p.note("Teammates can wake an idle agent up to %d times an hour, which spends model usage. Change that with --wakes N; 0 turns it off.", budget)
	}
	if settings.get("enabledPlugins.collab@collab").Exists() {
		p.note("The copy from the marketplace takes precedence over this one. To drop it: claude plugin uninstall collab@collab")
	}
	p.restart("Claude Code", "type /collaborate start, or /collaborate join")
}

func removeClaudeSettings(p *plan, r *receipt, settings *document) {
	settings.remove(claudeFolders, func(e entry) bool { return r.added(e.value.Str) })
	settings.remove("permissions.allow", func(e entry) bool { return r.added(e.value.Str) })
	for _, rule := range settings.get("permissions.allow").Array() {
		if slices.Contains(Permissions(), rule.Str) {
			p.note("The permission %s was kept: setup has no record of adding it.", rule.Str)
		}
	}
	if r.added("statusLine") && settings.get("statusLine.command").Str == statusCommand {
		settings.unset("statusLine")
	}
	if r.added(wakesSetting) {
		settings.unset(wakesSetting)
	}
	if settings.get("enabledPlugins.collab@collab").Exists() {
		p.note("The copy from the marketplace is still installed. To drop it: claude plugin uninstall collab@collab")
	}
}

// restart gives the step after a set-up.
func (p *plan) restart(client, then string) {
	if _, err := exec.LookPath("collab"); err != nil {
		p.note("collab is not on PATH, where %s will look for it. Move it to a folder that is.", client)
	}
	p.afterwards("Restart %s in your team's clone, and %s.", client, then)
}
