package views

import (
	"encoding/json"
	"slices"
	"strings"

	"collab/flags"
	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/domain/mail"
	"collab/internal/domain/overview"
	"collab/internal/domain/presence"
	"collab/internal/feature/decisions"
	"collab/internal/feature/messages"
	"collab/internal/leaf/list"
	"collab/internal/state/local"
	"collab/internal/state/team"
)

// shorten makes an item fit for a list. Until then it has all of each text.
func shorten(item overview.Item) overview.Item {
	item.From, item.Task, item.Status = oneLine(item.From), oneLine(item.Task), oneLine(item.Status)
	item.Text, item.Why = excerpt(item.Text), excerpt(item.Why)
	item.Alternatives = list.Map(list.First(item.Alternatives, 2*overviewNames), excerpt)
	return item
}

func messageItem(message *inbox.Message) overview.Item {
	return overview.Item{
		Kind: message.Kind, ID: message.ID, Ref: overview.MessageRef(message.ID), From: message.From, To: message.Recipients(),
		Task: message.Subject, Text: string(message.Text), Since: message.At,
	}
}

// blocked lists everyone who is blocked on a teammate.
func blocked(r *team.Reader) (all []overview.Item) {
	for _, agent := range r.Roster().Agents {
		if a := agent.Activity; !agent.Left && a != nil && a.BlockedOn != "" {
			all = append(all, overview.Item{Kind: inbox.Blocked, From: agent.ID, To: []string{a.BlockedOn}, Text: string(a.Note), Since: a.Since})
		}
	}
	return all
}

// waiting adds every question without an answer.
func waiting(r *team.Reader) []overview.Item {
	return append(blocked(r), list.Map(inbox.OpenQuestions(r.View), messageItem)...)
}

// waitingOnMe lists who is blocked on the caller, and the open questions put to them.
func waitingOnMe(r *team.Reader) []overview.Item {
	me := r.Recipient()
	onMe := list.Keep(blocked(r), func(wait overview.Item) bool {
		return wait.From != me.Agent && (wait.To[0] == r.Me.Handle || wait.To[0] == me.Agent)
	})
	asked := list.Keep(inbox.OpenQuestions(r.View), func(question *inbox.Message) bool {
		if question.From == me.Agent && question.AsksOwnSide() {
			return r.Speaker().Closes(question) // A person and their first agent share a name, and an inbox.
		}
		rank, concerns := question.RankFor(me)
		return me.Agent != "" && concerns && rank == inbox.RankDirect
	})
	return append(onMe, list.Map(asked, messageItem)...)
}

func isOpen(flag *flags.Flag) bool { return flag.Status == flags.Open }

func (b builder) decision(flag *flags.Flag) overview.Item {
	item := overview.Item{
		Kind: inbox.Flag, ID: flag.ID, From: flag.Author, To: flag.Reviewers, Task: flag.Task, Since: flag.CreatedAt,
		Ref: overview.FlagRef(flag.ID), Revision: flag.Revision(), Text: string(flag.Decision), Why: string(flag.Why),
		Alternatives: list.Map(flag.Alternatives, func(alternative tree.Text) string { return string(alternative) }),
		Actions:      b.offer(decisions.Ack, decisions.Override),
	}
	if !isOpen(flag) {
		item.Status = flag.Review
		if len(b.AwaitingMe(flag)) == 0 {
			item.Actions = b.offer(decisions.Override)
		}
	}
	for _, change := range list.Last(flag.History, 1) {
		item.From, item.Since = change.By, change.At
	}
	if !strings.Contains(item.Text, string(flag.Question)) {
		item.Why = "Asked: " + string(flag.Question) + "\n" + item.Why
	}
	return item
}

// rankedDecisions lists the open flags, those on which most work rests first.
func (b builder) rankedDecisions() []overview.Item {
	return list.Map(b.RankedFlags(isOpen), func(ranked flags.Ranked) overview.Item {
		item := b.decision(&ranked.Flag)
		item.Resting = ranked.Dependents
		return item
	})
}

// needs lists what stops the viewer's own work, then who waits for them, then the decisions that
// they are to review, then other direct messages. Escalations, waits and flags are taken from the
// state, not from the notices about them, so that they go once anyone has dealt with them.
func (b builder) needs(open []overview.Item, unread []inbox.Entry) overview.List[overview.Item] {
	var alarms, escalations, waits, direct []overview.Item
	listed := map[string]bool{}
	for _, pending := range mail.Waiting(b.View, b.Me.Handle) {
		listed[pending.InReplyTo] = true
		escalations = append(escalations, b.escalation(pending))
	}
	for _, wait := range waitingOnMe(b.Reader) {
		if wait.Kind == inbox.Question {
			if listed[wait.ID] {
				continue
			}
			listed[wait.ID], wait.Actions = true, b.offer(messages.Answer)
		}
		waits = append(waits, wait)
	}
	for _, flag := range open {
		if slices.Contains(flag.To, b.Me.Handle) || slices.Contains(flag.To, presence.Everyone) && presence.Handle(flag.From) != b.Me.Handle {
			waits = append(waits, flag)
		}
	}
	for _, message := range unread {
		kind := message.Kind
		takenFromState := kind == inbox.Flag || kind == inbox.Blocked || kind == inbox.Escalation
		answered := kind == inbox.Question && !inbox.Pending(b.View, message.Number)
		if !message.Rank.Urgent() || !message.Calls(b.Recipient()) || listed[message.ID] || takenFromState || answered {
			continue
		}
		if message.Rank < inbox.RankDirect {
			alarms = append(alarms, b.message(message.Message))
		} else {
			direct = append(direct, b.message(message.Message))
		}
	}
	return overview.FirstAs(slices.Concat(alarms, escalations, waits, direct), b.rows, func(item overview.Item) overview.Item {
		return b.withAnswer(shorten(item))
	})
}

func queuedAnswers(waiting []local.Item) map[string]string {
	answers := map[string]string{}
	for _, item := range waiting {
		var answer messages.AnswerRequest
		if item.Op == messages.Answer.Spec().Name && json.Unmarshal(item.Input, &answer) == nil {
			answers[strings.ToUpper(answer.ID)] = excerpt(answer.Text)
		}
	}
	return answers
}

// withAnswer marks a message that the viewer has answered from here, so that they do not do it twice.
func (b builder) withAnswer(item overview.Item) overview.Item {
	item.QueuedAnswer = b.answers[item.ID]
	if item.QueuedAnswer != "" {
		item.Actions = nil
	}
	return item
}

// escalation shows the asker's own words, and the worker's as the reason.
func (b builder) escalation(pending mail.Pending) overview.Item {
	item := overview.Item{
		Kind: inbox.Escalation, ID: pending.ID, From: pending.From, Text: string(pending.Question),
		Ref: overview.MessageRef(pending.ID), Since: pending.At, Actions: b.offer(messages.Answer),
	}
	if asked, err := inbox.Find(b.View, pending.InReplyTo); err == nil {
		why, _, _ := strings.Cut(string(pending.Question), " "+asked.From+" wrote: ")
		item.Text, item.Why = string(asked.Text), "Your worker: "+why
	}
	return item
}

func (b builder) message(message *inbox.Message) overview.Item {
	item := messageItem(message)
	switch flag := messages.OverrideNoticed(b.Reader, message); {
	case flag != nil: // The notice of the override in force stands for the flag, in the flag's own words.
		item = b.decision(flag)
		item.Kind, item.Actions = inbox.Override, b.offer(decisions.Ack, decisions.Override)
	case message.Kind == inbox.Question:
		item.Actions = b.offer(messages.Answer, messages.Ack)
	case message.Kind.Spoken():
		item.Actions = b.offer(messages.Ack, messages.Answer)
	default:
		item.Actions = b.offer(messages.Ack)
	}
	return item
}
