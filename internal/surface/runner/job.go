package runner

import (
	"context"
	"time"

	"collab/claims"
	"collab/gitstate/tree"
	"collab/internal/domain/attempts"
	"collab/internal/domain/presence"
	"collab/internal/feature/landing"
	"collab/internal/feature/messages"
	"collab/internal/feature/tasks"
	"collab/internal/leaf/backoff"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/state/team"
)

// A job is one agent, which works on one task at a time.
type job struct {
	*runner
	*jobLine
	agent *ops.Client
	woken chan struct{}
	// stumbles counts the operations that have failed in a row.
	stumbles int
	// report is what it last told the team.
	report presence.Job
}

// tellTeam puts the job's state on the board. Work goes on whether or not that succeeds.
func (j *job) tellTeam(ctx context.Context, report presence.Job, cause string) {
	report.Cause = tree.Text(text.Line(shareable(cause), 500))
	j.report = report
	_, _ = ops.Do(ctx, j.agent, messages.ReportJob, messages.JobRequest{Job: report})
}

// signOff shows a job's agent as offline now, and not only once its lease has run out.
func signOff(ctx context.Context, agent *ops.Client, last presence.Job) {
	last.Ended = true
	_, _ = ops.Do(context.WithoutCancel(ctx), agent, messages.ReportJob, messages.JobRequest{Job: last})
}

// run takes tasks until none is left, or taking ends.
func (j *job) run(ctx, taking context.Context) {
	defer j.remove()
	defer func() { signOff(ctx, j.agent, j.report) }()
	defer j.releaseAll(ctx)
	j.tellTeam(ctx, presence.Job{}, "") // An earlier run may have signed this agent off.
	for taking.Err() == nil {
		over, err := j.step(ctx)
		if over {
			return
		}
		if err := j.endure(ctx, err); err != nil && ctx.Err() == nil {
			j.halt(err)
			j.wake()
			j.tellTeam(ctx, presence.Job{Stopped: true}, fault.From(err).Message)
		}
	}
}

// step works on one task, or parks for a moment. It reports whether nothing more can be done.
func (j *job) step(ctx context.Context) (over bool, err error) {
	duty, err := j.duty(ctx)
	if err != nil {
		return false, err
	}
	pause, paused := j.paused()
	spent := j.overBudget()
	switch {
	case duty.Stale:
		j.status("Waiting for the remote: %s.", duty.StaleReason.Label())
	case duty.Step == team.Stop && (!j.request.Stay || j.sessionEnded(ctx)):
		j.locked(func() { j.result.Stopped = duty.Reason })
		return true, nil
	case spent != "" && !j.request.Stay:
		j.locked(func() { j.result.Stopped = spent })
		return true, nil
	case spent != "":
		j.status("%s", spent)
	case duty.Task == "":
		j.status("%s", duty.Reason)
	case paused && duty.Step == team.Take:
		j.sayPaused(pause)
	default:
		// The choice is made again in the transaction, so that jobs which race get different tasks.
		return false, j.work(ctx, landing.WorkRequest{Match: j.request.Match})
	}
	j.await(ctx, lookInterval)
	return false, nil
}

// duty takes only the remote's word for it that nothing is left.
func (j *job) duty(ctx context.Context) (tasks.DutyResult, error) {
	request := tasks.DutyRequest{Match: j.request.Match}
	duty, err := ops.Do(ctx, j.agent.Cached(), tasks.Duty, request)
	if err != nil || duty.Step != team.Stop || j.request.Stay {
		return duty, err
	}
	return ops.Do(ctx, j.agent.Fresh(), tasks.Duty, request)
}

func (j *job) sessionEnded(ctx context.Context) bool {
	ended, _ := look(ctx, j.agent.Cached(), func(r *ops.Reading) (bool, error) { return r.Session.Ended(), nil })
	return ended
}

func (j *job) sayPaused(pause attempts.Pause) {
	j.status("Paused until %s: %s", pause.Until.Format(time.TimeOnly), pause.Reason)
}

// endure waits after a failure that may pass, and returns one that will not.
func (j *job) endure(ctx context.Context, err error) error {
	// Jobs share a repository, so git may find a lock taken, or be killed.
	const mostUnexplained = 5
	if err == nil || ctx.Err() != nil {
		j.stumbles = 0
		return ctx.Err()
	}
	j.stumbles++
	failure := fault.From(err)
	switch attempts.Respond(err) {
	case attempts.Retry, attempts.WaitOut:
		j.status("Waiting: %s", text.Redact(failure.Message))
	case attempts.LookAgain:
		if j.stumbles == 1 {
			return nil
		}
	default:
		if j.stumbles >= mostUnexplained || !fault.Is(err, fault.Internal, fault.LocalDisk) {
			return err
		}
		j.status("Trying again: %s", text.Redact(failure.Message))
	}
	proc.Sleep(ctx, backoff.Spread(backoff.Doubling{First: 250 * time.Millisecond, Longest: 30 * time.Second}.After(j.stumbles), 0.2))
	return ctx.Err()
}

// mend takes a task that mends what the job is waiting out, if there is one, and reports whether there was.
func (j *job) mend(ctx context.Context, match claims.Match, waiting string) (bool, error) {
	match.Labels = append([]string{claims.FixLabel}, match.Labels...)
	duty, err := ops.Do(ctx, j.agent.Cached(), tasks.Duty, tasks.DutyRequest{Match: match, Skip: []string{waiting}})
	if _, paused := j.paused(); err != nil || duty.Task == "" || paused || j.overBudget() != "" {
		return false, err
	}
	return true, j.work(ctx, landing.WorkRequest{ID: duty.Task})
}
