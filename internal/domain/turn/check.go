package turn

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"collab/internal/domain/presence"
	"collab/internal/leaf/text"
)

// Check applies the rules that the schema cannot state to an answer that fits it. One broken rule
// rejects all of it, and the error is the reason, without a full stop.
// In the result, every reply and escalation names its event.
func Check(in Input, answer []byte) (Output, error) {
	out := Output{Replies: []Reply{}, Escalations: []Escalation{}}
	if err := json.Unmarshal(answer, &out); err != nil {
		return Output{}, err
	}
	for i := range out.Escalations {
		if err := in.checkEscalation(&out.Escalations[i]); err != nil {
			return Output{}, fmt.Errorf("escalation %d: %s", i+1, strings.TrimSuffix(err.Error(), "."))
		}
	}
	for i := range out.Replies {
		if err := in.checkReply(&out.Replies[i], out.Replies); err != nil {
			return Output{}, fmt.Errorf("reply %d: %s", i+1, strings.TrimSuffix(err.Error(), "."))
		}
	}
	if in.Mode == Persona {
		return in.settle(out), nil
	}
	for _, event := range in.Events {
		replied := slices.ContainsFunc(out.Replies, func(r Reply) bool { return r.InReplyTo == event.ID && r.To == event.From })
		if event.Kind == Question && !replied && !out.Escalates(event.ID) {
			return Output{}, fmt.Errorf("question %s has neither a reply to its asker nor an escalation", event.ID)
		}
	}
	return out, nil
}

func (in Input) checkEscalation(e *Escalation) error {
	if e.InReplyTo == "" {
		last := in.Events[len(in.Events)-1]
		if slices.ContainsFunc(in.Events, func(other Event) bool { return other.From != last.From }) {
			return errors.New("it must name its event in in_reply_to, since the turn has several askers")
		}
		e.InReplyTo = last.ID
	}
	event, err := in.event(e.InReplyTo)
	if err != nil {
		return err
	}
	e.InReplyTo = event.ID
	return in.checkWords(e.Question)
}

func (in Input) checkReply(r *Reply, all []Reply) error {
	r.To = presence.Normal(r.To)
	if r.InReplyTo == "" {
		r.InReplyTo = in.likelyEvent(r.To, all)
	}
	event, err := in.event(r.InReplyTo)
	if err != nil {
		return err
	}
	r.InReplyTo = event.ID
	onRoster := func(m Member) bool { return m.Agent == r.To || presence.Handle(m.Agent) == r.To }
	switch {
	case sentBy(event, r.To):
		r.To = event.From
	case in.Mode == Persona:
		return fmt.Errorf("a persona answers only %s, who asked", event.From)
	case presence.Handle(r.To) == in.Owner:
		return errors.New("the owner is reached by an escalation, not a reply")
	case !slices.ContainsFunc(in.Roster, onRoster):
		return fmt.Errorf("%q is not on the roster", text.Line(r.To, 40))
	}
	if err := in.checkWords(r.Text); err != nil || strings.TrimSpace(r.Why) == "" {
		return err
	}
	return in.checkWords(r.Why)
}

func sentBy(event Event, who string) bool {
	return event.From == who || presence.Handle(event.From) == who
}

// likelyEvent finds what a reply that names no event answers: its recipient's first question, or
// else message, that has no reply yet. Every reply joins a thread, so none escapes the thread's limit.
func (in Input) likelyEvent(to string, replies []Reply) string {
	best, bestFit := "", 0
	for _, event := range in.Events {
		fit := 1
		if sentBy(event, to) {
			fit = 2
			if !slices.ContainsFunc(replies, func(r Reply) bool { return strings.EqualFold(r.InReplyTo, event.ID) }) {
				fit = 3
			}
		}
		if fit == 3 && event.Kind == Question {
			fit = 4
		}
		if fit > bestFit {
			best, bestFit = event.ID, fit
		}
	}
	return best
}

func (in Input) event(id string) (Event, error) {
	for _, event := range in.Events {
		if strings.EqualFold(event.ID, strings.TrimSpace(id)) {
			return event, nil
		}
	}
	return Event{}, fmt.Errorf("in_reply_to names %q, which is not an event of this turn", text.Line(id, 40))
}

func (in Input) checkWords(s string) error {
	if quotesAtLength(s, in.Soul) {
		return errors.New("it quotes the soul at length, which is private; use your own words")
	}
	return text.Require("the text", s)
}

// quotesAtLength reports whether s repeats more than a sentence or so of private, word for word.
func quotesAtLength(s, private string) bool {
	const run = 25
	words := func(s string) []string {
		return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	said, source := words(s), strings.Join(words(private), " ")
	for i := 0; i+run <= len(said); i++ {
		if strings.Contains(source, strings.Join(said[i:i+run], " ")) {
			return true
		}
	}
	return false
}

// settle gives each question to a persona one outcome: a decision, or else it waits for the owner.
// An escalation carries the asker's words and none of the model's, which could give the soul away.
func (in Input) settle(out Output) Output {
	settled := Output{Replies: []Reply{}, Escalations: []Escalation{}}
	for _, event := range in.Events {
		at := slices.IndexFunc(out.Replies, func(r Reply) bool { return r.InReplyTo == event.ID })
		escalated := slices.IndexFunc(out.Escalations, func(e Escalation) bool { return e.InReplyTo == event.ID })
		irreversible := slices.ContainsFunc(out.Replies, func(r Reply) bool { return r.InReplyTo == event.ID && r.Irreversible })
		switch {
		case irreversible, escalated >= 0 && out.Escalations[escalated].Irreversible:
			settled.Escalations = append(settled.Escalations, passIrreversible(event))
		case escalated >= 0:
			settled.Escalations = append(settled.Escalations, Pass(event, out.Escalations[escalated].Reason, "Your persona left this to you."))
		case at < 0:
			settled.Escalations = append(settled.Escalations, Pass(event, NeedsDecision, "The persona gave no answer."))
		case needsPerson(event, out.Replies[at].Text):
			settled.Escalations = append(settled.Escalations, passIrreversible(event))
		default:
			answer := out.Replies[at]
			for _, option := range event.Options {
				if said := strings.TrimSpace(answer.Text); strings.EqualFold(said, option) || strings.EqualFold(said, Label(option)) {
					answer.Text = Label(option)
				}
			}
			settled.Replies = append(settled.Replies, answer)
		}
	}
	return settled
}
