package ops

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"collab/claims"
	"collab/flags"
	"collab/internal/domain/inbox"
	"collab/internal/domain/mail"
	"collab/internal/domain/presence"
	"collab/internal/domain/turn"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/state/notebook"
)

// AwayResult says since when the persona has answered on the owner's screen.
type AwayResult struct {
	Away  bool      `json:"away"`
	Since time.Time `json:"since"`
}

// Away lets the persona answer what a client would ask the owner, until Back.
var Away = flow("away", func(_ context.Context, c *Client, _ None) (AwayResult, error) {
	state, err := c.Service.worker()
	if err == nil && (!state.On || state.Soul == "") {
		err = fault.New(fault.Invalid, "Nobody would answer for you: no worker with a persona is on.").
			WithHint("Start one with: %s --soul SOUL.md", startCommand(state.Provider))
	}
	if err == nil {
		_, err = notebook.ReadSoul(state.Soul)
	}
	if err != nil {
		return AwayResult{}, err
	}
	state, err = c.Service.notebook().Update(func(state *notebook.State) error {
		if state.PersonaStopped = false; state.AwaySince.IsZero() {
			state.AwaySince = c.Service.Clock().Wall.UTC().Truncate(time.Second)
		}
		return nil
	})
	return AwayResult{Away: true, Since: state.AwaySince}, err
})

// BackRequest ends the owner's absence. Stop also ends the persona's other answers, until Away.
type BackRequest struct {
	Stop bool `json:"stop,omitempty"`
}

// BackResult is what happened meanwhile.
type BackResult struct {
	WasAway bool `json:"was_away"`
	// Stopped says that there was a persona, and that it has been stopped.
	Stopped bool `json:"stopped"`
	// Decisions has a line for each of the latest that the persona made on the owner's screen.
	Decisions []string `json:"decisions"`
}

// Back takes the questions back from the persona. It reads one local file, and is cheap enough for every prompt.
var Back = flow("back", func(_ context.Context, c *Client, request BackRequest) (BackResult, error) {
	state, err := c.Service.worker()
	result := BackResult{WasAway: state.Away(), Stopped: request.Stop && state.HasPersona(), Decisions: []string{}}
	if err != nil || !result.WasAway && !result.Stopped {
		return result, err
	}
	_, err = c.Service.notebook().Update(func(state *notebook.State) error {
		result.Decisions, state.PersonaStopped = orEmpty(state.ComeBack()), request.Stop
		return nil
	})
	return result, err
})

// PersonaQuestion is something that an agent would ask its owner.
type PersonaQuestion struct {
	Text string `json:"text"`
	// Options are written "label: description".
	Options  []string `json:"options,omitempty"`
	Multiple bool     `json:"multiple,omitempty"`
	// Irreversible says that the question is already known to need a person.
	Irreversible bool `json:"irreversible,omitempty"`
}

// PersonaAskRequest is the questions that a client would put on the screen together.
type PersonaAskRequest struct {
	Questions []PersonaQuestion `json:"questions"`
}

// PersonaAnswer is a decision, and the flag that records it.
type PersonaAnswer struct {
	Question   string `json:"question"`
	Decision   string `json:"decision"`
	Why        string `json:"why"`
	Flag       string `json:"flag"`
	SoulSilent bool   `json:"soul_silent"`
}

// PersonaAskResult answers all of the questions or none.
type PersonaAskResult struct {
	Answered bool            `json:"answered"`
	Answers  []PersonaAnswer `json:"answers"`
	// Note tells the agent who answered and why. Waiting says why nobody did, if the owner is away:
	// the questions are then theirs alone, and have been escalated.
	Note    string `json:"note,omitempty"`
	Waiting string `json:"waiting,omitempty"`
}

// PersonaAsk has the persona answer for an owner who is away, and records each answer as a flag.
var PersonaAsk = flow("persona.ask", func(ctx context.Context, c *Client, request PersonaAskRequest) (PersonaAskResult, error) {
	result := PersonaAskResult{Answers: []PersonaAnswer{}}
	if state, err := c.Service.worker(); err != nil || !state.Away() || len(request.Questions) == 0 {
		return result, err
	}
	decided, err := c.decide(ctx, request.Questions)
	if err != nil {
		result.Waiting = err.Error()
		_, err = Do(ctx, c, personaEscalate, request)
		return result, err
	}
	recorded, err := Do(ctx, c, personaRecord, decided)
	if err != nil {
		return result, err
	}
	var notes, lines []string
	for i, d := range decided {
		answer := PersonaAnswer{Question: request.Questions[i].Text, Decision: d.Answer.Text, Why: d.Answer.Reasoning(), Flag: recorded.Flags[i], SoulSilent: d.Answer.SoulSilent}
		result.Answers = append(result.Answers, answer)
		notes = append(notes, text.Line(answer.Decision, 100)+": "+strings.TrimSpace(text.Line(answer.Why, 300)+" "+mail.Provenance(recorded.Owner, answer.Flag)))
		lines = append(lines, fmt.Sprintf("%s: %s -> %s", answer.Flag, text.Line(answer.Question, 100), text.Line(answer.Decision, 100)))
	}
	result.Answered, result.Note = true, strings.Join(notes, "\n")+"\nThe persona's reasons are private: keep them out of messages, flags and commits."
	// The flags are the record; this list only greets the owner.
	_, _ = c.Service.notebook().Update(func(state *notebook.State) error {
		state.Remember(lines)
		return nil
	})
	return result, nil
})

type personaDecision struct {
	Question turn.Event `json:"question"`
	Answer   turn.Reply `json:"answer"`
}

// decide returns a decision for every question, or why they wait for the owner.
func (c *Client) decide(ctx context.Context, questions []PersonaQuestion) (decided []personaDecision, err error) {
	var events []turn.Event
	for i, question := range questions {
		event := turn.Event{ID: fmt.Sprint("Q", i+1), Kind: turn.Question, Text: question.Text, Options: question.Options, Multiple: question.Multiple}
		words := strings.Join(append([]string{event.Text}, event.Options...), "\n")
		if err := text.Require("the question", words); err != nil {
			return nil, err
		}
		if len(words) > turn.MaxEventText || i >= turn.MaxEvents {
			return nil, fault.New(fault.TooLarge, "That is more than the persona takes at once.")
		}
		if question.Irreversible || turn.NeedsPerson(event) {
			return nil, fault.New(fault.Blocked, "This may be destructive or irreversible, so it waits for a person.")
		}
		events = append(events, event)
	}
	out, err := c.Cached().takeTurnNow(ctx, turn.Persona, events)
	if err != nil {
		return nil, err
	}
	if len(out.Escalations) > 0 {
		return nil, fault.New(fault.Blocked, "The persona left this to a person (%s).", out.Escalations[0].Reason)
	}
	if state, _ := c.Service.worker(); !state.Away() {
		return nil, fault.New(fault.Blocked, "The owner is back.")
	}
	for i, answer := range out.Replies {
		decided = append(decided, personaDecision{Question: events[i], Answer: answer})
	}
	return decided, nil
}

var personaEscalate = queued("persona.escalate", func(s *State, request PersonaAskRequest) (None, error) {
	for _, question := range request.Questions {
		if err := text.Require("the question", question.Text); err != nil {
			return None{}, err
		}
		mail.EscalateFromScreen(s.Tx, s.Now.Second(), s.Me.Agent, question.Text)
	}
	return None{}, nil
})

// AnsweredOnScreen closes the escalations of questions that the owner has answered in their client.
var AnsweredOnScreen = queued("persona.answered", func(s *State, questions []string) (None, error) {
	for _, question := range questions {
		mail.SettleFromScreen(s.Tx, s.Me.Agent, question)
	}
	return None{}, nil
})

// keepReasons stores the persona's reasons on this machine, for personaReason.
func (s *Service) keepReasons(questions []turn.Event, answers []turn.Reply) error {
	for _, answer := range answers {
		at := slices.IndexFunc(questions, func(question turn.Event) bool { return question.ID == answer.InReplyTo })
		if err := s.notebook().KeepReason(personaRuling(questions[at].Text, answer.Text), answer.Reasoning()); err != nil {
			return err
		}
	}
	return nil
}

// personaReason is why this clone's persona made the decision in force, if it did.
func (s *State) personaReason(flag *flags.Flag) string {
	if !flag.Persona {
		return ""
	}
	return s.call.Service.notebook().Reason(string(flag.Decision))
}

type personaRecorded struct {
	Owner string   `json:"owner"`
	Flags []string `json:"flags"`
}

func (r *personaRecorded) markQueued(ref string) {
	for i := range r.Flags {
		r.Flags[i] = personaAlias(ref, i)
	}
}

func personaAlias(ref string, i int) string { return fmt.Sprintf("%s-%d", ref, i+1) }

var personaRecord = queued("persona.record", func(s *State, decided []personaDecision) (personaRecorded, error) {
	recorded := personaRecorded{Owner: s.Me.Handle}
	for i, d := range decided {
		each := *s
		if s.Delivery != nil {
			each.Delivery = &Delivery{Ref: personaAlias(s.Delivery.Ref, i), At: s.Delivery.At}
		}
		flag, err := each.RaiseFlag(s.personaDraft(s.Me.Agent, d.Question, d.Answer))
		if err != nil {
			return recorded, err
		}
		recorded.Flags = append(recorded.Flags, flag.ID)
	}
	return recorded, nil
})

// personaDraft is a persona's answer as a flag for its owner, on the task that the asker is at, if any.
func (s *State) personaDraft(asker string, question turn.Event, answer turn.Reply) flags.Draft {
	draft := flags.Draft{
		Author: asker, Question: question.Text, Decision: personaRuling(question.Text, answer.Text),
		Persona: true, Reviewers: []string{s.Me.Handle},
	}
	for _, option := range question.Options[:min(len(question.Options), flags.MaxAlternatives)] {
		if label := turn.Label(option); label != answer.Text && !slices.Contains(strings.Split(answer.Text, ", "), label) && label != "" {
			draft.Alternatives = append(draft.Alternatives, label)
		}
	}
	named, latest := idsIn([]turn.Event{question}), time.Time{}
	for _, claim := range s.Board().Claims() {
		if claim.Holder == asker && named[claims.Key(claim.Task)] {
			draft.Task = claim.Task
			break
		}
		if claim.Holder == asker && !claim.ClaimedAt.Before(latest) {
			draft.Task, latest = claim.Task, claim.ClaimedAt
		}
	}
	return draft
}

// personaRuling reads on its own in a list or the log, where a bare "A" would not.
func personaRuling(question, answer string) string {
	return fmt.Sprintf("%s (persona's answer to: %s)", strings.TrimSpace(answer), text.Line(question, overviewLine))
}

// outrankPersona makes the owner's own answer to a question override the persona's.
func outrankPersona(s *State, question *inbox.Message, answer string) error {
	if s.Me.ByModel || !s.speaker().Closes(question) || presence.Handle(question.From) != s.Me.Handle {
		return nil
	}
	flag, _ := flags.Load(s.View).Find(mail.PersonaFlag(s.View, question)) // Most questions have none.
	if flag == nil || len(flag.History) > 0 || strings.EqualFold(personaRuling(string(question.Text), answer), string(flag.Decision)) {
		return nil
	}
	_, err := s.Override(OverrideRequest{ID: flag.ID, Decision: answer})
	return err
}
