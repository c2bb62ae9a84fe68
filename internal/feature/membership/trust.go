package membership

import (
	"context"
	"fmt"
	"os"
	"strings"

	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/local"
)

// Trust approves the team's commands on this clone. It has no tool and no action: only a person may.
var Trust = ops.Flow(spec.Op{
	Name: "trust", Summary: "read the team's verify and set-up commands, and approve them here",
	Details: "An approval is for the exact text, on this clone. A coding agent cannot give it.",
}, trust, sayTrusted)

// TrustRequest may answer the question beforehand.
type TrustRequest struct {
	Yes bool `json:"-" cli:"--yes" help:"approve without being asked"`
}

// TrustResult has the commands that apply on this clone.
type TrustResult struct {
	Commands []local.Choice `json:"commands"`
}

// isPerson is false for a model's shell and tools, and for a job that builds a task.
func isPerson(c *ops.Client) bool {
	return c.Caller.PID == 0 && !c.Caller.ModelShell && !proc.Sandboxed(0) && os.Getenv("COLLAB_TASK") == ""
}

func trust(ctx context.Context, c *ops.Client, request TrustRequest) (TrustResult, error) {
	fresh := *c
	fresh.Caller.Fresh = true
	way, err := readWorkflow(ctx, &fresh)
	if err != nil {
		return TrustResult{}, err
	}
	switch waiting := way.unapproved(); {
	case len(waiting) == 0:
	case !isPerson(c):
		err = fault.New(fault.Untrusted, "Only a person can approve these, and this is a coding agent's shell:\n%s", showCommands(waiting)).
			WithHint("Ask the user to run `collab trust` in a terminal of their own.")
	case request.Yes || c.Agreed(trustQuestion(waiting)):
		err = way.approve(c.Service.Local)
	default:
		err = fault.New(fault.Unconfirmed, "These were not approved:\n%s", showCommands(waiting)).WithHint("If they may run on this machine, as you: `collab trust --yes`.")
	}
	return TrustResult{list.Keep(way.Commands, func(choice local.Choice) bool { return choice.Command != "" })}, err
}

func trustQuestion(waiting []local.Choice) string {
	return "These would run on this machine, as you, whenever a task is started or landed:\n" + showCommands(waiting) + "\nApprove them on this clone?"
}

func showCommands(choices []local.Choice) string {
	return strings.Join(list.Map(choices, func(choice local.Choice) string {
		return fmt.Sprintf("  %s: %s", settingOf(choice), showCommand(choice))
	}), "\n")
}

func showCommand(choice local.Choice) string {
	if choice.Team && session.CheckCommand(choice.Command) != nil {
		return "(too long to be read, or approved)"
	}
	return text.Exact(choice.Command)
}

func settingOf(choice local.Choice) string {
	if choice.Team {
		return "team_" + string(choice.Kind)
	}
	return string(choice.Kind)
}

func (w *Workflow) unapproved() []local.Choice {
	return list.Keep(w.Commands, func(choice local.Choice) bool { return !choice.Approved })
}

// approve records the very texts that were shown, whatever the branch says by now.
func (w *Workflow) approve(clone local.Clone) error {
	for i, choice := range w.Commands {
		if choice.Approved {
			continue
		}
		if err := session.CheckCommand(choice.Command); err != nil && choice.Team {
			return err
		}
		if err := clone.Approve(choice); err != nil {
			return err
		}
		w.Commands[i].Approved = true
	}
	return nil
}

func sayTrusted(p *words.Printer, r TrustResult) {
	if len(r.Commands) == 0 {
		p.Line("The team proposes no command, so there is nothing to approve.")
		return
	}
	p.Line("These may run on this clone:\n%s", showCommands(r.Commands))
}
