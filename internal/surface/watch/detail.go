package watch

import (
	"fmt"
	"time"

	"collab/internal/domain/overview"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// whole is all of one task, decision or message.
func whole(d overview.Detail, now time.Time) []string {
	var lines []string
	switch {
	case d.Task != nil:
		task := *d.Task
		task.Note = "" // All the notes follow.
		lines = taskRow(task, now).details
	case d.Item != nil:
		lines = flagRow(*d.Item, now).details
	default:
		return []string{alarm(safe(d.Problem))}
	}
	for _, fact := range d.Facts {
		lines = append(lines, faint(fact.Name+": ")+safeList(fact.Values))
	}
	for _, passage := range d.Passages {
		lines = append(append(lines, ""), details(safe(text.Join(", ", passage.Title, passage.By, ago(passage.At, now))), passage.Text)...)
	}
	for _, decision := range d.Decisions {
		lines = append(append(lines, ""), flagRow(decision, now).details...)
	}
	if len(d.History) > 0 {
		lines = append(append(lines, "", bold("History")), eventLines(d.History, now)...)
	}
	return append(lines, when(d.Partial, faint("There may be older events; collab log has them.")))
}

func eventLines(entries []overview.Entry, now time.Time) []string {
	return list.Map(entries, func(entry overview.Entry) string {
		r := entryRow(entry, now)
		return r.label + "  " + r.text
	})
}

func recapSection(recap overview.Recap, now time.Time) section {
	title := "So far"
	if !recap.Since.IsZero() {
		title = "Since you last looked, " + ago(recap.Since, now)
	}
	return section{title: title, weight: 1, aside: true, rows: list.Map(recap.Groups, func(group overview.Group) row {
		label := fmt.Sprint(group.Total, when(recap.Partial, "+"), " ", group.Title)
		lines := append(details(label, ""), eventLines(group.Items, now)...)
		return row{
			id: group.Title, target: recap.ID, actions: recap.Actions, label: bold(label), text: entryRow(group.Items[0], now).text,
			details: append(lines, when(group.Hidden() > 0, faint(fmt.Sprintf("and %d more", group.Hidden())))),
		}
	})}
}

func baseRow(base overview.Base) row {
	colour := warn
	switch base.Health {
	case overview.Green:
		colour = good
	case overview.Red:
		colour = alarm
	default:
	}
	said := safe(base.Branch + " " + base.Text + text.Optional("; to mend it: %s", base.Fix))
	return row{id: "base " + base.Branch, label: colour("●"), text: colour(said), details: details(said, "")}
}
