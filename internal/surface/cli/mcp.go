package cli

import (
	"context"
	"os"

	"github.com/urfave/cli/v2"

	"collab/internal/ops"
	"collab/internal/surface/mcp"
)

func mcpCommands() []command {
	return []command{{
		name: "mcp", summary: "Serve collab's tools to a coding agent, over standard input and output",
		options: []cli.Flag{&cli.StringFlag{Name: "dir", Usage: "the clone's `FOLDER`, if the client starts servers elsewhere", EnvVars: []string{"COLLAB_DIR"}}},
		run: func(in *invocation) error {
			return mcp.Serve(in.ctx, in.env.Stdin, in.env.Stdout, func(ctx context.Context) (*ops.Client, error) {
				caller, err := ops.Locate(ctx, in.options.String("dir"))
				if err != nil {
					return nil, err
				}
				// The client is the parent. It sets no CLAUDE_PID for a server, so one that is here is some other client's.
				caller.PID, caller.Dir = os.Getppid(), caller.Repo.Dir()
				client := in.connectAs(caller)
				client.Confirm = nil
				return client, nil
			})
		},
	}}
}
