package cli

import (
	"os"

	"collab/internal/feature/views"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/surface/board"
	"collab/internal/surface/live"
	"collab/internal/surface/watch"
)

func viewCommands() []*command {
	return []*command{
		newCommand(spec.Op{
			Name: "watch", Summary: "see the team live in this terminal",
			Details: "Press ? for the keys. Without a terminal, or with --json, it prints the view once.",
		}, connected(runWatch)),
		newCommand(spec.Op{
			Name: "board", Summary: "serve a live page of the team to this machine's browser",
			Details: "Whoever opens the printed address on this machine acts as you. It is new at each start.",
		}, connected(runBoard)),
	}
}

func runWatch(in *invocation, _ ops.None) error {
	once := in.JSON || !isTerminal(in.env.Stdin) || !isTerminal(in.env.Stdout) || os.Getenv("TERM") == "dumb"
	first, err := ops.Do(in.ctx, in.client, views.Overview, views.OverviewRequest{History: !once})
	if err != nil {
		return err
	}
	if once {
		return in.show(first, func(p *words.Printer) { p.Line("%s", watch.Snapshot(first)) })
	}
	return watch.Run(in.ctx, live.New(in.client), first, in.env.Stdin, in.env.Stdout)
}

type boardRequest struct {
	Port int `cli:"--port PORT" help:"listen on this loopback PORT; by default any free one"`
}

type boardAddress struct {
	URL string `json:"url"`
}

func runBoard(in *invocation, request boardRequest) error {
	first, err := ops.Do(in.ctx, in.client, views.Overview, views.OverviewRequest{History: true})
	if err != nil {
		return err
	}
	server, err := board.Listen(in.ctx, live.New(in.client), request.Port)
	if err != nil {
		return err
	}
	err = in.show(boardAddress{server.URL()}, func(p *words.Printer) {
		p.Line("The board is at %s", server.URL())
		if first.Me == "" {
			p.Line("It is read-only until you run `collab join`. Ctrl-C stops it.")
		} else {
			p.Line("It opens on this machine only, and acts as %s. Ctrl-C stops it.", first.Me)
		}
	})
	if err != nil {
		return err
	}
	return server.Serve(in.ctx)
}
