package assistant

import (
	"cmp"
	"context"
	"errors"
	"time"

	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/domain/mail"
	"collab/internal/domain/turn"
	"collab/internal/leaf/proc"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/worker"
)

// nextStep says when another step is worth taking.
type nextStep struct {
	on bool
	// again is set if there may be more to do at once, and wait if a turn is held back for that long.
	again bool
	wait  time.Duration
	// pausing says that wait is only the pause between turns, and not for a failure or the budget.
	pausing bool
	// tip is the state that was looked at.
	tip string
}

// takeStep deals with the front of the worker's queue, in at most one turn. With fresh, it first
// asks the remote for new messages.
//
// A turn's cursor, summary and words are saved in one write of the local state. The words then go
// to the outbox, and are cleared only after that; should they go twice, the branch takes them once.
func takeStep(ctx context.Context, s *ops.Service, fresh bool) (nextStep, error) {
	if state, err := load(s); err != nil || !state.On && state.Unsent == nil {
		return nextStep{}, err
	}
	unlock, err := worker.Open(s.Local).Lock(ctx)
	if err != nil {
		return nextStep{}, err
	}
	defer unlock()
	c := s.Background()
	c.Caller.Cached, c.Caller.Fresh = !fresh, fresh
	if err := finishTurn(ctx, c); err != nil {
		return nextStep{}, err
	}
	next, err := step(ctx, c)
	return next, cmp.Or(err, finishTurn(ctx, c))
}

// finishTurn ends the provider that a killed process left running, and sends what is unsent.
func finishTurn(ctx context.Context, c *ops.Client) error {
	state, err := load(c.Service)
	if err != nil || state.Unsent == nil && state.Running == (proc.Process{}) {
		return err
	}
	_ = state.Running.End() // Most often it is long gone.
	if state.Unsent != nil && state.Session == membership(c.Service) {
		if _, err = ops.Do(ctx, c, post, *state.Unsent); err != nil && !ops.RefusedForGood(err) {
			return err
		}
	}
	_, unsaved := update(c.Service, func(state *worker.State) { state.Unsent, state.Running = nil, proc.Process{} })
	return cmp.Or(err, unsaved)
}

func step(ctx context.Context, c *ops.Client) (next nextStep, err error) {
	now := c.Service.Clock().Wall
	state, err := update(c.Service, func(state *worker.State) { state.Age(now) })
	next.on = state.On && state.Session == membership(c.Service)
	if err != nil || !next.on {
		return next, err
	}
	call, err := c.Member(ctx)
	if err != nil {
		return next, err
	}
	var plan turn.Plan
	var input turn.Input
	var batch mail.Batch
	err = call.Read(ctx, func(r *ops.Reading) error {
		queue := mail.Queue(r.View, r.Me.Handle, state.Cursor, state.Backlog)
		plan = turn.Next(state.Front(queue), r.Me.Handle, state.HasPersona())
		batch = mail.Batch{Cursor: inbox.Last(r.View), Mode: plan.Mode, Escalations: plan.Escalations}
		next = nextStep{on: true, again: plan.Taken < len(queue), tip: r.Snapshot.Tip().String()}
		if next.again {
			batch.Cursor = queue[plan.Taken].Number - 1
		}
		if len(plan.Events) > 0 {
			next.wait = max(0, state.NextTry().Sub(now))
		}
		if len(plan.Events) > 0 && next.wait == 0 {
			input = briefing(r.Reader, plan.Events)
		}
		return r.Session.CheckOpen()
	})
	switch {
	case err != nil:
	case next.wait > 0:
		next.again, next.pausing = false, state.Doing(1) == worker.Pausing
		if state.BudgetReportDue(now) {
			err = reportBudget(ctx, c, now)
		}
	case len(plan.Events) == 0:
		_, err = update(c.Service, func(state *worker.State) { state.Commit(batch) })
	default:
		input.Mode, input.PreviousError, next.again = plan.Mode, state.Trouble.RejectionFor(plan.Mode), true
		err = takeTurn(ctx, c, state.Session, input, batch)
	}
	return next, err
}

// reportBudget tells the owner that messages wait for the budget.
func reportBudget(ctx context.Context, c *ops.Client, now time.Time) error {
	if _, err := ops.Do(ctx, c, alarm, alarmRequest{BudgetSpent: true}); err != nil {
		return err
	}
	_, err := update(c.Service, func(state *worker.State) { state.BudgetReported = now })
	return err
}

func takeTurn(ctx context.Context, c *ops.Client, session string, input turn.Input, batch mail.Batch) error {
	out, used, failure := attempt(ctx, c.Service, input, func(process proc.Process) {
		// Without the note, only a provider orphaned by a crash goes unnoticed.
		if state, err := update(c.Service, func(state *worker.State) { state.Running = process }); err == nil && !state.On {
			_ = process.End()
		}
	})
	tellOwner := false
	_, err := update(c.Service, func(state *worker.State) {
		state.Running = proc.Process{}
		withdrawn := !state.On || state.Session != session || input.Mode == turn.Persona && !state.HasPersona()
		if withdrawn || failure != nil && ctx.Err() != nil || errors.Is(failure, worker.ErrBudget) {
			state.Stats.Add(used)
			return
		}
		state.Count(c.Service.Clock().Wall, input.Mode, used, failure)
		if failure == nil {
			batch.Replies, batch.Escalations = out.Replies, out.Escalations
			if input.Mode == turn.Conversation {
				state.Summary = out.Summary
			}
			state.Commit(batch)
			return
		}
		var giveUp bool
		giveUp, tellOwner = state.Strike(input.Mode, batch.Cursor, failure)
		if !giveUp {
			return
		}
		for _, event := range input.Events {
			batch.Escalations = append(batch.Escalations, turn.Pass(event, turn.Blocker, "Your worker failed on this, and gave up."))
		}
		state.Commit(batch)
	})
	if err == nil && tellOwner {
		_, err = ops.Do(ctx, c, alarm, alarmRequest{})
	}
	return cmp.Or(err, ctx.Err())
}

var post = ops.Queued(spec.Op{Name: "worker post"}, nil, func(w *team.Writer, batch mail.Batch) (ops.None, error) {
	return ops.None{}, mail.Post(w.Tx, w.Now.Second(), w.Me.Handle, batch, func(question *inbox.Message, answer turn.Reply) (string, error) {
		return flagDecision(w, question.From, personaDecision{turn.Event{Text: string(question.Text)}, answer}, w.Ref)
	})
}, nil).Private()

type alarmRequest struct {
	BudgetSpent bool `json:"budget_spent,omitempty"`
}

// alarm names no failure's cause: that may hold this machine's paths, and the whole team can read it.
var alarm = ops.Queued(spec.Op{Name: "worker alarm"}, nil, func(w *team.Writer, request alarmRequest) (ops.None, error) {
	notice := "Your worker is failing, and teammates' messages wait. `collab worker status` on its machine says why."
	if request.BudgetSpent {
		notice = "Your worker has spent this hour's budget, and messages wait. Answer them yourself, or raise it on its machine: `collab worker start --budget N`."
	}
	w.Post(inbox.Message{Kind: inbox.Worker, To: []string{w.Me.Handle}, Via: mail.ViaWorker, Text: tree.Text(notice)})
	return ops.None{}, nil
}, nil)
