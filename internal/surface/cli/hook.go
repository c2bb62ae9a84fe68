package cli

import (
	"context"
	"os"
	"strconv"
	"strings"

	"collab/internal/ops"
	"collab/internal/surface/hooks"
	"collab/plugin"
)

func hookCommands() []command {
	return []command{
		{
			name: "hook", summary: "Answer a Claude Code hook, whose JSON is on standard input",
			details: "The plugin runs this. It always exits with 0, and prints nothing where it has no objection.",
			run: func(in *invocation) error {
				hooks.Serve(in.ctx, in.env.Stdin, in.env.Stdout, in.connectFrom)
				return nil
			},
			sub: []command{
				{name: "monitor", summary: "Wake an idle Claude Code when its team has urgent news", run: runMonitor},
				{name: "status-line", summary: "Print one line for Claude Code's status line", run: func(in *invocation) error {
					hooks.StatusLine(in.ctx, in.env.Stdin, in.env.Stdout, in.connectFrom)
					return nil
				}},
			},
		},
		{name: "slash", summary: "Carry out the /collaborate that the user has just typed in Claude Code", run: runSlash},
	}
}

// connectFrom is connect for a folder that a client names. The client is closed with the invocation.
func (in *invocation) connectFrom(ctx context.Context, dir string) (*ops.Client, error) {
	caller, err := ops.Locate(ctx, dir)
	if err != nil {
		return nil, err
	}
	return in.connectAs(caller), nil
}

func runMonitor(in *invocation) error {
	client, err := strconv.Atoi(os.Getenv("CLAUDE_PID"))
	if err != nil {
		client = os.Getppid()
	}
	hooks.Monitor{Connect: in.connectFrom, Out: in.env.Stdout, Client: client, Budget: plugin.Wakes(os.Getenv(plugin.WakesVariable))}.Run(in.ctx)
	return nil
}

func runSlash(in *invocation) error {
	client, err := in.connect()
	if err != nil {
		return err
	}
	args, err := hooks.TakeSlash(client)
	if err != nil {
		return err
	}
	env := in.env
	env.Args, env.Stdin = args, strings.NewReader("")
	return exitStatus(Run(in.ctx, env))
}
