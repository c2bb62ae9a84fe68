// Package setup connects collab to agent clients and to git, by merging into the user's own files.
// Every change is worked out before any is written, running it twice changes nothing, and undoing
// it removes only what it added.
package setup

import (
	"context"
	"strings"

	"collab/internal/leaf/fault"
)

// Targets are the things that can be set up.
const Targets = "claude, codex, cursor, opencode or git-hook"

// Request says what to set up.
type Request struct {
	Target string `cli:"TARGET"    help:"claude, codex, cursor, opencode or git-hook" choices:"claude codex cursor opencode git-hook"`
	Undo   bool   `cli:"--undo"    help:"take out what it added"`
	DryRun bool   `cli:"--dry-run" help:"only say what would change"`
	Wakes  *int   `cli:"--wakes N" help:"let teammates wake an idle Claude Code N times an hour; 0 for never (default: 12)"`
	// Dir is a folder in the repository, for the targets that belong to one.
	Dir string
}

// Result says what changed, or would.
type Result struct {
	Target  string   `json:"target"`
	Changes []Change `json:"changes"`
	Notes   []string `json:"notes"`
}

// Run sets a target up, or undoes that.
func Run(ctx context.Context, req Request) (Result, error) {
	req.Target = strings.ToLower(req.Target)
	p := plan{Request: req, changes: []Change{}, notes: []string{}}
	switch req.Target {
	case "claude":
		p.claude()
	case "codex":
		p.codex()
	case "cursor":
		p.editor(ctx, cursor, opencode)
	case "opencode":
		p.editor(ctx, opencode, cursor)
	case "git-hook":
		p.gitHook(ctx)
	default:
		return Result{}, fault.New(fault.Invalid, "There is no set-up for %q.", req.Target).WithHint("Name %s.", Targets)
	}
	if req.Wakes != nil && (req.Target != "claude" || *req.Wakes < 0) {
		return Result{}, fault.New(fault.Invalid, "--wakes is a count of 0 or more, and only for Claude Code.").WithHint("For example: collab setup claude --wakes 6")
	}
	if p.err == nil && !req.DryRun {
		p.err = p.apply()
	}
	return Result{Target: req.Target, Changes: p.changes, Notes: p.notes}, p.err
}
