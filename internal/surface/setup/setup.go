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
	Target string
	// Dir is a folder in the repository, for the targets that belong to one.
	Dir    string
	Undo   bool
	DryRun bool
	// Wakes is Claude Code's hourly budget for waking an idle agent. Nil keeps the present one.
	Wakes *int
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
	prepare, known := map[string]func(context.Context, *plan, Request) error{
		"claude": claude, "codex": codex, "cursor": cursor, "opencode": opencode, "git-hook": gitHook,
	}[req.Target]
	if !known {
		return Result{}, fault.New(fault.Invalid, "There is no set-up for %q.", req.Target).WithHint("Name %s.", Targets)
	}
	if req.Wakes != nil && (req.Target != "claude" || *req.Wakes < 0) {
		return Result{}, fault.New(fault.Invalid, "--wakes is a count of 0 or more, and only for Claude Code.").WithHint("For example: collab setup claude --wakes 6")
	}
	p := plan{changes: []Change{}, notes: []string{}}
	err := prepare(ctx, &p, req)
	if err == nil && !req.DryRun {
		err = p.apply()
	}
	return Result{Target: req.Target, Changes: p.changes, Notes: p.notes}, err
}
