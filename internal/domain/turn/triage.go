package turn

import (
	"slices"
	"strings"
	"unicode"

	"collab/internal/domain/presence"
	"collab/internal/domain/risk"
	"collab/internal/leaf/list"
)

// MaxWorkerMessages is the length at which a run of workers' messages in a thread goes to a person.
const MaxWorkerMessages = 6

// Incoming is a message for the owner that they have not dealt with.
type Incoming struct {
	Event
	Number int
	Thread string
	// ByWorkers counts the thread's messages since a person last wrote in it, this one included.
	ByWorkers int
}

// Plan is what to do with the front of the queue.
type Plan struct {
	// Mode and Events make a turn. With no events there is no model call.
	Mode   Mode
	Events []Event
	// Escalations go to the owner without a model's help.
	Escalations []Escalation
	// Taken counts the messages that the plan disposes of.
	Taken int
}

// Next plans one step. It takes messages strictly in order, so that one number is a whole cursor.
// A step is either a turn or a set of escalations, so that a broken provider cannot hold the latter up.
func Next(queue []Incoming, owner string, persona bool) Plan {
	var plan Plan
	var stopped []string
	for _, message := range queue {
		mode, escalation := triage(message, owner, persona)
		switch {
		case mode != "" && (len(plan.Escalations) > 0 || len(plan.Events) == MaxEvents || plan.Mode != "" && plan.Mode != mode),
			escalation != nil && len(plan.Events) > 0:
			return plan
		case mode != "":
			message.Text = Clip(message.Text, MaxEventText)
			plan.Mode, plan.Events = mode, append(plan.Events, message.Event)
		case escalation != nil && !slices.Contains(stopped, message.Thread):
			plan.Escalations, stopped = append(plan.Escalations, *escalation), append(stopped, message.Thread)
		}
		plan.Taken++
	}
	return plan
}

// Waiting counts the messages that the worker will not simply pass over.
func Waiting(queue []Incoming, owner string, persona bool) int {
	return len(list.Keep(queue, func(message Incoming) bool {
		mode, escalation := triage(message, owner, persona)
		return mode != "" || escalation != nil
	}))
}

func triage(message Incoming, owner string, persona bool) (Mode, *Escalation) {
	own := presence.Handle(message.From) == owner
	switch {
	case own && (!persona || message.Kind != Question || message.Via != ""):
		return "", nil
	case own && needsPerson(message.Event):
		return "", new(passIrreversible(message.Event))
	case own:
		return Persona, nil
	case message.Kind != Question && IsAcknowledgement(message.Text):
		return "", nil
	case message.ByWorkers >= MaxWorkerMessages:
		return "", new(Pass(message.Event, Blocker, "Workers have been talking to each other in this thread, so it needs a person."))
	default:
		return Conversation, nil
	}
}

// Pass leaves an event to the owner as it stands.
func Pass(event Event, reason Reason, because string) Escalation {
	return Escalation{Reason: reason, InReplyTo: event.ID, Question: Clip(because+" "+event.From+" wrote: "+event.Text, MaxText)}
}

func passIrreversible(event Event) Escalation {
	escalation := Pass(event, NeedsDecision, "This may be destructive or irreversible, so it waits for you.")
	escalation.Irreversible = true
	return escalation
}

// needsPerson reports whether a question, one of its options or a decision on it is about something that cannot be undone.
func needsPerson(question Event, decision ...string) bool {
	return slices.ContainsFunc(slices.Concat([]string{question.Text}, question.Options, decision), risk.Irreversible)
}

// IsAcknowledgement reports whether a message only thanks or confirms receipt. "Yes" and "no" are answers.
func IsAcknowledgement(s string) bool {
	const (
		receipts = " ok okay k kk ack acked acknowledged thanks thank thx ty cheers noted understood roger got gotcha great perfect cool nice " +
			"awesome good welcome np problem worries lgtm +1 👍 🙏 👌 ✅ 🎉 ❤ "
		fillers = " you re it that a lot very much so many sounds all no for the update again will do "
	)
	if len(s) > 100 || strings.ContainsAny(s, "?？") {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsPunct(r) && r != '@' && r != '/' || unicode.In(r, unicode.Sk, unicode.Variation_Selector)
	})
	received := false
	for _, word := range words {
		receipt := strings.Contains(receipts, " "+word+" ")
		if !receipt && !strings.Contains(fillers, " "+word+" ") && word[0] != '@' {
			return false
		}
		received = received || receipt
	}
	// "No good" and "no thanks" say something.
	no := slices.Index(words, "no")
	return received && (no < 0 || no+1 < len(words) && (words[no+1] == "problem" || words[no+1] == "worries")) && (no >= 0 || !slices.Contains(words, "problem"))
}
