package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"strconv"
	"strings"

	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/surface/hooks"
	"collab/internal/surface/mcp"
	"collab/internal/surface/setup"
	"collab/plugin"
)

func agentCommands() []*command {
	return []*command{
		runCommand(),
		newCommand(spec.Op{Name: "run guard"}, connected(runGuard)),
		newCommand(spec.Op{Name: "demo agent"}, runDemoAgent),
		newCommand(spec.Op{Name: "setup", Summary: "connect " + setup.Targets, Details: "It merges into your own settings and hooks, and can be run again."}, runSetup),
		newCommand(spec.Op{Name: "mcp", Summary: "serve collab's tools to a coding agent, over standard input and output"}, runMCP),
		newCommand(spec.Op{
			Name: "hook", Summary: "answer a Claude Code hook, whose JSON is on standard input",
			Details: "The plugin runs this. It always exits with 0, and prints nothing where it has no objection.",
		}, answerClient(hooks.Serve)),
		newCommand(spec.Op{Name: "hook monitor", Summary: "wake an idle Claude Code when its team has urgent news"}, runMonitor),
		newCommand(spec.Op{Name: "hook status-line", Summary: "print one line for Claude Code's status line"}, answerClient(hooks.StatusLine)),
		newCommand(spec.Op{Name: "slash", Summary: "carry out the /collaborate that the user has just typed in Claude Code"}, connected(runSlash)),
	}
}

func runSetup(in *invocation, request setup.Request) error {
	result, err := setup.Run(in.ctx, request)
	if err != nil {
		return err
	}
	return in.show(result, func(p *words.Printer) { setup.Say(p, request, result) })
}

type mcpRequest struct {
	Dir string `cli:"--dir FOLDER" help:"the clone's folder, if the client starts servers elsewhere (default: $COLLAB_DIR)"`
}

func runMCP(in *invocation, request mcpRequest) error {
	return mcp.Serve(in.ctx, in.env.Stdin, in.env.Stdout, os.Getenv("COLLAB_TASK") != "", func(ctx context.Context) (*ops.Client, error) {
		client, err := in.connectFrom(ctx, cmp.Or(request.Dir, os.Getenv("COLLAB_DIR")))
		if err != nil {
			return nil, err
		}
		// The client is the parent. It sets no CLAUDE_PID for a server, so one that is here is some other client's.
		client.Caller.PID, client.Caller.Dir = os.Getppid(), client.Caller.Repo.Dir()
		client.Confirm = nil
		return client, nil
	})
}

func answerClient(answer func(context.Context, io.Reader, io.Writer, hooks.Connect)) func(*invocation, ops.None) error {
	return func(in *invocation, _ ops.None) error {
		answer(in.ctx, in.env.Stdin, in.env.Stdout, in.connectFrom)
		return nil
	}
}

func runMonitor(in *invocation, _ ops.None) error {
	client, err := strconv.Atoi(os.Getenv("CLAUDE_PID"))
	if err != nil {
		client = os.Getppid()
	}
	hooks.Monitor{Connect: in.connectFrom, Out: in.env.Stdout, Client: client, Budget: plugin.Wakes(os.Getenv(plugin.WakesVariable))}.Run(in.ctx)
	return nil
}

func runSlash(in *invocation, _ ops.None) error {
	args, err := hooks.TakeSlash(in.client)
	if err != nil {
		return err
	}
	env := in.env
	env.Args, env.Stdin = args, strings.NewReader("")
	return exitStatus(Run(in.ctx, env))
}
