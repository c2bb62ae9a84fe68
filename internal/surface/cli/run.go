package cli

import (
	"os"
	"strconv"

	"golang.org/x/term"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/spec"
	"collab/internal/surface/runner"
)

func runCommand() *command {
	return newCommand(spec.Op{
		Name: "run", Summary: "have agents take, build and land tasks until none is left",
		Details: "Teammates' tasks become prompts on this machine. It exits with 0 if none of its tasks failed.",
	}, connected(runRunner))
}

func runRunner(in *invocation, request runner.Request) error {
	result, err := runner.Run(in.ctx, in.client, request, in.env.Stderr, terminalSize(in.env.Stderr))
	switch {
	case result.Stopped == "":
		return err
	case err != nil && in.ctx.Err() == nil && in.JSON:
		// One object has both what was done, and why no more was.
		_ = text.WriteJSON(in.env.Stdout, struct {
			runner.Result
			Error *fault.Error `json:"error"`
		}{result, fault.From(err)})
		return exitStatus(fault.From(err).Code.Exit())
	}
	if err := in.show(result, func(p *words.Printer) { runner.Say(p, result) }); err != nil {
		return err
	}
	if err == nil && len(result.Failed) > 0 {
		return exitStatus(1)
	}
	return err
}

// terminalSize is nil for anything but a terminal that can move its cursor.
func terminalSize(stream any) func() (columns, rows int) {
	if !isTerminal(stream) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return func() (int, int) {
		columns, rows, err := term.GetSize(int(stream.(*os.File).Fd()))
		if err != nil || columns == 0 {
			return 80, 24
		}
		return columns, rows
	}
}

type guardRequest struct {
	Runner string `cli:"PID"`
}

func runGuard(in *invocation, request guardRequest) error {
	pid, _ := strconv.Atoi(request.Runner) // Anything else names no living process.
	runner.Guard(in.ctx, in.client, in.env.Stdin, pid)
	return nil
}
