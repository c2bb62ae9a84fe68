package cli

import (
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"collab/internal/surface/setup"
	"collab/plugin"
)

func setupCommands() []command {
	return slices.Concat([]command{{
		name: "setup", args: "TARGET", summary: "Connect " + setup.Targets,
		details: "It merges into your own settings and hooks, and can be run again.",
		options: []cli.Flag{
			toggle("undo", "take out what it added"),
			toggle("dry-run", "only say what would change"),
			&cli.IntFlag{Name: "wakes", Usage: "let teammates wake an idle Claude Code `N` times an hour; 0 for never", DefaultText: strconv.Itoa(plugin.Wakes(""))},
		},
		run: runSetup,
	}}, mcpCommands(), hookCommands())
}

func runSetup(in *invocation) error {
	request := setup.Request{Target: in.arg(0), Undo: in.options.Bool("undo"), DryRun: in.options.Bool("dry-run")}
	if in.options.IsSet("wakes") {
		request.Wakes = new(in.options.Int("wakes"))
	}
	result, err := setup.Run(in.ctx, request)
	if err != nil {
		return err
	}
	return show(in, result, func(p *printer, result setup.Result) {
		switch changed := len(result.Changes) > 0; {
		case !changed && request.Undo:
			p.line("%s is not set up; nothing changed.", result.Target)
		case !changed:
			p.line("%s is set up already; nothing changed.", result.Target)
		case request.DryRun:
			p.line("Nothing changed. Without --dry-run, these would be:")
		case request.Undo:
			p.line("Undid the set-up of %s.", result.Target)
		default:
			p.line("Set up %s. To undo it: collab setup %s --undo", result.Target, result.Target)
		}
		for _, change := range result.Changes {
			p.line("  %-7s  %s", change.Action, change.Path)
		}
		for _, note := range result.Notes {
			p.line("%s", note)
		}
	})
}
