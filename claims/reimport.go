package claims

import (
	"slices"
	"strings"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/text"
)

func digest(s string) string { return text.Digest(s, 6) }

func idSource(id string) string { return digest("id " + Key(id)) }

// markSources marks each draft with what it is called (its id, or else its title) and, after a
// dot, where it stands: under which heading, and before which other item.
func markSources(drafts []Task) {
	parents := map[string]string{}
	for _, draft := range slices.Backward(drafts) {
		for _, name := range draft.After {
			parents[text.Fold(name)] = text.Fold(draft.Title)
		}
	}
	for i, draft := range drafts {
		title := text.Fold(draft.Title)
		switch place := text.Fold(draft.Category) + "\n" + parents[title]; {
		case draft.ID != "":
			drafts[i].Source, drafts[i].SourceTitle = idSource(draft.ID), digest(title)
		case place == "\n":
			drafts[i].Source = digest(title)
		default:
			drafts[i].Source = digest(title) + "." + digest(place)
		}
	}
}

// match returns, for each draft, the task that it already is, or nil. A title in another place is
// the same task moved if the list has been seen before, and otherwise a namesake: "Add tests".
func (g *graph) match(drafts []Task) []*Task {
	bySource, byName := map[string]*Task{}, map[string][]*Task{}
	for _, task := range g.tasks {
		bySource[task.Source] = task
		name, _, _ := strings.Cut(task.Source, ".")
		byName[name] = append(byName[name], task)
		if title := digest(text.Fold(task.Title)); title != name {
			byName[title] = append(byName[title], task)
		}
	}
	matches, taken := make([]*Task, len(drafts)), map[*Task]bool{}
	for i, draft := range drafts {
		matches[i] = bySource[draft.Source]
		if draft.ID != "" {
			matches[i] = g.Find(draft.ID)
		}
		if matches[i] != nil {
			taken[matches[i]] = true
		}
	}
	seenBefore := len(taken) > 0
	for i, draft := range drafts {
		if matches[i] != nil || draft.ID != "" {
			continue
		}
		name, _, placed := strings.Cut(draft.Source, ".")
		candidates := byName[name]
		if j := slices.IndexFunc(candidates, func(task *Task) bool {
			return !taken[task] && (seenBefore || !placed || !strings.Contains(task.Source, "."))
		}); j >= 0 {
			matches[i], taken[candidates[j]] = candidates[j], true
		}
	}
	return matches
}

// retitled reports whether an item with an id has neither its task's title nor the one that it was imported with.
func retitled(draft, task *Task) bool {
	return draft.ID != "" && draft.SourceTitle != digest(text.Fold(task.Title)) && draft.SourceTitle != task.SourceTitle
}

// refuseClash tells a task that was retitled in its source from another list's task of the same id.
// It was retitled if it came from a list, most of the ids still have their titles, and its new
// title was not another id's, as it is when a list has been renumbered.
func refuseClash(drafts []Task, matches []*Task) error {
	var differing []int
	same, titles := 0, map[string]bool{}
	for i, match := range matches {
		if match == nil || drafts[i].ID == "" {
			continue
		}
		if retitled(&drafts[i], match) {
			differing = append(differing, i)
			titles[digest(text.Fold(match.Title))], titles[match.SourceTitle] = true, true
		} else {
			same++
		}
	}
	renumbered := slices.ContainsFunc(drafts, func(draft Task) bool { return draft.ID != "" && titles[draft.SourceTitle] })
	for _, i := range differing {
		if same <= len(differing) || renumbered || matches[i].Source != drafts[i].Source {
			return fault.New(fault.Invalid, "The list calls %s %q, but the team's %s is %q.",
				matches[i].ID, text.Line(string(drafts[i].Title), 60), matches[i].ID, text.Line(string(matches[i].Title), 60)).
				WithHint("If this is another list, give its ids a prefix with --prefix NAME. If they are the same tasks, retitled, give --same-ids.")
		}
	}
	return nil
}

// Unnumbered returns the tasks as drafts, to be imported into a session whose ids may be taken.
func Unnumbered(v *tree.View) []Task {
	var drafts []Task
	for _, task := range Read(v, lease.Now{}).Tasks() {
		result, _ := task.Results()
		drafts = append(drafts, Task{
			Title: task.Title, Body: task.Body, Type: task.Type, Priority: task.Priority, Category: task.Category,
			Labels: task.Labels, For: task.For, Paths: task.Paths, Status: task.Status, Result: result, Notes: task.Notes,
		})
	}
	return drafts
}
