package claims

import (
	"slices"
	"strings"

	"collab/gitstate/tree"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// OpenTitled returns the unfinished task with a title, in any letter case and spacing, or nil.
func (g *graph) OpenTitled(title string) *Task {
	key := text.Fold(title)
	return list.Find(g.tasks, func(task *Task) bool { return (task.Open() || task.Status == Review) && text.Fold(task.Title) == key })
}

// MaySplit checks that a task is open, and that nobody but the actor is at work on it.
func (b Board) MaySplit(actor Actor, id string) (*Task, error) {
	task, err := b.Task(id)
	switch {
	case err != nil:
		return nil, err
	case !task.Open():
		return nil, finished(task)
	case b.taken(task.key) && !b.Claim(id).HeldBy(actor):
		return nil, b.heldByAnother(task, actor)
	default:
		return task, nil
	}
}

// Split adds parts that take a task's place, dependencies and dependents; inOrder has each come after
// the one before. The caller then ends the whole, which is returned as it now stands.
func Split(tx *tree.Tx, now lease.Now, by string, task *Task, titles []string, inOrder bool) (whole *Task, parts []*Task, err error) {
	drafts := list.Map(titles, func(title string) Task {
		return Task{
			Title: tree.Text(strings.TrimSpace(title)), PartOf: task.ID, Body: task.Body, Type: task.Type, Priority: task.Priority,
			Category: task.Category, Labels: task.Labels, For: task.For, Paths: task.Paths, Contributors: task.Contributors, Ideas: task.Ideas,
			Notes: task.Notes, Rework: task.Rework,
		}
	})
	if parts, err = Add(tx, now, by, drafts); err != nil {
		return nil, nil, err
	}
	for i := range parts {
		parts[i] = Update(tx, parts[i], func(part *Task) {
			part.Order, part.After = task.Order, task.After
			if inOrder && i > 0 {
				part.After = append(slices.Clip(task.After), parts[i-1].ID)
			}
		})
	}
	for _, dependent := range Read(&tx.View, now).Dependents(task.ID) {
		// What is finished was built on the whole, and stays so.
		if !dependent.Status.Settled() {
			Update(tx, dependent, func(t *Task) {
				t.After = append(list.Keep(t.After, func(id string) bool { return Key(id) != task.key }), IDs(parts)...)
			})
		}
	}
	return Update(tx, task, func(t *Task) { t.Parts = IDs(parts) }), parts, nil
}
