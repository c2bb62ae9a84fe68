package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
)

// StopGrace is how long a client gets to end by itself.
const StopGrace = 3 * time.Second

// Assignment is one attempt at a task, for a client that edits files and runs commands.
type Assignment struct {
	Worktree git.Repo
	// Prompt is the brief for a model, and Brief the same as JSON for a program.
	Prompt string
	Brief  []byte
	// Env is added to this process's environment. Collab is the program that serves the tools.
	Env    []string
	Collab string
	// Plugin is a folder with the Claude Code plugin, and Withheld the tools that the agent must not have.
	Plugin   string
	Withheld []string
	// Allowed are the shell commands that it may run, with any further arguments.
	Allowed []string
	// MaxCost stops the client once it has been charged more. Zero is no limit.
	MaxCost float64

	// Log takes the command line, the input, and all that the client prints.
	Log io.Writer
	// Started learns the process before that gets its brief.
	Started func(proc.Process)
	// Progress learns what the client is doing, and its Charge so far.
	Progress func(doing string, charge float64)
}

// Ending says how a client came to stop.
type Ending int

// The endings.
const (
	// Finished is a client that stopped with nothing to complain of.
	Finished Ending = iota
	// Failed is one that broke off its work.
	Failed
	// NotNow is a usage limit, a lost sign-in or an outage, which says nothing about the task.
	NotNow
	// OverCost is one that reached MaxCost.
	OverCost
	// Unusable is one that could not begin, and would do the same for every task.
	Unusable
)

// Outcome is what became of an Assignment.
type Outcome struct {
	Ending Ending
	// Reason is the client's own account of any ending but Finished.
	Reason string
	// Said is its last message.
	Said string
	// Denied are the uses of tools that its permissions refused.
	Denied []string
	Usage  Usage
	// cached is how many of the input tokens came from the cache.
	cached int64
}

// Charge is what counts against a cap: the cost, or where the client names none, its tokens at a
// large model's prices.
func (o Outcome) Charge() float64 {
	const input, cached, output = 3e-6, 0.3e-6, 15e-6
	estimate := float64(o.Usage.InputTokens-o.cached)*input + float64(o.cached)*cached + float64(o.Usage.OutputTokens)*output
	return cmp.Or(o.Usage.CostUSD, estimate)
}

// A builder knows one client's command line and output, for one attempt.
type builder interface {
	// prepare may put files in dir, which is removed afterwards.
	prepare(spec Spec, job Assignment, dir string) (invocation, error)
	// read takes a line of standard output, and returns what the client is doing if that tells.
	read(line []byte, outcome *Outcome) (doing string)
	// finish runs last, whatever happened. It returns the failure that the client reported, if any.
	finish(outcome *Outcome, printed output) error
}

func builderFor(name Name) builder {
	switch name {
	case Claude:
		return &claudeBuilder{}
	case Codex:
		return &codexBuilder{}
	case OpenCode:
		return &openCodeBuilder{}
	case Cursor:
		return &cursorBuilder{}
	default:
		return &programBuilder{}
	}
}

// ForBuilding resolves a choice for Build. The worker's settings and its small default model do
// not apply: unless a model is named, the client uses its user's.
func (c Choice) ForBuilding(dir string) (Spec, error) {
	spec, err := c.Complete(Spec{}, nil, dir)
	spec.Model = strings.TrimSpace(typed(c.Model))
	return spec, err
}

// Build runs a resolved provider on a task until it stops or ctx ends, and leaves none of its
// processes behind. The outcome's usage is valid even with an error.
func Build(ctx context.Context, spec Spec, job Assignment) (Outcome, error) {
	dir, err := os.MkdirTemp("", "collab-provider-")
	if err != nil {
		return Outcome{}, disk.Failure(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	client := builderFor(spec.Agent)
	call, err := client.prepare(spec, job, dir)
	if err != nil {
		return Outcome{}, err
	}

	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var outcome Outcome
	stdout := &lineWriter{take: func(line []byte) {
		job.Progress(client.read(line, &outcome), outcome.Charge())
		// Claude Code names its cost only at the end, and keeps to the cap by itself.
		if spec.Agent != Claude && job.MaxCost > 0 && outcome.Charge() > job.MaxCost {
			stop(errOverCost)
		}
	}}
	printed := runBuilder(limited, spec, job, call, stdout)
	stdout.flush()
	reported := client.finish(&outcome, printed)
	switch {
	case ctx.Err() != nil:
		return outcome, context.Cause(ctx)
	case reported == nil && printed.exit == nil:
		return outcome, nil
	case errors.Is(context.Cause(limited), errOverCost):
		reported = errOverCost
	case reported == nil:
		reported = printed.noAnswer()
	}
	outcome.Ending, outcome.Reason = classify(spec.Agent, reported, printed.exit, outcome.Usage), safeReason(reported.Error())
	return outcome, nil
}

func runBuilder(ctx context.Context, spec Spec, job Assignment, call invocation, stdout io.Writer) output {
	cmd := exec.CommandContext(ctx, spec.Command[0], slices.Concat(spec.Command[1:], call.args)...)
	cmd.Dir = job.Worktree.Top
	cmd.Env = slices.Concat(slices.DeleteFunc(git.WithoutRepository(cmd.Environ()), belongsToClient), job.Env, call.env)
	words := make([]string, len(cmd.Args))
	for i, word := range cmd.Args {
		words[i] = text.ShellWord(word)
	}
	_, _ = fmt.Fprintf(job.Log, "==== Command\n%s\n\n==== Brief\n%s\n\n==== Output\n", strings.Join(words, " "), call.stdin)

	var stderr lastBytes
	started := make(chan struct{})
	cmd.Stdin = &heldInput{until: started, data: call.stdin}
	cmd.Stdout, cmd.Stderr = io.MultiWriter(stdout, bestEffort{job.Log}), io.MultiWriter(&stderr, bestEffort{job.Log})
	cmd.WaitDelay = time.Second
	proc.Isolate(cmd)
	endGroup := cmd.Cancel
	var process proc.Process
	cmd.Cancel = func() error {
		<-started
		process.Stop(StopGrace)
		return endGroup()
	}
	if err := cmd.Start(); err != nil {
		return output{exit: err}
	}
	process, _ = proc.Find(cmd.Process.Pid) // One that has exited already needs no ending.
	job.Started(process)
	close(started)
	exit := cmd.Wait()
	endChildren(endGroup)
	if errors.Is(exit, exec.ErrWaitDelay) {
		exit = nil // It finished, but left a child that held its output open.
	}
	return output{stderr: stderr, exit: exit}
}
