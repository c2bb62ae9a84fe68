package cli

import (
	"collab/internal/feature/ideas"
	"collab/internal/feature/landing"
	"collab/internal/feature/membership"
	"collab/internal/feature/messages"
	"collab/internal/feature/paths"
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

// extension returns the command of an operation that needs more of the terminal than printing, or nil.
func extension(op ops.Operation) *command {
	switch op {
	case membership.Config:
		return configCommand()
	case landing.Clean:
		return newCommand(op.Spec(), runClean)
	case messages.Wait:
		return newCommand(op.Spec(), runWait)
	case paths.Check:
		return checkCommand()
	case ideas.Add:
		return addIdeasCommand()
	case ideas.Schema:
		return planSchemaCommand()
	default:
		return nil
	}
}
