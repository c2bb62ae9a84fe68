package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
	"collab/internal/ops"
	"collab/internal/surface/daemon"
)

// invocation is one run of a command.
type invocation struct {
	ctx     context.Context
	env     Env
	options *cli.Context
	args    []string
	client  *ops.Client
}

// connect finds the repository and returns a client, made once.
func (in *invocation) connect() (*ops.Client, error) {
	if in.client != nil {
		return in.client, nil
	}
	caller, err := ops.Locate(in.ctx, "")
	if err != nil {
		return nil, err
	}
	return in.open(caller, proc.Sandboxed(caller.PID)), nil
}

// connectAs is connect for a surface that knows better than the environment who is calling.
// The model client starts these itself, outside the sandbox that it gives to shell commands.
func (in *invocation) connectAs(caller ops.Caller) *ops.Client { return in.open(caller, false) }

func (in *invocation) open(caller ops.Caller, sandboxed bool) *ops.Client {
	caller.Remote, caller.Branch, caller.Fresh = in.options.String("remote"), in.options.String("branch"), in.options.Bool("fresh")
	caller.SameAs = in.options.String("same-as")
	client := ops.Open(ops.Options{Repo: caller.Repo, Clock: in.env.Clock, Sandboxed: sandboxed}).Client(caller)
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
	return !in.json() && isTerminal(in.env.Stdin) && isTerminal(in.env.Stderr)
}

func (in *invocation) json() bool { return in.options.Bool("json") }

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

// arg returns an argument, or nothing if it was left out.
func (in *invocation) arg(i int) string {
	if i < len(in.args) {
		return in.args[i]
	}
	return ""
}

// text returns the arguments from i on as one text.
func (in *invocation) text(i int) (string, error) {
	return in.orStdin(strings.Join(in.args[min(i, len(in.args)):], " "))
}

// textOption returns an option's text.
func (in *invocation) textOption(name string) (string, error) {
	return in.orStdin(in.options.String(name))
}

// orStdin reads standard input in place of a dash.
func (in *invocation) orStdin(given string) (string, error) {
	if given != "-" {
		return given, nil
	}
	return in.file(given, text.MaxText)
}

// file reads a user's text file, or standard input for a dash. No name is no text.
func (in *invocation) file(name string, limit int) (string, error) {
	switch name {
	case "":
		return "", nil
	case "-":
		return text.Read(in.env.Stdin, "the input", limit)
	}
	file, err := os.Open(name)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fault.New(fault.Invalid, "Cannot read %s: %w.", text.Line(name, 200), failed.Err).WithHint("Give the path of a text file, or - for standard input.")
	}
	defer file.Close()
	return text.Read(file, text.Line(name, 200), limit)
}

// list returns a repeated option's values, each of which may also hold several, with commas.
func (in *invocation) list(name string) []string {
	values := []string{}
	for _, given := range in.options.StringSlice(name) {
		for part := range strings.SplitSeq(given, ",") {
			if part = strings.TrimSpace(part); part != "" {
				values = append(values, part)
			}
		}
	}
	return values
}

// call runs an operation.
func call[Q, R any](in *invocation, op *ops.Op[Q, R], request Q) (none R, err error) {
	client, err := in.connect()
	if err != nil {
		return none, err
	}
	return ops.Do(in.ctx, client, op, request)
}

// show prints a result: as JSON if that was asked for, and otherwise in words.
func show[R any](in *invocation, result R, render func(*printer, R)) error {
	if in.json() {
		return writeJSON(in.env.Stdout, result)
	}
	p := newPrinter(in.env.Stdout)
	render(p, result)
	return p.flush()
}

// do runs an operation and prints its result.
func do[Q, R any](in *invocation, op *ops.Op[Q, R], request Q, render func(*printer, R)) error {
	result, err := call(in, op, request)
	if err != nil {
		return err
	}
	return show(in, result, render)
}
