package views

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"collab/claims"
	"collab/internal/domain/inbox"
	"collab/internal/domain/overview"
	"collab/internal/feature/messages"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/state/view"
)

func (b builder) details(r *ops.Reading, refs []overview.Ref) map[overview.Ref]overview.Detail {
	details := map[overview.Ref]overview.Detail{}
	for _, ref := range refs {
		var d detail
		var err error
		kind, id := ref.Split()
		switch kind {
		case overview.OfFlag:
			err = b.describeFlag(&d, id)
		case overview.OfMessage:
			err = b.describeMessage(&d, id)
		default:
			err = b.describeTask(&d, id)
		}
		if err != nil {
			d.Problem = fault.From(err).Message
		} else if kind != overview.OfMessage {
			d.History, d.Partial = b.history(r, ref)
		}
		details[ref] = d.Detail
	}
	return details
}

// detail leaves out what is empty.
type detail struct{ overview.Detail }

func (d *detail) fact(name string, values ...string) {
	if given := list.Without(values, ""); len(given) > 0 {
		d.Facts = append(d.Facts, overview.Fact{Name: name, Values: given})
	}
}

func (d *detail) tasks(name string, ids ...string) {
	if given := list.Without(ids, ""); len(given) > 0 {
		d.Facts = append(d.Facts, overview.Fact{Name: name, Values: given, Tasks: true})
	}
}

func (d *detail) passage(title, text, by string, at time.Time) {
	if text != "" {
		d.Passages = append(d.Passages, overview.Passage{Title: title, Text: text, By: by, At: at})
	}
}

func (b builder) describeTask(d *detail, id string) error {
	board := b.Board()
	task, err := board.Task(id)
	if err != nil {
		return err
	}
	card, whole := b.card(board, task, b.taskActions(board.State(task))), view.NewTask(b.Reader, task)
	card.Title, card.Body = whole.Title, ""
	d.Task = &card
	d.fact("For", task.For)
	d.tasks("After", task.After...)
	d.tasks("Before", whole.Dependents...)
	d.tasks("Part of", task.PartOf)
	d.tasks("Split into", task.Parts...)
	d.fact("Paths", task.Paths...)
	d.fact("Category", task.Category)
	d.fact("Lands on", task.Base)
	d.fact("Proposed by", task.Contributors...)
	d.fact("Added by", task.CreatedBy)
	d.fact("Cost", text.Dollars(task.Cost))
	d.passage("Description", whole.Body, "", time.Time{})
	d.passage("Result", whole.Result, task.FinishedBy, task.FinishedAt)
	d.passage("Result before the override, which no longer holds", whole.OutdatedResult, "", time.Time{})
	for _, input := range whole.Inputs {
		d.passage("Result of "+input.Task, input.Result, "", time.Time{})
	}
	for _, note := range task.Notes {
		d.passage("Note", string(note.Text), note.By, note.At)
	}
	for _, flag := range whole.Decisions {
		d.Decisions = append(d.Decisions, shorten(b.decision(&flag)))
	}
	d.Values = map[string]string{
		"title": whole.Title, "body": whole.Body, "after": strings.Join(task.After, ", "), "type": string(task.Type), "priority": strconv.Itoa(task.Priority),
		"category": task.Category, "paths": strings.Join(task.Paths, "\n"), "labels": strings.Join(task.Labels, ", "), "for": task.For,
	}
	return nil
}

func (b builder) describeFlag(d *detail, id string) error {
	flag, err := b.Flags().Find(id)
	if err != nil {
		return err
	}
	d.Item = new(b.decision(flag))
	d.tasks("Task", flag.Task)
	d.fact("Reviewers", flag.Reviewers...)
	d.tasks("An override reworks", claims.IDs(b.RestingOn(flag))...)
	d.tasks("Not yet acknowledged for", flag.Awaiting...)
	for _, change := range slices.Backward(flag.History) {
		d.passage("Replaced", strings.TrimSpace(string(change.Previous+"\n"+change.PreviousWhy)), change.By, change.At)
	}
	return nil
}

func (b builder) describeMessage(d *detail, id string) error {
	message, err := inbox.Find(b.View, id)
	if err != nil {
		return err
	}
	item := b.message(message)
	switch {
	case message.Kind == inbox.Escalation, inbox.Pending(b.View, message.Number):
		item.Actions = b.offer(messages.Answer)
	case message.Kind == inbox.Question:
		item.Status = "answered"
	}
	d.Item = new(b.withAnswer(item))
	d.fact("To", message.Recipients()...)
	d.fact("Acknowledged by", inbox.AckedBy(b.View, message.Number)...)
	for _, other := range messages.ThreadOf(b.View, message) {
		if other.Number < message.Number {
			d.passage("Earlier", string(other.Text), other.From, other.At)
		} else if other.Number > message.Number {
			d.passage("Reply", string(other.Text), other.From, other.At)
		}
	}
	return nil
}

// history has a task's or a flag's events.
func (b builder) history(r *ops.Reading, ref overview.Ref) (entries []overview.Entry, partial bool) {
	_, id := ref.Split()
	updates, partial := r.Recall("")
	for _, update := range updates {
		if update.Subject == id && b.subjectOf(update.Event) == ref {
			entries = append(entries, b.entry(update))
			if update.Kind == "added" || update.Kind == "flagged" {
				return entries, false
			}
		}
	}
	return entries, partial
}
