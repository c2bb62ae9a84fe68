package assistant

import (
	"cmp"
	"context"
	"errors"

	"collab/internal/adapter/provider"
	"collab/internal/domain/turn"
	"collab/internal/leaf/list"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/worker"
)

// maxCost is many times what a turn of the largest input costs on a small model.
const maxCost = 0.50

// attempt charges the budget, adds what only this machine knows to the input, and runs the provider.
func attempt(ctx context.Context, s *ops.Service, input turn.Input, started func(proc.Process)) (out turn.Output, used provider.Usage, err error) {
	store := worker.Open(s.Local)
	state, err := store.Update(func(state *worker.State) error { return state.Charge(s.Clock().Wall) })
	if err != nil {
		return out, used, err
	}
	input.Scope, input.Facts = state.Scope, state.Facts
	if input.Mode == turn.Conversation {
		input.Summary = state.Summary
	} else if input.Soul, err = worker.ReadSoul(state.Soul); err != nil {
		return out, used, err
	}
	prompt := input.Prompt()
	answer, err := provider.Ask(ctx, state.Provider, provider.Request{
		Instructions: prompt.Instructions, Input: prompt.Input, Schema: prompt.Schema, Timeout: state.Timeout, MaxCost: maxCost, Started: started,
	})
	if err != nil {
		return out, answer.Usage, err
	}
	if out, err = turn.Check(input, answer.JSON); err != nil {
		return out, answer.Usage, provider.Reject(err.Error())
	}
	if input.Mode == turn.Persona {
		err = keepReasons(store, input.Events, out.Replies)
	}
	return out, answer.Usage, err
}

// keepReasons stores the persona's reasons on this machine, where `flag show` finds them.
func keepReasons(store worker.Store, questions []turn.Event, answers []turn.Reply) error {
	for _, answer := range answers {
		question := list.Find(questions, func(question turn.Event) bool { return question.ID == answer.InReplyTo })
		if err := store.KeepReason(team.PersonaRuling(question.Text, answer.Text), answer.Reasoning()); err != nil {
			return err
		}
	}
	return nil
}

// takeTurnNow is a turn for a caller who waits for it. It counts against the budget, but does not
// queue. Events that name no sender are the caller's own.
func takeTurnNow(ctx context.Context, c *ops.Client, mode turn.Mode, events []turn.Event) (turn.Output, error) {
	input, err := ops.Do(ctx, c, readBriefing, events)
	if err != nil {
		return turn.Output{}, err
	}
	input.Mode = mode
	out, used, failure := attempt(ctx, c.Service, input, nil)
	if ctx.Err() == nil && !errors.Is(failure, worker.ErrBudget) {
		_, err = update(c.Service, func(state *worker.State) { state.Count(c.Service.Clock().Wall, mode, used, failure) })
	}
	return out, cmp.Or(failure, err)
}

// Try shows what the worker would say. It costs an attempt.
var Try = ops.Flow(spec.Op{Name: "worker try", Summary: "see what it would answer a teammate; nothing is sent"}, try, sayTrial)

// TryRequest is a question as a teammate might put it.
type TryRequest struct {
	Text string `cli:"QUESTION..." check:"the question"`
}

func try(ctx context.Context, c *ops.Client, request TryRequest) (turn.Output, error) {
	if state, err := load(c.Service); err != nil || !state.On {
		return turn.Output{}, cmp.Or(err, isOff(state.Provider))
	}
	question := turn.Event{ID: "Q1", Kind: turn.Question, From: "a teammate", Text: turn.Clip(request.Text, turn.MaxEventText)}
	return takeTurnNow(ctx, c, turn.Conversation, []turn.Event{question})
}

func sayTrial(p *words.Printer, out turn.Output) {
	for _, reply := range out.Replies {
		p.Section(reply.Text, "It would tell %s", words.Short(reply.To))
	}
	for _, escalation := range out.Escalations {
		p.Section(escalation.Question, "It would ask you (%s)", escalation.Reason)
	}
	if len(out.Replies)+len(out.Escalations) == 0 {
		p.Line("It would say nothing.")
	}
}
