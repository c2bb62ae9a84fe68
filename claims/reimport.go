package claims

import (
	"slices"
	"strings"

	"collab/gitstate"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/text"
)

// Imported is what became of a list.
type Imported struct {
	Added []*Task
	// Known are the tasks that items of the list turned out to be.
	Known []*Task
}

// Import is Add for a list that may have been imported before. A task that the team already has
// is left as it is, except that it comes to wait for any new task that the list puts before it.
func Import(tx *gitstate.Tx, now lease.Now, by string, drafts []Task) (result Imported, err error) {
	drafts = withSources(drafts)
	matches := Read(&tx.View, now).match(drafts)
	knownAs := map[string]string{}
	for i, match := range matches {
		if match != nil {
			result.Known, knownAs[titleKey(string(drafts[i].Title))] = append(result.Known, match), match.ID
		}
	}
	var fresh []Task
	for i, draft := range drafts {
		if matches[i] != nil {
			continue
		}
		draft.After = slices.Clone(draft.After)
		for j, name := range draft.After {
			if id, known := knownAs[titleKey(name)]; known {
				draft.After[j] = id
			}
		}
		fresh = append(fresh, draft)
	}
	if result.Added, err = Add(tx, now, by, fresh); err != nil || len(fresh) == 0 {
		return result, err
	}
	return result, waitForNew(tx, now, drafts, matches, result.Added)
}

func waitForNew(tx *gitstate.Tx, now lease.Now, drafts []Task, matches, added []*Task) error {
	newIDs := map[string]string{}
	for _, task := range added {
		newIDs[titleKey(string(task.Title))], newIDs[titleKey(task.ID)] = task.ID, task.ID
	}
	g := Read(&tx.View, now).graph
	var changed []*Task
	for i, match := range matches {
		if match == nil || !match.Open() {
			continue
		}
		after := slices.Clip(match.After)
		for _, name := range drafts[i].After {
			if id, isNew := newIDs[titleKey(name)]; isNew {
				after = append(after, id)
			}
		}
		if len(after) > len(match.After) {
			changed = append(changed, Update(tx, match, func(t *Task) { t.After = after }))
		}
	}
	return g.names(changed).refuseCycle(changed)
}

func digest(s string) string { return text.Digest(s, 6) }

// withSources marks each draft with what it is called (its id, or else its title) and, after a
// dot, where it stands: under which heading, and before which other item.
func withSources(drafts []Task) []Task {
	parents := map[string]string{}
	for _, draft := range slices.Backward(drafts) {
		for _, name := range draft.After {
			parents[titleKey(name)] = titleKey(string(draft.Title))
		}
	}
	drafts = slices.Clone(drafts)
	for i, draft := range drafts {
		title := titleKey(string(draft.Title))
		switch place := titleKey(draft.Category) + "\n" + parents[title]; {
		case draft.ID != "":
			drafts[i].Source = digest("id " + Key(draft.ID))
		case place == "\n":
			drafts[i].Source = digest(title)
		default:
			drafts[i].Source = digest(title) + "." + digest(place)
		}
	}
	return drafts
}

// match returns, for each draft, the task that it already is, or nil. A title in another place is
// the same task moved if the list has been seen before, and otherwise a namesake: "Add tests".
func (g *graph) match(drafts []Task) []*Task {
	bySource, byName := map[string]*Task{}, map[string][]*Task{}
	for _, task := range g.tasks {
		bySource[task.Source] = task
		name, _, _ := strings.Cut(task.Source, ".")
		byName[name] = append(byName[name], task)
		if title := digest(titleKey(string(task.Title))); title != name {
			byName[title] = append(byName[title], task)
		}
	}
	matches, taken := make([]*Task, len(drafts)), map[*Task]bool{}
	for i, draft := range drafts {
		if matches[i] = bySource[draft.Source]; matches[i] != nil {
			taken[matches[i]] = true
		}
	}
	seenBefore := len(taken) > 0
	for i, draft := range drafts {
		if matches[i] != nil {
			continue
		}
		name, _, placed := strings.Cut(draft.Source, ".")
		candidates := byName[name]
		if existing := g.Find(draft.ID); existing != nil && titleKey(string(existing.Title)) == titleKey(string(draft.Title)) {
			candidates = []*Task{existing}
		}
		if j := slices.IndexFunc(candidates, func(task *Task) bool {
			return !taken[task] && (seenBefore || !placed || !strings.Contains(task.Source, "."))
		}); j >= 0 {
			matches[i], taken[candidates[j]] = candidates[j], true
		}
	}
	return matches
}

// Unnumbered returns the tasks as drafts, to be imported into a session whose ids may be taken.
func Unnumbered(v *gitstate.View) []Task {
	var drafts []Task
	for _, task := range Read(v, lease.Now{}).Tasks() {
		result, _ := task.Results()
		drafts = append(drafts, Task{
			Title: task.Title, Body: task.Body, Type: task.Type, Priority: task.Priority, Category: task.Category,
			Paths: task.Paths, Status: task.Status, Result: result, Notes: task.Notes,
		})
	}
	return drafts
}
