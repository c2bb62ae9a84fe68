package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"collab/claims"
	"collab/flags"
	"collab/internal/domain/mail"
	"collab/internal/domain/turn"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/worker"
)

// PersonaAskRequest is the questions that a client would put on the screen together.
type PersonaAskRequest struct {
	Questions []turn.ScreenQuestion `json:"questions"`
}

// PersonaAskResult answers all of the questions or none.
type PersonaAskResult struct {
	// Answers has the decisions by question, and Note tells the agent who answered and why.
	Answers map[string]string
	Note    string
	// Escalated says that the owner is away, but that the questions are theirs alone.
	Escalated bool
}

// PersonaAsk has the persona answer for an owner who is away, and records each answer as a flag.
var PersonaAsk = ops.Flow(spec.Op{Name: "persona ask"}, func(ctx context.Context, c *ops.Client, request PersonaAskRequest) (result PersonaAskResult, err error) {
	if state, err := load(c.Service); err != nil || !state.Away() || len(request.Questions) == 0 {
		return result, err
	}
	decided := decide(ctx, c, request.Questions)
	if decided == nil {
		_, err = ops.Do(ctx, c, escalate, request)
		return PersonaAskResult{Escalated: true}, err
	}
	recorded, err := ops.Do(ctx, c, recordDecisions, decided)
	if err != nil {
		return result, err
	}
	result.Answers = map[string]string{}
	var lines []string
	for i, d := range decided {
		flag, decision := recorded.Flags[i], text.Line(d.Answer.Text, 100)
		result.Answers[d.Question.Text] = d.Answer.Text
		result.Note += decision + ": " + strings.TrimSpace(text.Line(d.Answer.Reasoning(), 300)+" "+mail.Provenance(recorded.Owner, flag)) + "\n"
		lines = append(lines, fmt.Sprintf("%s: %s -> %s", flag, text.Line(d.Question.Text, 100), decision))
	}
	result.Note += "The persona's reasons are private: keep them out of messages, flags and commits."
	// The flags are the record; this list only greets the owner.
	_, _ = update(c.Service, func(state *worker.State) { state.Remember(lines) })
	return result, nil
}, nil)

type personaDecision struct {
	Question turn.Event `json:"question"`
	Answer   turn.Reply `json:"answer"`
}

// decide returns a decision for every question, or nil if they wait for the owner.
func decide(ctx context.Context, c *ops.Client, questions []turn.ScreenQuestion) (decided []personaDecision) {
	events, err := turn.ForPersona(questions)
	if err != nil {
		return nil
	}
	out, err := takeTurnNow(ctx, c.Cached(), turn.Persona, events) // `worker status` shows a failure.
	state, _ := load(c.Service)                                    // The owner may be back by now.
	if err != nil || len(out.Escalations) > 0 || !state.Away() {
		return nil
	}
	for i, answer := range out.Replies {
		decided = append(decided, personaDecision{events[i], answer})
	}
	return decided
}

var escalate = ops.Queued(spec.Op{Name: "persona escalate"}, nil, func(w *team.Writer, request PersonaAskRequest) (none ops.None, err error) {
	for _, question := range request.Questions {
		if err := text.Require("the question", question.Text); err != nil {
			return none, err
		}
		mail.EscalateFromScreen(w.Tx, w.Now.Second(), w.Me.Agent, question.Text)
	}
	return none, nil
}, nil).Private()

// AnsweredOnScreen closes the escalations of questions that the owner has answered in their client.
var AnsweredOnScreen = ops.Queued(spec.Op{Name: "persona answered"}, nil, func(w *team.Writer, questions []string) (ops.None, error) {
	for _, question := range questions {
		mail.SettleFromScreen(w.Tx, w.Me.Agent, question)
	}
	return ops.None{}, nil
}, nil).Private()

type recorded struct {
	Owner string   `json:"owner"`
	Flags []string `json:"flags"`
}

// MarkQueued is for the runtime.
func (r *recorded) MarkQueued(ref string) {
	for i := range r.Flags {
		r.Flags[i] = flagAlias(ref, i)
	}
}

func flagAlias(ref string, i int) string { return fmt.Sprintf("%s-%d", ref, i+1) }

var recordDecisions = ops.Queued(spec.Op{Name: "persona record"}, nil, func(w *team.Writer, decided []personaDecision) (recorded, error) {
	result := recorded{Owner: w.Me.Handle}
	for i, d := range decided {
		id, err := flagDecision(w, w.Me.Agent, d, flagAlias(w.Ref, i))
		if err != nil {
			return result, err
		}
		result.Flags = append(result.Flags, id)
	}
	return result, nil
}, nil).Private()

// flagDecision records a persona's answer as a flag for its owner, and returns the flag's id.
func flagDecision(w *team.Writer, asker string, d personaDecision, alias string) (string, error) {
	draft := flags.Draft{
		Alias: alias, Author: asker, Task: taskAskedAbout(w.Board(), asker, d.Question), Question: d.Question.Text,
		Decision: team.PersonaRuling(d.Question.Text, d.Answer.Text), Persona: true, Reviewers: []string{w.Me.Handle},
	}
	chosen := append(strings.Split(d.Answer.Text, ", "), d.Answer.Text)
	for _, label := range list.Map(list.First(d.Question.Options, flags.MaxAlternatives), turn.Label) {
		if label != "" && !slices.Contains(chosen, label) {
			draft.Alternatives = append(draft.Alternatives, label)
		}
	}
	flag, err := w.RaiseFlag(draft)
	if err != nil {
		return "", err
	}
	return flag.ID, nil
}

// taskAskedAbout is the asker's task that the question names, or else the one that they claimed last, if any.
func taskAskedAbout(board claims.Board, asker string, question turn.Event) (task string) {
	named, latest := idsIn([]turn.Event{question}), time.Time{}
	for _, claim := range board.Claims() {
		switch {
		case claim.Holder != asker:
		case named[claims.Key(claim.Task)]:
			return claim.Task
		case !claim.ClaimedAt.Before(latest):
			task, latest = claim.Task, claim.ClaimedAt
		}
	}
	return task
}
