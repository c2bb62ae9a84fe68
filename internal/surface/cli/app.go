// Package cli is the command line: it turns arguments into requests, and results into words.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"collab/gitstate"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/version"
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

// Main runs this process's command line, and returns its exit status.
func Main(clock gitstate.Clock) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second interrupt ends the process at once.
	context.AfterFunc(ctx, stop)
	return Run(ctx, Env{Args: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Clock: clock})
}

// command is one word of the command line.
type command struct {
	name string
	// args is the synopsis, from which arguments are counted: "ID", "[ID]", and "TEXT..." for all the rest.
	args    string
	summary string
	// details, if any, follow the summary in the command's help.
	details string
	options []cli.Flag
	run     func(*invocation) error
	sub     []command
	hidden  bool
}

// group is a heading of the help.
type group struct {
	title    string
	commands []command
}

func groups() []group {
	return []group{
		{"Session", sessionCommands()},
		{"Tasks and claims", slices.Concat(taskCommands(), claimCommands())},
		{"Messages", slices.Concat(messageCommands(), presenceCommands())},
		{"Ideas and decisions", slices.Concat(brainstormCommands(), flagCommands())},
		{"Code", slices.Concat(landCommands(), reserveCommands())},
		{"Views", slices.Concat(viewCommands(), logCommands())},
		{"With coding agents", slices.Concat(setupCommands(), workerCommands())},
		{"Upkeep", slices.Concat(upkeepCommands(), completionCommands())},
	}
}

// globalOptions are accepted by every command.
func globalOptions() []cli.Flag {
	return []cli.Flag{
		toggle("json", "print one JSON object"),
		toggle("fresh", "ask the remote, even if the daemon has a recent answer"),
		value("remote", "the remote that holds the state, by `NAME` or URL (default: origin)"),
		value("branch", "the `NAME` of the state branch (default: collab-state)"),
		value("same-as", "confirm that the remote is the session's home, renamed from or an alias of this `URL`"),
	}
}

func toggle(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

// value is an option with a value, whose placeholder stands in backquotes in the usage.
func value(name, usage string) cli.Flag { return &cli.StringFlag{Name: name, Usage: usage} }

func number(name, usage string) cli.Flag {
	return &cli.IntFlag{Name: name, Usage: usage, DefaultText: "none"}
}

func repeated(name, usage string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Usage: usage, KeepSpace: true}
}

// exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (exitStatus) Error() string { return "" }

// Run runs one command line, and returns its exit status.
func Run(ctx context.Context, env Env) int {
	args, asJSON, err := arrange(env.Args)
	if err == nil {
		err = newApp(env).RunContext(ctx, append([]string{"collab"}, args...))
	}
	if status, said := errors.AsType[exitStatus](err); said || err == nil {
		return int(status)
	}
	const interrupted = 130
	if errors.Is(err, context.Canceled) && ctx.Err() != nil {
		return interrupted
	}
	known := blameSandbox(fault.From(err))
	if asJSON {
		_ = writeJSON(env.Stdout, struct { // There is nowhere else to report that this failed.
			Error *fault.Error `json:"error"`
		}{known})
	} else {
		printFault(env.Stderr, known)
	}
	return known.Code.Exit()
}

func newApp(env Env) *cli.App {
	app := &cli.App{
		Name: "collab", HelpName: "collab", Version: version.String(), Flags: globalOptions(),
		Usage:     "divide work, decide and land code as a team, with only your git remote",
		UsageText: "collab COMMAND [ARGUMENTS] [OPTIONS]\n\nNew here? `collab demo` shows it all; `collab start` begins a session. Bare `collab` is `collab status`.",
		Writer:    env.Stdout, ErrWriter: env.Stderr, DisableSliceFlagSeparator: true, HideHelpCommand: true,
		ExitErrHandler: func(*cli.Context, error) {}, OnUsageError: usageError,
	}
	for i, g := range groups() {
		for _, c := range g.commands {
			built := c.build(env, "")
			built.Category = fmt.Sprintf("%d. %s", i+1, g.title) // The help sorts them.
			app.Commands = append(app.Commands, built)
		}
	}
	return app
}

func usageError(c *cli.Context, err error, _ bool) error {
	return fault.New(fault.Invalid, "%s.", strings.NewReplacer("invalid", "Invalid", "flag -", "option --", ": parse error", "").Replace(err.Error())).
		WithHint("See `%s --help`.", c.Command.HelpName)
}

func (c command) build(env Env, parent string) *cli.Command {
	path := strings.TrimSpace(parent + " " + c.name)
	built := &cli.Command{
		Name: c.name, Usage: c.summary, Description: c.details, Hidden: c.hidden, Flags: slices.Concat(c.options, globalOptions()),
		UsageText: strings.Join(strings.Fields("collab "+path+" "+c.args+" [OPTIONS]"), " "), HideHelpCommand: true, OnUsageError: usageError,
	}
	for _, sub := range c.sub {
		built.Subcommands = append(built.Subcommands, sub.build(env, path))
	}
	if c.run == nil {
		built.UsageText = "collab " + path + " COMMAND [ARGUMENTS] [OPTIONS]"
		return built
	}
	built.Action = func(parsed *cli.Context) error {
		in := &invocation{ctx: parsed.Context, env: env, options: parsed}
		defer in.close()
		for _, arg := range parsed.Args().Slice() {
			in.args = append(in.args, strings.TrimPrefix(arg, argumentMark))
		}
		if err := c.countArguments(path, in.args); err != nil {
			return err
		}
		return c.run(in)
	}
	return built
}
