// Package cli is the command line. It makes a command of each operation's description, fills the
// request from the arguments, and prints the result as JSON or in the operation's own words.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"reflect"
	"slices"
	"sync"
	"syscall"

	"github.com/urfave/cli/v2"

	"collab/gitstate"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/version"
	"collab/internal/runtime/spec"
)

// Env is the process around a command.
type Env struct {
	// Args are the arguments after the program's name.
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Clock, if set, replaces the real one.
	Clock gitstate.Clock
}

// globals are the options that every command takes.
type globals struct {
	JSON   bool   `cli:"--json"        help:"print one JSON object"`
	Fresh  bool   `cli:"--fresh"       help:"ask the remote, even if the daemon has a recent answer"`
	Remote string `cli:"--remote NAME" help:"the remote that holds the state, by name or URL (default: origin)"`
	Branch string `cli:"--branch NAME" help:"the state branch (default: collab-state)"`
	SameAs string `cli:"--same-as URL" help:"confirm that the remote is the session's home, renamed from or an alias of this address"`
}

var globalOptions = sync.OnceValue(spec.Op{Request: reflect.TypeFor[globals]()}.Options)

// Main runs this process's command line, and returns its exit status.
func Main(clock gitstate.Clock) int {
	interrupt, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second interrupt ends the process at once.
	context.AfterFunc(interrupt, stop)
	ctx := interrupt
	// A closed terminal may say so twice, and must not cut the tidying up short. Under nohup it means nothing.
	if !signal.Ignored(syscall.SIGHUP) {
		var stopHangups context.CancelFunc
		ctx, stopHangups = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stopHangups()
	}
	return Run(ctx, Env{Args: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Clock: clock})
}

// exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (exitStatus) Error() string { return "" }

// Run runs one command line, and returns its exit status.
func Run(ctx context.Context, env Env) int {
	root := commands()
	line, err := arrange(root, env.Args)
	if err == nil {
		in := &invocation{ctx: ctx, env: env, args: line.arguments, given: map[string][]string{}}
		defer in.close()
		err = in.newApp(root, line.path).RunContext(ctx, slices.Concat([]string{"collab"}, line.path, line.options))
	}
	if status, said := errors.AsType[exitStatus](err); said || err == nil {
		return int(status)
	}
	const interrupted = 130
	if errors.Is(err, context.Canceled) && ctx.Err() != nil {
		return interrupted
	}
	known := blameSandbox(fault.From(err))
	printFault(env, known, line.json)
	return known.Code.Exit()
}

func (in *invocation) newApp(root *command, path []string) *cli.App {
	top := in.build(root, path)
	return &cli.App{
		Name: "collab", HelpName: "collab", Version: version.String(), Flags: top.Flags, Commands: top.Subcommands,
		Usage:     "divide work, decide and land code as a team, with only your git remote",
		UsageText: "collab COMMAND [ARGUMENTS] [OPTIONS]\n\nNew here? `collab demo` shows it all; `collab start` begins a session. Bare `collab` is `collab status`.",
		Writer:    in.env.Stdout, ErrWriter: in.env.Stderr, HideHelpCommand: true, ExitErrHandler: func(*cli.Context, error) {},
	}
}

// build makes the commands that the path leads through in full. The others only need their
// line in the help, so no command pays for reading another's fields.
func (in *invocation) build(c *command, path []string) *cli.Command {
	built := c.helpLine()
	built.UsageText, built.Description, built.HideHelpCommand = "collab "+c.Usage()+" [OPTIONS]", c.Details, true
	for _, field := range c.allOptions() {
		built.Flags = append(built.Flags, option{field, in})
	}
	for _, sub := range c.sub {
		if len(path) > 0 && sub.word() == path[0] {
			built.Subcommands = append(built.Subcommands, in.build(sub, path[1:]))
		} else {
			built.Subcommands = append(built.Subcommands, sub.helpLine())
		}
	}
	if c.run == nil {
		built.UsageText = "collab " + c.Name + " COMMAND [ARGUMENTS] [OPTIONS]"
		return built
	}
	built.Action = func(*cli.Context) error { return in.start(c) }
	return built
}

func (c *command) helpLine() *cli.Command {
	return &cli.Command{Name: c.word(), Usage: c.Summary, Category: c.group, Hidden: c.Summary == ""}
}

// option is a field as urfave/cli sees it. It only collects what was typed.
type option struct {
	spec.Field
	in *invocation
}

func (o option) Names() []string { return []string{o.Option} }
func (o option) IsSet() bool     { return o.in.given[o.Option] != nil }
func (o option) IsVisible() bool { return true }
func (o option) String() string  { return fmt.Sprintf("%s\t%s", o.Synopsis, optionHelp(o.Field)) }

func (o option) Apply(set *flag.FlagSet) error {
	collect := func(value string) error {
		if o.Kind() != reflect.Slice {
			o.in.given[o.Option] = nil
		}
		o.in.given[o.Option] = append(o.in.given[o.Option], value)
		return nil
	}
	if o.Value == "" {
		set.BoolFunc(o.Option, o.Help, collect)
	} else {
		set.Func(o.Option, o.Help, collect)
	}
	return nil
}

func optionHelp(field spec.Field) string {
	if field.Kind() == reflect.Slice {
		return field.Help + "; may be repeated"
	}
	return field.Help
}
