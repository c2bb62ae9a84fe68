package views

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"collab/claims"
	"collab/flags"
	"collab/internal/domain/inbox"
	"collab/internal/domain/landings"
	"collab/internal/domain/mail"
	"collab/internal/domain/overview"
	"collab/internal/domain/presence"
	"collab/internal/feature/decisions"
	"collab/internal/feature/messages"
	"collab/internal/leaf/list"
	"collab/internal/state/local"
)

// people lists those who are around before those who are not. Without a clock, all are around.
func (b builder) people() overview.List[overview.Person] {
	everyone := participants(b.Reader)
	away := func(agent overview.Agent) int {
		if agent.State == presence.Offline {
			return 1
		}
		return 0
	}
	for _, person := range everyone {
		slices.SortStableFunc(person.Agents, func(x, y overview.Agent) int { return away(x) - away(y) })
	}
	slices.SortStableFunc(everyone, func(x, y Participant) int { return away(x.Agents[0]) - away(y.Agents[0]) })
	return overview.FirstAs(everyone, b.rows, func(person Participant) overview.Person {
		return overview.Person{Handle: person.Handle, Agents: overview.FirstAs(person.Agents, b.rows, b.rosterLine)}
	})
}

func (b builder) rosterLine(line overview.Agent) overview.Agent {
	record := b.Roster().Agent(line.Agent)
	var holds, lapsed []string
	for _, claim := range b.ClaimsOf(record) {
		if b.lapse(claim) == "" {
			holds = append(holds, claim.Task)
		} else {
			lapsed = append(lapsed, claim.Task)
		}
	}
	line.Claims, line.Lapsed = firstNames(holds), firstNames(lapsed)
	line.Role, line.Model, line.Activity = oneLine(line.Role), oneLine(line.Model), oneLine(line.Activity)
	if activity := record.Activity; activity != nil && activity.ETA > 0 {
		line.Until = activity.Since.Add(activity.ETA)
	}
	if record.Job != nil && !b.Now.Time.IsZero() { // The page shows none, and must read no task here.
		line.Job = b.job(record, slices.Contains(holds, record.Job.Task))
	}
	return line
}

func (b builder) job(agent *presence.Agent, holds bool) *overview.Job {
	doing, trouble := agent.Job.Say(holds, b.Now.Time)
	job := &overview.Job{Doing: doing, Trouble: excerpt(trouble)}
	for _, task := range b.Board().Tasks() {
		if task.FinishedBy == agent.ID && task.Status == claims.Done {
			job.Done++
		} else if task.FinishedBy == agent.ID && task.Status == claims.Failed {
			job.Failed = append(job.Failed, task.ID)
		}
	}
	job.Failed = firstNames(job.Failed)
	return job
}

func (b builder) conflicts() overview.List[overview.Conflict] {
	side := func(task string) string {
		for _, claim := range claims.All(b.View) {
			if claim.Task == task {
				return oneLine(task + " (" + claim.Holder + ")")
			}
		}
		return cmp.Or(oneLine(task), "the default branch")
	}
	return overview.FirstAs(landings.Collisions(b.View), b.rows, func(collision landings.Collision) overview.Conflict {
		paths := overview.FirstAs(collision.Files, overviewNames, oneLine)
		paths.Total += max(collision.More, 0)
		return overview.Conflict{Between: [2]string{side(collision.Task), side(collision.With)}, Paths: paths}
	})
}

func isOpen(flag *flags.Flag) bool { return flag.Status == flags.Open }

func (b builder) decision(flag *flags.Flag) overview.Item {
	item := overview.Item{
		Kind: overview.Decision, ID: flag.ID, From: oneLine(flag.Author), To: flag.Reviewers, Task: oneLine(flag.Task), At: flag.CreatedAt,
		Ref: overview.FlagRef(flag.ID), Revision: flag.Revision(),
		Text: excerpt(string(flag.Decision)), Why: excerpt(string(flag.Why)), Actions: b.offer(decisions.Ack, decisions.Override),
	}
	if !isOpen(flag) {
		item.Status = oneLine(flag.Review)
		if len(b.AwaitingMe(flag)) == 0 {
			item.Actions = b.offer(decisions.Override)
		}
	}
	for _, change := range list.Last(flag.History, 1) {
		item.From, item.At = oneLine(change.By), change.At
	}
	if !strings.Contains(item.Text, string(flag.Question)) {
		item.Why = excerpt("Asked: " + string(flag.Question) + "\n" + string(flag.Why))
	}
	for _, alternative := range list.First(flag.Alternatives, 2*overviewNames) {
		item.Alternatives = append(item.Alternatives, excerpt(string(alternative)))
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
	for _, waiting := range waitingOnMe(b.Reader) {
		if waiting.ID != "" && listed[waiting.ID] {
			continue
		}
		listed[waiting.ID] = true
		waits = append(waits, b.waitItem(waiting))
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
			alarms = append(alarms, b.message(message))
		} else {
			direct = append(direct, b.message(message))
		}
	}
	return overview.FirstAs(slices.Concat(alarms, escalations, waits, direct), b.rows, b.withAnswer)
}

func (b builder) waitItem(waiting Waiting) overview.Item {
	item := overview.Item{Kind: overview.Waiting, ID: waiting.ID, From: oneLine(waiting.From), Text: excerpt(waiting.Text), At: waiting.Since}
	if waiting.ID != "" {
		item.Kind, item.Ref, item.Actions = overview.Question, overview.MessageRef(waiting.ID), b.offer(messages.Answer)
	}
	return item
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
		Kind: overview.Escalation, ID: pending.ID, From: oneLine(pending.From), Text: excerpt(string(pending.Question)),
		Ref: overview.MessageRef(pending.ID), At: pending.At, Actions: b.offer(messages.Answer),
	}
	if asked, err := inbox.Find(b.View, pending.InReplyTo); err == nil {
		why, _, _ := strings.Cut(string(pending.Question), " "+asked.From+" wrote: ")
		item.Text, item.Why = excerpt(string(asked.Text)), excerpt("Your worker: "+why)
	}
	return item
}

func (b builder) message(message inbox.Entry) overview.Item {
	item := overview.Item{
		Kind: overview.Message, ID: message.ID, From: oneLine(message.From), Task: oneLine(message.Subject), Text: excerpt(string(message.Text)),
		Ref: overview.MessageRef(message.ID), At: message.At, Actions: b.offer(messages.Ack),
	}
	switch message.Kind {
	case inbox.Override:
		item.Kind = overview.Overridden
		// The notice of the override in force stands for the flag, in the flag's own words.
		if flag := messages.OverrideNoticed(b.Reader, message.Message); flag != nil {
			item = b.decision(flag)
			item.Kind, item.Actions = overview.Overridden, b.offer(decisions.Ack, decisions.Override)
		}
	case inbox.LeaseLost:
		item.Kind = overview.LeaseLost
	case inbox.Conflict:
		item.Kind = overview.Collision
	case inbox.Question:
		item.Kind, item.Actions = overview.Question, b.offer(messages.Answer, messages.Ack)
	case inbox.Note, inbox.Answer:
		item.Actions = b.offer(messages.Ack, messages.Answer)
	default:
	}
	return item
}
