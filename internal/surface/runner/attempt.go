package runner

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"collab/claims"
	"collab/internal/adapter/provider"
	"collab/internal/domain/attempts"
	"collab/internal/domain/presence"
	"collab/internal/feature/tasks"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
)

// errCalledOff stops a client for a reason that the task's next step finds by itself.
var errCalledOff = errors.New("the attempt was called off")

// attempt starts a fresh client on the task, and notes in the ledger what came of it.
func (t *task) attempt(ctx context.Context, before standing, record attempts.Record) error {
	assignment, err := t.assign(ctx, record)
	if err != nil {
		return err
	}
	if err := t.changeRecord(func(r *attempts.Record) { r.Attempts++ }); err != nil {
		return err
	}
	t.status("Building %s, attempt %d.", t.id, record.Attempts+1)
	report, cause := presence.Job{Task: t.id, Attempt: record.Attempts + 1, Failures: record.Failures}, ""
	if record.Setback != nil {
		cause = record.Setback.Text
	}
	t.tellTeam(ctx, report, cause)
	outcome, err := t.runClient(ctx, assignment)
	t.account(context.WithoutCancel(ctx), outcome)
	if errors.Is(err, errCalledOff) {
		return nil
	}
	if err != nil {
		return err
	}
	switch outcome.Ending {
	case provider.NotNow:
		t.log.note("Paused", outcome.Reason)
		t.locked(func() { t.pause.Extend(time.Now(), outcome.Reason) })
		pause, _ := t.paused()
		t.tellTeam(ctx, presence.Job{PausedUntil: pause.Until.UTC().Truncate(time.Second)}, outcome.Reason)
		return t.changeRecord(func(r *attempts.Record) { r.Attempts-- })
	case provider.Unusable:
		return fault.New(fault.ProviderFailed, "The provider %s cannot work: %s.", t.spec, outcome.Reason).
			WithHint("No task has failed for it. Check --model and --command. All that it printed is in %s", text.ShellWord(t.log.file.Name()))
	case provider.OverCost:
		return t.changeRecord(func(r *attempts.Record) { r.Charge = max(r.Charge, t.caps.TaskCost) })
	}
	t.locked(func() { t.pause = attempts.Pause{} })
	return t.judge(ctx, before, outcome)
}

// assign writes the brief, and opens the attempt's log.
func (t *task) assign(ctx context.Context, record attempts.Record) (provider.Assignment, error) {
	brief, err := t.brief(ctx, record)
	if err != nil {
		return provider.Assignment{}, err
	}
	prompt, err := brief.prompt(t.spec.Agent)
	if err != nil {
		return provider.Assignment{}, err
	}
	file, err := t.store.newLog(t.id)
	if err != nil {
		return provider.Assignment{}, err
	}
	t.log.replace(file)
	return provider.Assignment{
		Worktree: t.worktree, Prompt: prompt, Log: &t.log,
		Env:    []string{"COLLAB_AGENT=" + t.name, "COLLAB_TASK=" + t.id, "COLLAB_DIR=" + t.place.Path, "PATH=" + t.kit.path, "GIT_EDITOR=true"},
		Collab: t.kit.collab, Plugin: t.kit.plugin, Withheld: attempts.WithheldTools(), Allowed: brief.Allowed, MaxCost: t.caps.TaskCost - record.Charge,
		Started: func(client proc.Process) {
			if err := t.store.noteClient(t.name, client); err != nil {
				client.Stop(0) // Nobody could end it later.
			}
		},
	}, nil
}

// A meter moves a running client's time and charge into the ledger, where they survive a kill.
type meter struct {
	*task
	booked   float64
	bookedAt time.Duration
}

func (m *meter) book(charge float64) {
	now := m.client.Service.Clock()
	spend := func(ledger *attempts.Ledger) { ledger.Spend(m.id, now.Wall, now.Uptime-m.bookedAt, charge-m.booked) }
	if m.store.changeLedger(spend) == nil { // Otherwise the next booking has it.
		m.booked, m.bookedAt = charge, now.Uptime
	}
}

// runClient stops the client once its task is lost, or its time or the day's budget is spent.
func (t *task) runClient(ctx context.Context, assignment provider.Assignment) (provider.Outcome, error) {
	m := &meter{task: t, bookedAt: t.client.Service.Clock().Uptime}
	var charged atomic.Pointer[float64]
	charged.Store(new(0.0))
	assignment.Progress = func(doing string, charge float64) {
		charged.Store(&charge)
		t.detail(doing)
	}
	running, stop := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for running.Err() == nil {
			m.book(*charged.Load())
			now, err := t.current(running)
			left := t.caps.TaskTime - t.record().Time
			if now.lost || fault.Is(err, fault.Ended, fault.NotFound) || left <= 0 || t.overBudget() != "" {
				stop(errCalledOff)
			}
			t.await(running, min(left, lookInterval))
		}
	})
	outcome, err := provider.Build(running, t.spec, assignment)
	stop(nil)
	watcher.Wait()
	m.book(outcome.Charge())
	return outcome, err
}

// account reports an attempt's cost, and what it was denied.
func (t *task) account(ctx context.Context, outcome provider.Outcome) {
	denied := list.Distinct(list.Map(outcome.Denied, func(use string) string { return text.Line(text.Redact(use), 120) }))
	if len(denied) > 0 {
		t.event("Denied on %s: %s", t.id, text.List(denied, 5))
	}
	t.locked(func() {
		t.result.Cost += outcome.Usage.CostUSD
		t.result.Denied = append(t.result.Denied, denied...)
	})
	if outcome.Usage.CostUSD > 0 {
		_, _ = ops.Do(ctx, t.agent, tasks.AddCost, tasks.CostRequest{ID: t.id, Dollars: outcome.Usage.CostUSD}) // Only the report misses it.
	}
}

// judge looks at what a client has left, and marks it as built or sends it back.
func (t *task) judge(ctx context.Context, before standing, outcome provider.Outcome) error {
	now, err := t.current(ctx)
	if err != nil || !now.held || len(now.blockers) > 0 {
		return err
	}
	head, err := t.head(ctx)
	if err != nil {
		return err
	}
	left, err := t.worktree.Uncommitted(ctx)
	if err != nil {
		return err
	}
	added := list.Without(left.Untracked, t.litter...)
	work := attempts.Work{
		Coding: now.task.Type == claims.Coding, Committed: t.hasCommits(head), Merging: left.Unmerged,
		Modified: left.Modified, Untracked: added, Said: outcome.Said, Denied: outcome.Denied,
	}
	if outcome.Ending == provider.Failed {
		work.Failure = outcome.Reason
	}
	if setback := t.record().Inspect(work); setback != nil {
		return t.sendBack(*setback)
	}
	return t.changeRecord(func(r *attempts.Record) {
		r.Built, r.Result = built(head, before.terms), strings.TrimSpace(outcome.Said)
	})
}

func (t *task) hasCommits(head string) bool { return t.place.Commits > 0 || head != t.start }
