package ops

import (
	"cmp"
	"slices"
	"strings"

	"collab/claims"
	"collab/flags"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/inbox"
	"collab/internal/domain/mail"
	"collab/internal/domain/overview"
	"collab/internal/domain/presence"
)

// people lists those who are around before those who are not. Without a clock, all are around.
func (g glance) people() overview.List[overview.Person] {
	const agentsEach = 8
	roster, everyone := g.Roster(), g.Participants()
	away := func(agent AgentView) int {
		if agent.State == presence.Offline {
			return 1
		}
		return 0
	}
	for _, person := range everyone {
		slices.SortStableFunc(person.Agents, func(a, b AgentView) int { return away(a) - away(b) })
	}
	slices.SortStableFunc(everyone, func(a, b Participant) int { return away(a.Agents[0]) - away(b.Agents[0]) })
	people := overview.First[overview.Person](nil, 0)
	for _, person := range everyone {
		people.Add(g.rows, func() overview.Person {
			shown := overview.Person{Handle: person.Handle}
			for _, agent := range person.Agents {
				shown.Agents.Add(agentsEach, func() overview.Agent { return rosterLine(agent, roster.Agent(agent.Agent).Activity) })
			}
			return shown
		})
	}
	return people
}

func rosterLine(agent AgentView, activity *presence.Activity) overview.Agent {
	line := overview.Agent{
		Name: agent.Agent, Role: brief(agent.Role), Model: brief(agent.Model), State: brief(agent.State), Note: brief(agent.Activity),
		BlockedOn: brief(agent.BlockedOn), SeenAt: agent.LastSeen, Holds: briefs(agent.Claims),
	}
	if activity != nil && activity.ETA > 0 {
		line.Until = activity.Since.Add(activity.ETA)
	}
	return line
}

func (g glance) conflicts() overview.List[overview.Conflict] {
	side := func(task string) string {
		for _, claim := range claims.All(g.View) {
			if claim.Task == task {
				return brief(task + " (" + claim.Holder + ")")
			}
		}
		return cmp.Or(brief(task), "the default branch")
	}
	conflicts := overview.First[overview.Conflict](nil, 0)
	for _, collision := range codebase.Collisions(g.View) {
		conflicts.Add(g.rows, func() overview.Conflict {
			paths := overview.List[string]{Items: []string{}, Total: max(collision.More, 0)}
			for _, file := range collision.Files {
				paths.Add(overviewNames, func() string { return brief(file) })
			}
			return overview.Conflict{Between: [2]string{side(collision.Task), side(collision.With)}, Paths: paths}
		})
	}
	return conflicts
}

func (g glance) openFlags() []*flags.Flag {
	return slices.DeleteFunc(slices.Clone(flags.Load(g.View).All), func(flag *flags.Flag) bool { return flag.Status != flags.Open })
}

func (g glance) decision(flag *flags.Flag) overview.Item {
	item := overview.Item{
		Kind: overview.Decision, ID: flag.ID, From: brief(flag.Author), To: flag.Reviewers, Task: brief(flag.Task), At: flag.CreatedAt,
		Text: excerpt(string(flag.Decision)), Why: excerpt(string(flag.Why)), Actions: g.verbs(overview.Accept, overview.Override),
	}
	if !strings.Contains(item.Text, string(flag.Question)) {
		item.Why = excerpt("Asked: " + string(flag.Question) + "\n" + string(flag.Why))
	}
	for _, alternative := range flag.Alternatives[:min(len(flag.Alternatives), 2*overviewNames)] {
		item.Alternatives = append(item.Alternatives, excerpt(string(alternative)))
	}
	return item
}

// rankedDecisions lists the open flags, those on which most work rests first.
func (g glance) rankedDecisions() (items []overview.Item) {
	for _, ranked := range flags.Rank(taskGraph{g.Board()}, g.openFlags()) {
		item := g.decision(&ranked.Flag)
		item.Resting = ranked.Dependents
		items = append(items, item)
	}
	return items
}

// needs lists what stops the viewer's own work, then who waits for them, then the decisions that
// they are to review, then other direct messages. Escalations, waits and flags are taken from the
// state, not from the notices about them, so that they go once anyone has dealt with them.
func (g glance) needs(decisions []overview.Item) overview.List[overview.Item] {
	const mostMessages = 1000
	var alarms, escalations, waits, messages []overview.Item
	listed := map[string]bool{}
	for _, pending := range mail.Waiting(g.View, g.Me.Handle) {
		listed[pending.InReplyTo] = true
		escalations = append(escalations, g.escalation(pending))
	}
	for _, waiting := range g.WaitingOnMe() {
		if waiting.ID != "" && listed[waiting.ID] {
			continue
		}
		item := overview.Item{Kind: overview.Waiting, ID: waiting.ID, From: brief(waiting.From), Text: excerpt(waiting.Text), At: waiting.Since}
		if listed[waiting.ID] = true; waiting.ID != "" {
			item.Kind, item.Actions = overview.Question, g.verbs(overview.Answer)
		}
		waits = append(waits, item)
	}
	for _, flag := range decisions {
		if slices.Contains(flag.To, g.Me.Handle) || slices.Contains(flag.To, presence.Everyone) && presence.Handle(flag.From) != g.Me.Handle {
			waits = append(waits, flag)
		}
	}
	for _, message := range g.Items(false, mostMessages).Items {
		kind := inbox.Kind(message.Kind)
		if !message.Urgent || listed[message.ID] || kind == inbox.Flag || kind == inbox.Blocked || kind == inbox.Escalation || kind == inbox.Question && !message.Pending {
			continue
		}
		if message.rank < inbox.RankDirect {
			alarms = append(alarms, g.message(message))
		} else {
			messages = append(messages, g.message(message))
		}
	}
	return overview.First(slices.Concat(alarms, escalations, waits, messages), g.rows)
}

// escalation shows the asker's own words, and the worker's as the reason.
func (g glance) escalation(pending mail.Pending) overview.Item {
	item := overview.Item{
		Kind: overview.Escalation, ID: pending.ID, From: brief(pending.From), Text: excerpt(string(pending.Question)),
		At: pending.At, Actions: g.verbs(overview.Answer),
	}
	if asked, err := inbox.Find(g.View, pending.InReplyTo); err == nil {
		why, _, _ := strings.Cut(string(pending.Question), " "+asked.From+" wrote: ")
		item.Text, item.Why = excerpt(string(asked.Text)), excerpt("Your worker: "+why)
	}
	return item
}

func (g glance) message(message Item) overview.Item {
	item := overview.Item{
		Kind: overview.Message, ID: message.ID, From: brief(message.From), Task: brief(message.Subject), Text: excerpt(message.Text),
		At: message.At, Actions: g.verbs(overview.Acknowledge),
	}
	switch inbox.Kind(message.Kind) {
	case inbox.Override:
		item.Kind = overview.Overridden
	case inbox.LeaseLost:
		item.Kind = overview.LeaseLost
	case inbox.Conflict:
		item.Kind = overview.Collision
	case inbox.Question:
		item.Kind, item.Actions = overview.Question, g.verbs(overview.Answer, overview.Acknowledge)
	case inbox.Note, inbox.Answer:
		item.Actions = g.verbs(overview.Acknowledge, overview.Answer)
	default:
	}
	return item
}

// waits lists everyone who is blocked on a teammate, and every question without an answer.
func (g glance) waits() overview.List[overview.Item] {
	waits := overview.First[overview.Item](nil, 0)
	for _, agent := range g.Roster().Agents {
		if a := agent.Activity; a != nil && a.BlockedOn != "" && !agent.Left {
			waits.Add(g.rows, func() overview.Item {
				return overview.Item{Kind: overview.Waiting, From: agent.ID, To: []string{brief(a.BlockedOn)}, Text: brief(a.Note), At: a.Since}
			})
		}
	}
	for _, question := range inbox.OpenQuestions(g.View) {
		waits.Add(g.rows, func() overview.Item {
			to := briefs(slices.Concat(question.To, question.Agents))
			return overview.Item{Kind: overview.Question, ID: question.ID, From: brief(question.From), To: to, Text: brief(question.Text), At: question.At}
		})
	}
	return waits
}
