package claims

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// Normalize refuses a task that must not reach the branch, and gives its id, type and labels their one spelling.
func (t *Task) Normalize() (err error) {
	rest := strings.Join(slices.Concat([]string{t.ID, t.Category}, t.Paths, t.After, t.Labels), "\n")
	if err := cmp.Or(text.Require("the title", string(t.Title)), text.Check("the description", string(t.Body)), text.Check("the task", rest)); err != nil {
		return err
	}
	if t.ID != "" {
		if t.ID, err = ParseID(t.ID); err != nil {
			return err
		}
	}
	if t.Type, err = ParseType(string(t.Type)); err != nil {
		return err
	}
	t.Labels, err = ParseLabels(t.Labels)
	return err
}

// Add stores new tasks, and returns them with their ids. A draft's After may name tasks, old or
// new, by id or by title.
func Add(tx *tree.Tx, now lease.Now, by string, drafts []Task) ([]*Task, error) {
	added, err := Read(&tx.View, now).prepare(now, by, drafts)
	for _, task := range added {
		task.save(tx)
	}
	return added, err
}

// prepare checks drafts, and makes tasks of them that are ready to be saved.
func (g *graph) prepare(now lease.Now, by string, drafts []Task) ([]*Task, error) {
	if len(g.tasks)+len(drafts) > MaxTasks {
		return nil, fault.New(fault.TooLarge, "That would make %d tasks; a session holds at most %d.", len(g.tasks)+len(drafts), MaxTasks).
			WithHint("Add fewer, or start another session with --branch NAME.")
	}
	size := g.textSize
	for i := range drafts {
		size += drafts[i].textSize()
	}
	if size > maxBacklogText {
		return nil, fault.New(fault.TooLarge, "The tasks' texts together would be over the limit of %s.", text.Size(maxBacklogText)).
			WithHint("Shorten the descriptions, or start another session with --branch NAME.")
	}
	added, err := g.identify(drafts)
	if err != nil {
		return nil, err
	}
	names := g.names(added)
	for i, task := range added {
		if task.After, err = names.resolve(task); err != nil {
			return nil, err
		}
		task.Order, task.CreatedBy, task.CreatedAt = g.lastOrder+1+i, by, now.Second()
	}
	if err := names.refuseCycle(added); err != nil {
		return nil, err
	}
	return added, nil
}

// identify makes a task of each draft, with an id that is free whatever its letter case.
func (g *graph) identify(drafts []Task) ([]*Task, error) {
	added, taken, last := make([]*Task, len(drafts)), map[string]bool{}, g.lastNumber
	for i, task := range drafts {
		added[i] = &task
		if err := task.Normalize(); err != nil {
			return nil, err
		}
		if task.ID == "" {
			continue
		}
		task.key = Key(task.ID)
		if _, unreadable := g.unreadable[task.key]; unreadable || taken[task.key] || g.byKey[task.key] != nil {
			return nil, fault.New(fault.Invalid, "The id %s is already taken, so %q cannot have it.", task.ID, text.Line(string(task.Title), 60)).
				WithHint("Choose another id, or change that task with `collab task edit %s`.", task.ID)
		}
		taken[task.key] = true
		if n, numbered := number(task.key); numbered {
			last = max(last, n)
		}
	}
	for _, task := range added {
		if task.ID == "" {
			last++
			task.ID = "T" + strconv.Itoa(last)
			task.key = task.ID
		}
	}
	return added, nil
}

// names finds tasks among the stored ones and some that are about to be.
type names struct {
	*graph
	// listed are those that are about to be stored, in their order, and changed has them by key.
	listed  []*Task
	changed map[string]*Task
	byTitle map[string][]*Task
}

func (g *graph) names(changed []*Task) *names {
	n := &names{graph: g, listed: changed, changed: make(map[string]*Task, len(changed))}
	for _, task := range changed {
		n.changed[task.key] = task
	}
	return n
}

func (n *names) find(id string) *Task { return cmp.Or(n.changed[Key(id)], n.Find(id)) }

func (n *names) titled(title string) []*Task {
	if n.byTitle == nil {
		n.byTitle = map[string][]*Task{}
		for _, task := range n.listed {
			key := text.Fold(task.Title)
			n.byTitle[key] = append(n.byTitle[key], task)
		}
		for _, task := range n.tasks {
			// A title means the task beside it in the same list, before an older one.
			key := text.Fold(task.Title)
			if known := n.byTitle[key]; n.changed[task.key] == nil && (known == nil || n.changed[known[0].key] == nil) {
				n.byTitle[key] = append(known, task)
			}
		}
	}
	return n.byTitle[text.Fold(title)]
}

// meant returns the task with an id, or else those with that title.
func (n *names) meant(name string) []*Task {
	if task := n.find(name); task != nil {
		return []*Task{task}
	}
	return n.titled(name)
}

func (n *names) resolve(task *Task) ([]string, error) {
	var ids []string
	for _, name := range task.After {
		switch meant := n.meant(name); len(meant) {
		case 0:
			return nil, fault.New(fault.NotFound, "%q is to come after %s, but there is no such task.", text.Line(string(task.Title), 60), text.Line(name, 60)).
				WithHint("See the ids with `collab task list`. If those words are part of a title, put them without brackets.")
		case 1:
			ids = append(ids, meant[0].ID)
		default:
			return nil, fault.New(fault.Invalid, "Several tasks are called %q.", text.Line(name, 60)).WithHint("Name the one you mean by its id.")
		}
	}
	return list.Distinct(ids), nil
}

// refuseCycle names a cycle through any of the tasks.
func (n *names) refuseCycle(tasks []*Task) error {
	_, cycle := list.InOrder(tasks, func(task *Task) []*Task { return list.Without(list.Map(task.After, n.find), nil) })
	if cycle != nil {
		return fault.New(fault.Invalid, "That would make a cycle: %s.", text.Line(strings.Join(IDs(cycle), " after "), 400)).WithHint("Drop one of those dependencies.")
	}
	return nil
}

// Edit stores a changed copy of a task, with the checks of a new one.
func Edit(tx *tree.Tx, now lease.Now, before, edited *Task) (err error) {
	if err := edited.Normalize(); err != nil {
		return err
	}
	if !slices.Equal(edited.After, before.After) {
		names := Read(&tx.View, now).names([]*Task{edited})
		if edited.After, err = names.resolve(edited); err != nil {
			return err
		}
		if err := names.refuseCycle([]*Task{edited}); err != nil {
			return err
		}
	}
	edited.save(tx)
	return nil
}

// Reopen makes a finished task open again.
func Reopen(tx *tree.Tx, task *Task) *Task {
	endReviewReservations(tx, task)
	return Update(tx, task, func(t *Task) {
		if t.Status == Done || t.Status == Review {
			t.HandedIn = t.Generation
		}
		t.Status, t.FinishedBy, t.FinishedAt = "", "", time.Time{}
	})
}
