// Package plugin embeds the Claude Code plugin, and the skill for other agents. They hold prompts
// and wiring only: every rule is in the program.
//
// The wiring guards against two things that the client does. A hook that exits with 2 blocks the
// user, so each ends in "|| true". A monitor that ends starts a paid turn, so one that cannot run
// sleeps.
package plugin

import (
	"embed"
	"regexp"
	"strconv"
	"strings"
)

// Files is the plugin, as Claude Code loads it.
//
//go:embed .claude-plugin/plugin.json .mcp.json hooks monitors skills
var Files embed.FS

// FileFor is one of Files, for a system on which collab is installed. Windows may have no sh, so
// there hooks run without a shell, and the monitor's command is one that any shell reads.
func FileFor(system, name string) (string, error) {
	content, err := Files.ReadFile(name)
	if err != nil || system != "windows" {
		return string(content), err
	}
	// A hook's command is a JSON string, which ends at the first quote without a backslash.
	const command = `"command": "(\\.|[^"\\])*"`
	switch name {
	case "hooks/hooks.json":
		return regexp.MustCompile(command).ReplaceAllString(string(content), `"command": "collab", "args": ["hook"]`), nil
	case "monitors/monitors.json":
		return regexp.MustCompile(command).ReplaceAllString(string(content), `"command": "collab hook monitor"`), nil
	default:
		return string(content), nil
	}
}

// Skill tells agents other than Claude Code how to use the MCP server.
//
//go:embed other-agents/SKILL.md
var Skill string

// WakesVariable sets how often in an hour the monitor may wake an idle agent.
const WakesVariable = "COLLAB_WAKES_PER_HOUR"

// defaultWakes is stated in the plugin's description too.
const defaultWakes = 12

// Wakes is the budget for a value of WakesVariable. What is not a count, such as "off", spends nothing.
func Wakes(value string) int {
	if value == "" {
		return defaultWakes
	}
	wakes, _ := strconv.Atoi(strings.TrimSpace(value))
	return max(wakes, 0)
}
