package cli

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/surface/daemon"
	"collab/internal/table"
)

// invocation is one run of a command.
type invocation struct {
	ctx context.Context
	env Env
	globals
	// given are the options' values, by name.
	given  map[string][]string
	args   []string
	client *ops.Client
}

// connected is a command that needs in.client, and so fails outside a repository.
func connected[Q any](run func(*invocation, Q) error) func(*invocation, Q) error {
	return func(in *invocation, request Q) error {
		if err := in.connect(); err != nil {
			return err
		}
		return run(in, request)
	}
}

// connect finds the repository, and sets in.client.
func (in *invocation) connect() error {
	caller, err := ops.Locate(in.ctx, "")
	if err == nil {
		in.open(caller, proc.Sandboxed(caller.PID))
	}
	return err
}

// connectFrom is connect for a folder that a model's client names. The client starts such commands
// itself, outside the sandbox that it gives to shell commands.
func (in *invocation) connectFrom(ctx context.Context, dir string) (*ops.Client, error) {
	caller, err := ops.Locate(ctx, dir)
	if err != nil {
		return nil, err
	}
	client := in.open(caller, false)
	if client.Service.Joined() {
		client.Service.Local.PinCommands() // Before its model can write any.
	}
	return client, nil
}

func (in *invocation) open(caller ops.Caller, sandboxed bool) *ops.Client {
	caller.Remote, caller.Branch, caller.Fresh, caller.SameAs = in.Remote, in.Branch, in.Fresh, in.SameAs
	client := ops.Open(ops.Options{Repo: caller.Repo, Features: table.Features(), Clock: in.env.Clock, Sandboxed: sandboxed}).Client(caller)
	client.Progress = in.env.Stderr
	client.Alert = func(alert string) { _, _ = io.WriteString(in.env.Stderr, "! "+text.Terminal(alert)+"\n") }
	if off := os.Getenv("COLLAB_NO_DAEMON"); off == "" || off == "0" {
		client.Daemon = daemon.For(caller.Repo, sandboxed)
	}
	if in.interactive() {
		client.Confirm = in.confirm
	}
	in.client = client
	return client
}

func (in *invocation) close() {
	if in.client != nil {
		in.client.Service.Close()
	}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// interactive reports whether there is a person to ask.
func (in *invocation) interactive() bool {
	return !in.JSON && isTerminal(in.env.Stdin) && isTerminal(in.env.Stderr)
}

func (in *invocation) confirm(question string) bool {
	_, _ = io.WriteString(in.env.Stderr, text.Terminal(question)+" [y/N] ")
	answered := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(in.env.Stdin).ReadString('\n') // No answer is a no.
		answered <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answered:
		return answer == "y" || answer == "yes"
	case <-in.ctx.Done():
		return false
	}
}
