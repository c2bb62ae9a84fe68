package ops

import (
	"cmp"
	"context"
	"errors"
	"time"

	"collab/gitstate"
	"collab/internal/adapter/provider"
	"collab/internal/domain/inbox"
	"collab/internal/domain/mail"
	"collab/internal/domain/turn"
	"collab/internal/leaf/proc"
	"collab/internal/state/notebook"
)

// WorkerStepRequest asks for the worker's next step.
type WorkerStepRequest struct {
	// Fresh asks the remote for new messages first.
	Fresh bool `json:"fresh,omitempty"`
}

// WorkerStepResult says when the next step is worth taking.
type WorkerStepResult struct {
	On bool `json:"on"`
	// Again is set if there may be more to do at once, and Wait if a turn is held back for that long.
	Again bool          `json:"again"`
	Wait  time.Duration `json:"wait"`
	// Pausing says that Wait is only the pause between turns, and not for a failure or the budget.
	Pausing bool `json:"pausing"`
	// Tip is the state that was looked at.
	Tip string `json:"tip"`
}

// WorkerStep deals with the front of the worker's queue, in at most one turn.
//
// A turn's cursor, summary and words are saved in one write of the local state. The words then go
// to the outbox, and are cleared only after that; should they go twice, the branch takes them once.
var WorkerStep = flow("worker.step", func(ctx context.Context, c *Client, request WorkerStepRequest) (WorkerStepResult, error) {
	if state, err := c.Service.worker(); err != nil || !state.On && state.Unsent == nil {
		return WorkerStepResult{}, err
	}
	unlock, err := c.Service.notebook().Lock(ctx)
	if err != nil {
		return WorkerStepResult{}, err
	}
	defer unlock()
	w := stepper{c.Service.Client(Caller{Repo: c.Service.Repo, Dir: c.Service.Repo.Dir(), Background: true, Cached: !request.Fresh, Fresh: request.Fresh})}
	if err := w.finishUp(ctx); err != nil {
		return WorkerStepResult{}, err
	}
	result, err := w.step(ctx)
	return result, cmp.Or(err, w.finishUp(ctx))
})

// stepper is a client, in this process, that holds the worker's lock.
type stepper struct{ *Client }

// finishUp ends the provider that a killed process left running, and sends what is unsent.
func (w stepper) finishUp(ctx context.Context) error {
	state, err := w.Service.worker()
	if err != nil || state.Unsent == nil && state.Running == (proc.Process{}) {
		return err
	}
	_ = state.Running.End() // Most often it is long gone.
	if state.Unsent != nil && state.Session == w.Service.membership() {
		if _, err = Do(ctx, w.Client, workerPost, *state.Unsent); err != nil && !refusedForGood(err) {
			return err
		}
	}
	_, saved := w.Service.notebook().Update(func(state *notebook.State) error {
		state.Unsent, state.Running = nil, proc.Process{}
		return nil
	})
	return cmp.Or(err, saved)
}

func (w stepper) step(ctx context.Context) (result WorkerStepResult, err error) {
	now := w.Service.Clock().Wall
	state, err := w.Service.notebook().Update(func(state *notebook.State) error {
		state.Age(now)
		return nil
	})
	if result.On = state.On && state.Session == w.Service.membership(); err != nil || !result.On {
		return result, err
	}
	call, err := w.Local(ctx)
	if err != nil {
		return result, err
	}
	var plan turn.Plan
	var input turn.Input
	var batch mail.Batch
	err = cmp.Or(call.Member(), call.Read(ctx, func(s *State) error {
		queue := mail.Queue(s.View, s.Me.Handle, state.Cursor, state.Backlog)
		plan = turn.Next(state.Front(queue), s.Me.Handle, state.HasPersona())
		batch, result.Tip = mail.Batch{Cursor: inbox.Last(s.View), Mode: plan.Mode, Escalations: plan.Escalations}, s.Snapshot.Tip().String()
		if result.Again = plan.Taken < len(queue); result.Again {
			batch.Cursor = queue[plan.Taken].Number - 1
		}
		if result.Wait = 0; len(plan.Events) > 0 {
			if result.Wait = max(0, state.NextTry().Sub(now)); result.Wait == 0 {
				input = s.briefing(plan.Events)
			}
		}
		if s.Session.Ended() {
			return sessionEnded(s.Session)
		}
		return nil
	}))
	switch {
	case err != nil || result.Wait > 0:
		result.Again, result.Pausing = false, err == nil && state.Doing(1) == notebook.Pausing
		if err == nil && state.BudgetReportDue(now) {
			err = w.reportBudget(ctx, now)
		}
	case len(plan.Events) == 0:
		_, err = w.Service.notebook().Update(func(state *notebook.State) error {
			state.Commit(batch)
			return nil
		})
	default:
		input.Mode, input.PreviousError, result.Again = plan.Mode, state.Trouble.RejectionFor(plan.Mode), true
		err = w.turn(ctx, state.Session, input, batch)
	}
	return result, err
}

// reportBudget tells the owner that messages wait for the budget.
func (w stepper) reportBudget(ctx context.Context, now time.Time) error {
	if _, err := Do(ctx, w.Client, workerAlarm, alarmRequest{BudgetSpent: true}); err != nil {
		return err
	}
	_, err := w.Service.notebook().Update(func(state *notebook.State) error {
		state.BudgetReported = now
		return nil
	})
	return err
}

func (w stepper) turn(ctx context.Context, session string, input turn.Input, batch mail.Batch) error {
	started := func(process proc.Process) {
		// Without the note, only a provider orphaned by a crash goes unnoticed.
		if state, err := w.Service.notebook().Update(func(state *notebook.State) error {
			state.Running = process
			return nil
		}); err == nil && !state.On {
			_ = process.End()
		}
	}
	out, used, failure := w.attempt(ctx, input, started)
	alarm := false
	_, err := w.Service.notebook().Update(func(state *notebook.State) error {
		state.Running = proc.Process{}
		withdrawn := !state.On || state.Session != session || input.Mode == turn.Persona && !state.HasPersona()
		if withdrawn || failure != nil && ctx.Err() != nil || errors.Is(failure, notebook.ErrBudget) {
			state.Stats.Add(used)
			return nil
		}
		state.Count(w.Service.Clock().Wall, input.Mode, used, failure)
		switch {
		case failure == nil:
			if batch.Replies, batch.Escalations = out.Replies, out.Escalations; input.Mode == turn.Conversation {
				state.Summary = out.Summary
			}
		case state.Strike(input.Mode, failure):
			for _, event := range input.Events {
				batch.Escalations = append(batch.Escalations, turn.Pass(event, turn.Blocker, "Your worker failed on this, and gave up."))
			}
		default:
			state.Split(batch.Cursor)
			alarm = state.Trouble.Report()
			return nil
		}
		state.Commit(batch)
		return nil
	})
	if err == nil && alarm {
		_, err = Do(ctx, w.Client, workerAlarm, alarmRequest{})
	}
	return cmp.Or(err, ctx.Err())
}

// attempt charges the budget, adds what only this machine knows to the input, and runs the provider.
func (c *Client) attempt(ctx context.Context, input turn.Input, started func(proc.Process)) (out turn.Output, used provider.Usage, err error) {
	state, err := c.Service.notebook().Update(func(state *notebook.State) error { return state.Charge(c.Service.Clock().Wall) })
	if err != nil {
		return out, used, err
	}
	if input.Scope, input.Facts = state.Scope, state.Facts; input.Mode == turn.Conversation {
		input.Summary = state.Summary
	} else if input.Soul, err = notebook.ReadSoul(state.Soul); err != nil {
		return out, used, err
	}
	request := input.Request(state.Timeout)
	request.Started = started
	answer, err := provider.Ask(ctx, state.Provider, request)
	if err == nil {
		out, err = turn.Check(input, answer.JSON)
	}
	if err == nil && input.Mode == turn.Persona {
		err = c.Service.keepReasons(input.Events, out.Replies)
	}
	return out, answer.Usage, err
}

// takeTurnNow is a turn for a caller who waits for it. It counts against the budget, but does not
// queue. Events that name no sender are the caller's own.
func (c *Client) takeTurnNow(ctx context.Context, mode turn.Mode, events []turn.Event) (turn.Output, error) {
	input, err := Do(ctx, c, workerBriefing, events)
	if err != nil {
		return turn.Output{}, err
	}
	input.Mode = mode
	out, used, failure := c.attempt(ctx, input, nil)
	if ctx.Err() == nil && !errors.Is(failure, notebook.ErrBudget) {
		_, err = c.Service.notebook().Update(func(state *notebook.State) error {
			state.Count(c.Service.Clock().Wall, mode, used, failure)
			return nil
		})
	}
	return out, cmp.Or(failure, err)
}

var workerPost = queued("worker.post", func(s *State, batch mail.Batch) (None, error) {
	return None{}, mail.Post(s.Tx, s.Now.Second(), s.Me.Handle, batch, func(question *inbox.Message, answer turn.Reply) (string, error) {
		flag, err := s.RaiseFlag(s.personaDraft(question.From, turn.Event{Text: string(question.Text)}, answer))
		if err != nil {
			return "", err
		}
		return flag.ID, nil
	})
})

type alarmRequest struct {
	BudgetSpent bool `json:"budget_spent,omitempty"`
}

// workerAlarm names no failure's cause: that may hold this machine's paths, and the whole team can read it.
var workerAlarm = queued("worker.alarm", func(s *State, request alarmRequest) (None, error) {
	words := "Your worker is failing, and teammates' messages wait. `collab worker status` on its machine says why."
	if request.BudgetSpent {
		words = "Your worker has spent this hour's budget, and messages wait. Answer them yourself, or raise it on its machine: `collab worker start --budget N`."
	}
	s.Post(inbox.Message{Kind: inbox.Worker, To: []string{s.Me.Handle}, Via: mail.ViaWorker, Text: gitstate.Text(words)})
	return None{}, nil
})
