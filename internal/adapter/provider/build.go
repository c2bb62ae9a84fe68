package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"collab/gitstate/git"
	"collab/internal/leaf/list"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
)

// Assignment is one attempt at a task, for a client that edits files and runs commands.
type Assignment struct {
	Worktree git.Repo
	// Prompt is the brief: in words for a model, and as JSON for a program.
	Prompt string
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

	// Log takes the command line, the input, and all that the client prints. It must not fail.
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
	call, err := clientFor(spec.Agent).build(spec, job)
	if err != nil {
		return Outcome{}, err
	}
	words := list.Map(slices.Concat(spec.Command, call.args), text.ShellWord)
	_, _ = fmt.Fprintf(job.Log, "==== Command\n%s\n\n==== Brief\n%s\n\n==== Output\n", strings.Join(words, " "), call.stdin)

	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r, err := run(limited, spec, call, surroundings{
		dir: job.Worktree.Top, stdout: job.Log, stderr: job.Log, grace: proc.Grace, started: job.Started,
		env: func(inherited []string) []string { return append(git.WithoutRepository(inherited), job.Env...) },
		progress: func(doing string, charge float64) {
			job.Progress(doing, charge)
			// Claude Code names its cost only at the end, and keeps to the cap by itself.
			if spec.Agent != Claude && job.MaxCost > 0 && charge > job.MaxCost {
				stop(errOverCost)
			}
		},
	})
	if err != nil {
		return Outcome{}, err
	}
	reported := r.err()
	if ctx.Err() != nil || reported == nil {
		return r.Outcome, context.Cause(ctx)
	}
	if errors.Is(context.Cause(limited), errOverCost) {
		reported = errOverCost
	}
	r.Ending, r.Reason = classify(spec.Agent, reported, r.exit, r.Usage), safeReason(reported.Error())
	return r.Outcome, nil
}
