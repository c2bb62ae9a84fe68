package claims

import (
	"cmp"
	"slices"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// ImportTerms say how a list relates to the tasks that the team has.
type ImportTerms struct {
	// Prefix goes before every id of the list.
	Prefix string
	// Foreign says that the list's ids are another tool's, so that an id which is not in the list
	// can only mean a task that was imported under it.
	Foreign bool
	// SameIDs says that a task with an item's id is that item, whatever its title.
	SameIDs bool
	// DropMissing leaves out dependencies on tasks that do not exist.
	DropMissing bool
	// MayClose, if set, lets the import close the tasks that the list has closed, if it agrees.
	MayClose func(*Task) bool
}

// Imported is what became of a list.
type Imported struct {
	// Number names the import, to undo it. It is zero if nothing changed.
	Number int
	Added  []*Task
	// Known are the tasks that items of the list turned out to be. Of those that the list has
	// closed, Closed were closed now and Held were not, since someone is at work on them.
	Known, Closed, Held []*Task
	// Waiting are the known tasks that now wait for one of the added.
	Waiting []*Task
	// Retitled are the items whose tasks keep another title.
	Retitled []*Task
	// Missing are the dependencies that were left out.
	Missing []string
}

// Import is Add for a list that may have been imported before. A task that the team already has
// is left as it is, except that it comes to wait for any new task that the list puts before it,
// and is closed if the list has closed it.
func Import(tx *tree.Tx, now lease.Now, by string, drafts []Task, terms ImportTerms) (result Imported, err error) {
	board := Read(&tx.View, now)
	drafts = withPrefix(drafts, terms.Prefix)
	markSources(drafts)
	matches := board.match(drafts)
	if !terms.SameIDs {
		if err := refuseClash(drafts, matches); err != nil {
			return result, err
		}
	}
	result.Known = list.Without(matches, nil)
	if result.Missing, err = board.bind(drafts, matches, terms); err != nil {
		return result, err
	}
	var fresh []Task
	for i, draft := range drafts {
		if matches[i] == nil {
			fresh = append(fresh, draft)
		} else if retitled(&draft, matches[i]) {
			draft.ID = matches[i].ID
			result.Retitled = append(result.Retitled, &draft)
		}
	}
	if result.Added, err = board.prepare(now, by, fresh); err != nil {
		return result, err
	}
	number := board.LastImport() + 1
	for _, task := range result.Added {
		task.mark(ImportMark{Number: number, Added: true, Closed: !task.Open()})
	}
	changed := board.follow(&result, ImportMark{Number: number}, drafts, matches, terms)
	all := slices.Concat(result.Added, changed)
	if err := board.names(all).refuseCycle(changed); err != nil {
		return result, err
	}
	for _, task := range result.Closed {
		task.FinishedBy, task.FinishedAt = by, now.Second()
		board.dropClaim(tx, task)
	}
	for _, task := range all {
		task.save(tx)
		result.Number = number
	}
	return result, nil
}

// withPrefix returns copies of the drafts, with the prefix before their ids and wherever they name each other.
func withPrefix(drafts []Task, prefix string) []Task {
	drafts = slices.Clone(drafts)
	own := map[string]string{}
	for i, draft := range drafts {
		if draft.ID != "" && prefix != "" {
			drafts[i].ID = prefixed(prefix, draft.ID)
			own[Key(draft.ID)] = drafts[i].ID
		}
	}
	for i, draft := range drafts {
		drafts[i].After = list.Map(draft.After, func(name string) string { return cmp.Or(own[Key(name)], name) })
	}
	return drafts
}

func prefixed(prefix, id string) string {
	if parsed, err := ParseID(id); err == nil {
		id = parsed
	}
	return prefix + "-" + id
}

// bind rewrites the drafts' dependencies on tasks that the team has as their ids.
func (g *graph) bind(drafts []Task, matches []*Task, terms ImportTerms) (missing []string, err error) {
	ids, titles, unnumbered := map[string]bool{}, map[string]*Task{}, 0
	for i, draft := range drafts {
		if draft.ID != "" {
			ids[Key(draft.ID)] = true
		} else if matches[i] == nil {
			unnumbered++
		}
		if _, repeated := titles[text.Fold(draft.Title)]; !repeated || draft.ID == "" {
			titles[text.Fold(draft.Title)] = matches[i]
		}
	}
	stored := g.names(nil)
	for i, draft := range drafts {
		drafts[i].After = nil
		for _, name := range draft.After {
			match, isTitle := titles[text.Fold(name)]
			n, isNumber := number(Key(name))
			switch outside := g.outside(name, terms); {
			case ids[Key(name)], isTitle && match == nil:
			case isTitle:
				name = match.ID
			case outside != nil:
				name = outside.ID
			// A typed list may name a task by its title, or by the id that one of its own items is about to get.
			case !terms.Foreign && (len(stored.titled(name)) > 0 || isNumber && n > g.lastNumber && n <= g.lastNumber+unnumbered):
			case terms.DropMissing || !draft.Open() || matches[i] != nil:
				missing = append(missing, name)
				continue
			default:
				return nil, fault.New(fault.NotFound, "%q is to come after %s, but there is no such task in the list or from an earlier one.",
					text.Line(string(draft.Title), 60), text.Line(name, 60)).
					WithHint("Import that task too, or leave such dependencies out with --drop-missing. If those words are part of a title, put them without brackets.")
			}
			drafts[i].After = append(drafts[i].After, name)
		}
	}
	return list.Distinct(missing), nil
}

// outside finds the task that an id means which is not in the list.
func (g *graph) outside(id string, terms ImportTerms) *Task {
	if terms.Prefix != "" {
		if task := g.Find(prefixed(terms.Prefix, id)); task != nil {
			return task
		}
	}
	task := g.Find(id)
	if task == nil || terms.SameIDs {
		return task
	}
	// Any list may have a T4, so one that needed a prefix does not mean the team's.
	_, isNumber := number(task.key)
	if terms.Prefix != "" && (isNumber || terms.Foreign) || terms.Foreign && task.Source != idSource(id) {
		return nil
	}
	return task
}

// follow returns changed copies of the known tasks that the list has closed or given new dependencies.
func (b Board) follow(result *Imported, mark ImportMark, drafts []Task, matches []*Task, terms ImportTerms) (changed []*Task) {
	added := b.names(result.Added)
	for i, match := range matches {
		if match == nil || match.Status.Settled() {
			continue
		}
		task, mark := *match, mark
		for _, name := range drafts[i].After {
			if meant := added.meant(name); len(meant) > 0 && added.changed[meant[0].key] != nil && match.Open() {
				mark.After = append(mark.After, meant[0].ID)
			}
		}
		// What the team reopened after an import had closed it stays open.
		closes := drafts[i].Status.Settled() && terms.MayClose != nil && !slices.ContainsFunc(match.Imports, func(m ImportMark) bool { return m.Closed })
		if closes && (b.taken(match.key) || match.Status == Review || !terms.MayClose(match)) {
			result.Held = append(result.Held, match)
		} else if closes {
			mark.Closed, mark.Was, task.Status = true, match.Status, drafts[i].Status
			task.noteEnd(b.Claim(task.ID), "")
			result.Closed = append(result.Closed, &task)
		}
		if !mark.Closed && mark.After != nil {
			result.Waiting = append(result.Waiting, &task)
		}
		if mark.Closed || mark.After != nil {
			task.After = slices.Concat(task.After, mark.After)
			task.mark(mark)
			changed = append(changed, &task)
		}
	}
	return changed
}
