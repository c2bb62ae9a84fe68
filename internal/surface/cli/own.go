package cli

import (
	"collab/internal/feature/ideas"
	"collab/internal/feature/landing"
	"collab/internal/feature/membership"
	"collab/internal/feature/messages"
	"collab/internal/feature/paths"
	"collab/internal/leaf/proc"
	"collab/internal/runtime/ops"
)

// ownCommands serve, or look after this machine, and so are no operations. Each list follows the
// feature that has its key as a title.
func ownCommands() map[string][]*command {
	return map[string][]*command{
		"Session":            {demoCommand()},
		"Views":              viewCommands(),
		"With coding agents": agentCommands(),
		"Upkeep":             append(daemonCommands(), completionCommands()...),
	}
}

// commandOf is an operation's command. A few need more of the terminal than printing.
func commandOf(op ops.Operation) *command {
	do := func(in *invocation, request any) error {
		proc.CollectLessOften()
		return in.do(op, request)
	}
	switch op {
	case membership.Config:
		return &command{Op: op.Spec(), run: connected(do), tidy: dropConfigVerb}
	case ideas.Schema: // It also works outside a repository.
		return &command{Op: op.Spec(), run: do}
	case ideas.Add:
		return newCommand(op.Spec(), connected(runAddIdeas))
	case landing.Clean:
		return newCommand(op.Spec(), connected(runClean))
	case messages.Wait:
		return newCommand(op.Spec(), connected(runWait))
	case paths.Check:
		return newCommand(op.Spec(), runCheck)
	default:
		return &command{Op: op.Spec(), run: connected(do)}
	}
}
