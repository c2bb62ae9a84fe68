package cli

import (
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"collab/internal/domain/overview"
	"collab/internal/ops"
	"collab/internal/surface/board"
	"collab/internal/surface/watch"
)

func viewCommands() []command {
	return []command{
		{
			name: "watch", summary: "see the team live in this terminal", run: runWatch,
			details: "Press ? for the keys. Without a terminal, or with --json, it prints the view once.",
		},
		{
			name: "board", summary: "serve a live page of the team to this machine's browser", run: runBoard,
			details: "Whoever opens the printed address on this machine acts as you. It is new at each start.",
			options: []cli.Flag{&cli.IntFlag{Name: "port", Usage: "listen on this loopback `PORT`", DefaultText: "any free one"}},
		},
	}
}

func runWatch(in *invocation) error {
	first, err := call(in, ops.Overview, ops.OverviewRequest{})
	if err != nil {
		return err
	}
	if in.json() || !isTerminal(in.env.Stdin) || !isTerminal(in.env.Stdout) || os.Getenv("TERM") == "dumb" {
		return show(in, first, func(p *printer, o *overview.Overview) { p.line("%s", strings.TrimSuffix(watch.Snapshot(o), "\n")) })
	}
	return watch.Run(in.ctx, ops.Live(in.client), first, in.env.Stdin, in.env.Stdout)
}

type boardAddress struct {
	URL string `json:"url"`
}

func runBoard(in *invocation) error {
	first, err := call(in, ops.Overview, ops.OverviewRequest{})
	if err != nil {
		return err
	}
	server, err := board.Listen(in.ctx, ops.Live(in.client), in.options.Int("port"))
	if err != nil {
		return err
	}
	err = show(in, boardAddress{server.URL()}, func(p *printer, address boardAddress) {
		p.line("The board is at %s", address.URL)
		if first.Me == "" {
			p.line("It is read-only until you run `collab join`. Ctrl-C stops it.")
		} else {
			p.line("It opens on this machine only, and acts as %s. Ctrl-C stops it.", first.Me)
		}
	})
	if err != nil {
		return err
	}
	return server.Serve(in.ctx)
}
