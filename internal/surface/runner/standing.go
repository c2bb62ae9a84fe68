package runner

import (
	"context"
	"fmt"

	"collab/claims"
	"collab/flags"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/state/local"
)

// standing is how a job's task stands on the branch.
type standing struct {
	task  *claims.Task
	state claims.State
	agent string
	// held says that the job has it, and lost that it was taken away or handed on.
	held, lost bool
	blockers   []string
	// terms changes with what the task asks for: its text, and the overrides that bear on it.
	terms string
	// overrides are those that must be acknowledged before it can be finished.
	overrides []string
}

// current is the task's standing as this clone last saw it.
func (t *task) current(ctx context.Context) (standing, error) {
	return look(ctx, t.agent.Cached(), t.standing)
}

func (t *task) standing(r *ops.Reading) (standing, error) {
	board := r.Board()
	task, _, refusal := board.Fence(r.Me.Actor, t.id, 0)
	if task == nil {
		return standing{}, refusal
	}
	terms := fmt.Appendf(nil, "%q %q %s", task.Title, task.Body, task.Type)
	for _, decision := range r.DecisionsFor(task) {
		if len(decision.History) > 0 {
			terms = fmt.Appendf(terms, " %s %q", decision.ID, decision.Decision)
		}
	}
	return standing{
		task: task, state: board.State(task), agent: r.Me.Agent, held: refusal == nil, lost: fault.Is(refusal, fault.LeaseLost), blockers: board.Blockers(task),
		terms: text.Digest(string(terms), 8), overrides: list.Map(r.Flags().Unheeded(task.ID), func(flag *flags.Flag) string { return flag.ID }),
	}, r.Session.CheckOpen()
}

// commands are the shell commands in force on this clone.
type commands struct{ verify, setup string }

func commandsInForce(r *ops.Reading) (found commands, err error) {
	clone := r.Call.Service.Local
	if found.verify, err = clone.Command(local.Verify, r.Session.TeamVerify); err != nil {
		return found, err
	}
	found.setup, err = clone.Command(local.Setup, r.Session.TeamSetup)
	return found, err
}
