package watch

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"collab/claims"
	"collab/internal/domain/inbox"
	"collab/internal/domain/overview"
	"collab/internal/domain/presence"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// section is a titled list. One that has no rows shows its hint, or is left out if it has none.
type section struct {
	title string
	total int
	rows  []row
	hint  string
	// weight is its share of a screen that cannot hold everything.
	weight int
	// aside moves it to the right half of a wide screen.
	aside bool
}

// row is one line: a label that is aligned with its neighbours', a text, and a note at the right.
type row struct {
	id                string
	label, text, note string
	details           []string
	// actions name the operations that apply to it, at a revision. target is their id, if not the row's.
	actions  []string
	revision int
	target   string
	// ref leads to all of it.
	ref overview.Ref
}

func rowsOf[T any](items []T, now time.Time, draw func(T, time.Time) row) []row {
	return list.Map(items, func(item T) row { return draw(item, now) })
}

// sections always returns the same sections in the same order, so that an index names one.
func sections(o *overview.Overview, now time.Time, filtered bool) []section {
	var agents []overview.Agent
	everyone := o.People.Hidden()
	for _, person := range o.People.Items {
		agents, everyone = append(agents, person.Agents.Items...), everyone+person.Agents.Total
	}
	tasks := func(state claims.State, weight int, hint string) section {
		column := o.Column(state)
		return section{title: column.Title, total: column.Total, rows: rowsOf(column.Items, now, taskRow), weight: weight, hint: hint}
	}
	found := func(state claims.State) section {
		if !filtered {
			return section{}
		}
		return tasks(state, 1, "")
	}
	noneReady, needsNothing := "Nothing is ready.", good("✓ ")+"Nothing needs you right now."
	if _, all := o.Progress(); all == 0 {
		noneReady = "No tasks yet. Add one, or pool ideas with collab brainstorm add."
	} else if o.Column(claims.Ready).Count > 0 {
		noneReady = "No match."
	}
	if o.Me == "" {
		needsNothing = faint("You are looking on. Run collab join to act from here.")
	}
	return []section{
		{title: "Needs you", total: o.Needs.Total, rows: rowsOf(o.Needs.Items, now, needRow), weight: 4, hint: needsNothing},
		{title: "Team", total: everyone, rows: rowsOf(agents, now, agentRow), weight: 3},
		tasks(claims.Claimed, 3, ""),
		tasks(claims.Review, 1, ""),
		tasks(claims.Ready, 3, faint(noneReady)),
		tasks(claims.Blocked, 1, ""),
		tasks(claims.Failed, 1, ""),
		found(claims.Done),
		found(claims.Cancelled),
		recapSection(o.Recap, now),
		{title: "Landing queue", total: o.Landing.Total, rows: append(list.Map(o.Bases, baseRow), rowsOf(o.Landing.Items, now, landingRow)...), weight: 1, aside: true},
		{title: "Open flags", total: o.Flags.Total, rows: rowsOf(o.Flags.Items, now, flagRow), weight: 1, aside: true},
		{title: "Predicted conflicts", total: o.Conflicts.Total, rows: rowsOf(o.Conflicts.Items, now, conflictRow), weight: 1, aside: true},
		{title: "Feed", rows: rowsOf(o.Feed, now, entryRow), weight: 2, aside: true},
	}
}

func ago(at, now time.Time) string { return when(!at.IsZero(), text.Span(now.Sub(at))+" ago") }

func safeList(items []string) string { return safe(strings.Join(items, ", ")) }

// details is a heading, a text, and those of the name and value pairs that have a value.
func details(heading, body string, facts ...string) []string {
	lines := []string{bold(heading)}
	if body != "" {
		lines = append(lines, strings.ReplaceAll(text.Terminal(body), "\t", "    "))
	}
	for fact := range slices.Chunk(facts, 2) {
		if fact[1] != "" {
			lines = append(lines, faint(fact[0]+": ")+fact[1])
		}
	}
	return lines
}

func flagRow(item overview.Item, now time.Time) row {
	return row{
		id: item.ID, actions: item.Actions, revision: item.Revision, ref: item.Ref,
		label: bold(safe(item.ID)), text: safe(item.Text), note: faint(text.Join(" ", shortName(item.From), safe(item.Task))),
		details: details(safe(text.Join(" ", item.ID, "from", item.From, text.Optional("on %s", item.Task))), item.Text,
			"Why", safe(item.Why), "Also considered", safe(strings.Join(item.Alternatives, "; ")), "Status", safe(item.Status), "Your queued answer", safe(item.QueuedAnswer),
			"Resting on it", when(item.Resting > 0, text.Count(item.Resting, "task")), "When", ago(item.Since, now)),
	}
}

func needRow(item overview.Item, now time.Time) row {
	r := flagRow(item, now)
	switch item.Kind {
	case inbox.Override:
		r.label = alarm("new decision")
	case inbox.LeaseLost:
		r.label = alarm("lease lost")
	case inbox.Flag:
		r.label = accent("flag " + safe(item.ID))
	case inbox.Escalation, inbox.Blocked, inbox.Conflict:
		r.label = warn(string(item.Kind))
	default:
		r.label = accent(safe(string(item.Kind)))
	}
	if item.QueuedAnswer != "" {
		r.note = warn("your answer is queued")
	}
	if r.id == "" {
		r.id = item.From
	}
	return r
}

func agentRow(agent overview.Agent, now time.Time) row {
	dot, state := good("●"), safe(string(agent.State))
	switch left := agent.Until.Sub(now); {
	case agent.State == presence.Offline:
		dot, state = faint("○"), faint(text.Join(", ", state, ago(agent.LastSeen, now)))
	case agent.State == presence.Blocked:
		dot, state = alarm("●"), alarm(text.Join(" on ", state, safe(agent.BlockedOn)))
	case !agent.Until.IsZero() && left < 0:
		dot, state = warn("●"), warn(state+", over by "+text.Span(-left))
	case !agent.Until.IsZero():
		dot, state = warn("●"), warn(state+", "+text.Span(left)+" to go")
	default:
		state = faint(state)
	}
	about := safe(text.Join(", ", agent.Role, agent.Model))
	var job, trouble string
	if j := agent.Job; j != nil {
		job = text.Join(", ", "runner: "+safe(j.Doing), fmt.Sprint(j.Done, " done"), when(len(j.Failed) > 0, alarm("gave up "+safeList(j.Failed))))
		trouble = warn(safe(j.Trouble))
	}
	return row{
		id: agent.Agent, label: dot + " " + safe(agent.Agent), note: state,
		text: text.Join(" ", bold(safeList(agent.Claims)), when(len(agent.Lapsed) > 0, alarm(safeList(agent.Lapsed)+" expired")), job, trouble, safe(agent.Activity), when(agent.Activity == "", faint(about))),
		details: details(safe(agent.Agent), agent.Activity, "State", state, "Holds", safeList(agent.Claims), "Expired", safeList(agent.Lapsed),
			"Job", job, "Trouble", trouble, "Role", safe(agent.Role), "Model", safe(agent.Model), "Last seen", ago(agent.LastSeen, now)),
	}
}

func taskRow(task overview.Task, now time.Time) row {
	lease := alarm(safe(task.Lapsed))
	if task.Lapsed == "" && !task.ExpiresAt.IsZero() {
		lease = faint(text.Span(task.ExpiresAt.Sub(now)) + " left")
	}
	priority := when(task.Priority != 0, fmt.Sprint(task.Priority))
	return row{
		id: task.ID, ref: task.Ref, actions: task.Actions, label: bold(safe(task.ID)), text: safe(task.Title),
		note: text.Join("  ", when(len(task.Rework) > 0, alarm("rework")), when(task.Critical, warn("critical path")),
			when(task.Priority > 0, "↑"+priority), when(task.Type != claims.Coding, faint(safe(string(task.Type)))),
			faint(text.Optional("after %s", safe(text.List(task.BlockedBy, 4)))), accent(shortName(task.Who)), lease),
		details: details(safe(task.ID+" "+task.Title), task.Body, "State", string(task.State), "Who", text.Join(", ", safe(task.Who), lease), "Type", safe(string(task.Type)),
			"Priority", priority, "Waits for", safeList(task.BlockedBy), "Labels", safeList(task.Labels), "Latest note", safe(task.Note)),
	}
}

func landingRow(l overview.Landing, now time.Time) row {
	return row{
		id: l.Task, ref: overview.TaskRef(l.Task), label: fmt.Sprint(l.Place, " ") + bold(safe(l.Task)), text: safe(l.Title), note: text.Join("  ", accent(shortName(l.Holder)), faint(string(l.Stage))),
		details: details(safe(l.Task+" "+l.Title), "", "Who", safe(l.Holder), "Stage", string(l.Stage), "For", safe(l.Onto), "Queued", ago(l.Since, now)),
	}
}

func conflictRow(conflict overview.Conflict, _ time.Time) row {
	between := safe(conflict.Between[0] + " and " + conflict.Between[1])
	paths := safeList(conflict.Paths.Items) + when(conflict.Paths.Hidden() > 0, fmt.Sprintf(" and %d more", conflict.Paths.Hidden()))
	return row{id: between, text: between, note: warn(paths), details: details(between, "", "Will collide in", paths)}
}

func entryRow(entry overview.Entry, now time.Time) row {
	sentence := safe(entry.By + " " + entry.Text)
	return row{
		id:    entry.At.String() + sentence,
		label: faint(fmt.Sprintf("%3s", text.Span(now.Sub(entry.At)))), text: accent(safe(entry.By)) + " " + safe(entry.Text),
		details: details(ago(entry.At, now), sentence),
	}
}
