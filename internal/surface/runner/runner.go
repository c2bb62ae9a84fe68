// Package runner is `collab run`: a loop that takes tasks, has a headless client build each one in
// its worktree, and lands the result. A model does only what needs one. What to take next is
// team.Duty's to say, and what a setback costs is up to the attempts package.
package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"collab/gitstate/git"
	"collab/internal/adapter/provider"
	"collab/internal/domain/attempts"
	"collab/internal/feature/tasks"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
)

// A runner is what the jobs of one run share.
type runner struct {
	request Request
	client  *ops.Client
	spec    provider.Spec
	caps    attempts.Caps
	store   store
	kit     kit
	display display
	jobs    []*job
	tidying sync.WaitGroup
	// halt lets each job finish its task, and take no other.
	halt context.CancelCauseFunc

	mu     sync.Mutex
	result Result
	pause  attempts.Pause
}

// Run works until nothing more can be done, or ctx ends. It tells its progress to out, with a live
// line for each job if size gives a terminal's columns and rows. The result is valid with an error too.
func Run(ctx context.Context, c *ops.Client, request Request, out io.Writer, size func() (int, int)) (Result, error) {
	r := &runner{request: request, client: c, store: storeOf(c), display: display{out: out, size: size}}
	count, err := r.check(ctx)
	if err != nil {
		return Result{}, err
	}
	if r.kit, err = r.store.unpackKit(); err != nil {
		return Result{}, err
	}
	dismissGuard, err := startGuard(ctx, c.Caller, r.kit.collab)
	if err != nil {
		return Result{}, err
	}
	defer dismissGuard()
	names, err := r.store.enlist(count)
	if err != nil {
		return Result{}, err
	}
	defer r.store.discharge(names...)
	disk.Sweep(r.store.logs(), logsKept)

	r.announce(count)
	for _, name := range names {
		r.jobs = append(r.jobs, &job{runner: r, jobLine: r.display.add(name), agent: asAgent(c, name), woken: make(chan struct{}, 1)})
	}
	taking, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	r.halt = halt
	background, stop := context.WithCancel(ctx)
	var upkeep, jobs sync.WaitGroup
	upkeep.Go(func() { r.display.refresh(background) })
	upkeep.Go(func() { r.follow(background) })
	upkeep.Go(func() { r.standInForDaemon(background) })
	upkeep.Go(func() { r.store.sweep(background, c) })
	for _, j := range r.jobs {
		jobs.Go(func() { j.run(ctx, taking) })
	}
	jobs.Wait()
	r.tidying.Wait()
	stop()
	upkeep.Wait()
	halted := context.Cause(taking)
	return r.summary(ctx, halted), cmp.Or(ctx.Err(), halted)
}

// check refuses at the start whatever would stop every task later.
func (r *runner) check(ctx context.Context) (jobs int, err error) {
	if jobs, err = r.request.jobs(); err != nil {
		return 0, err
	}
	if r.caps, err = r.request.caps(); err != nil {
		return 0, err
	}
	if r.spec, err = r.request.ForBuilding(r.client.Caller.Dir); err != nil {
		return 0, err
	}
	if _, err := ops.Do(ctx, r.client, tasks.Duty, tasks.DutyRequest{Match: r.request.Match}); err != nil {
		return 0, err
	}
	if _, err := look(ctx, r.client.Cached(), commandsInForce); err != nil {
		return 0, err
	}
	const question = "auto_push is off. May this run push every task's commits without asking?"
	if git.IsFalse(r.client.Service.Local.Settings()["auto_push"]) && !r.request.Yes && !r.client.Agreed(question) {
		return 0, fault.New(fault.Unconfirmed, "auto_push is off, and a run pushes code with nobody there to ask.").WithHint("It needs the user's consent. With that, add --yes.")
	}
	return jobs, nil
}

func (r *runner) announce(jobs int) {
	leeway := "Its agents may edit their worktrees, commit, use collab's tools and run the approved commands."
	if r.spec.Agent == provider.Command {
		leeway = "Your program runs with all your rights."
	}
	r.display.say("Teammates' tasks become prompts on this machine, for %s of %s. %s", text.Count(jobs, "job"), r.spec, leeway)
	r.display.say("Caps: %s and $%.2f a task, $%.2f a day. Ctrl-C checkpoints and releases. Each attempt's brief and output go to %s",
		text.Span(r.caps.TaskTime), r.caps.TaskCost, r.caps.DayCost, r.store.logs())
}

func (r *runner) summary(ctx context.Context, halted error) Result {
	result := r.result
	for _, ids := range []*[]string{&result.Landed, &result.Done, &result.Review, &result.Failed, &result.Released, &result.Denied} {
		*ids = list.Distinct(*ids)
	}
	result.Logs = r.store.logs()
	switch {
	case ctx.Err() != nil:
		result.Stopped = "Interrupted."
	case halted != nil:
		result.Stopped = "Stopped early."
	}
	return result
}

// locked runs change while no other job reads or writes what they share.
func (r *runner) locked(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

func (r *runner) paused() (pause attempts.Pause, active bool) {
	r.locked(func() { pause = r.pause })
	return pause, time.Now().Before(pause.Until)
}

// overBudget is empty while the day's budget lasts.
func (r *runner) overBudget() string {
	if r.store.ledger().DayCharge(r.client.Service.Clock().Wall) < r.caps.DayCost {
		return ""
	}
	return fmt.Sprintf("The budget of $%.2f for 24 hours is spent (--budget).", r.caps.DayCost)
}

// asAgent returns a client that acts as a job's agent, whose leases are renewed while this process lives.
func asAgent(c *ops.Client, name string) *ops.Client {
	agent := *c
	agent.Caller.Agent, agent.Caller.PID, agent.Caller.Fresh = name, os.Getpid(), false
	agent.Confirm, agent.Alert, agent.Progress = nil, nil, io.Discard
	agent.Unwatched = true
	return &agent
}

// look reads the state in this process.
func look[R any](ctx context.Context, c *ops.Client, read func(*ops.Reading) (R, error)) (none R, err error) {
	call, err := c.Member(ctx)
	if err != nil {
		return none, err
	}
	return ops.Look(ctx, call, read)
}
