package claims

import (
	"slices"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// Board is the tasks and claims of one state at one time. Reading it again is cheap, and needed
// after any change. Everything it returns is shared, and must not be changed.
type Board struct {
	*graph
	held *claimIndex
	now  lease.Now
}

// graph is all that follows from the tasks alone.
type graph struct {
	tasks []*Task
	byKey map[string]*Task
	// dependents maps a key to the tasks that come directly after it.
	dependents map[string][]*Task
	// available are the open tasks that wait for nothing, best first.
	available  []*Task
	chains     map[*Task]int
	stored     map[State]int
	unreadable map[string]tree.Broken
	broken     []tree.Broken
	lastNumber int
	lastOrder  int
	textSize   int
}

// Read returns the board.
func Read(v *tree.View, now lease.Now) Board {
	return Board{graph: tree.Derive(v, tasksDir, func() *graph { return readGraph(v) }), held: readClaims(v), now: now}
}

func readGraph(v *tree.View) *graph {
	records := tree.LoadAll[Task](v, tasksDir)
	g := &graph{
		tasks: make([]*Task, 0, len(records)), byKey: make(map[string]*Task, len(records)),
		dependents: map[string][]*Task{}, stored: map[State]int{}, unreadable: map[string]tree.Broken{},
	}
	for _, record := range records {
		task, key := record.Value, Key(tree.Stem(record.Path))
		if n, numbered := number(key); numbered {
			g.lastNumber = max(g.lastNumber, n)
		}
		switch {
		case task == nil:
			g.broken, g.unreadable[key] = append(g.broken, record.Broken()), record.Broken()
		case g.byKey[task.key] != nil:
			g.broken = append(g.broken, tree.Broken{Path: record.Path, Reason: "it has the same id as " + g.byKey[task.key].path})
		default:
			g.tasks, g.byKey[task.key], g.lastOrder = append(g.tasks, task), task, max(g.lastOrder, task.Order)
			g.textSize += task.textSize()
		}
	}
	slices.SortStableFunc(g.tasks, func(a, b *Task) int { return a.Order - b.Order })
	for _, task := range g.tasks {
		for _, id := range task.After {
			key := Key(id)
			g.dependents[key] = append(g.dependents[key], task)
		}
		if !task.Open() {
			g.stored[task.Status]++
		} else if len(g.Blockers(task)) == 0 {
			g.available = append(g.available, task)
		}
	}
	g.orderAvailable()
	return g
}

// Tasks returns every task, oldest first.
func (g *graph) Tasks() []*Task { return g.tasks }

// Find returns a task by any spelling of its id, or nil.
func (g *graph) Find(id string) *Task { return g.byKey[Key(id)] }

// Title is empty if there is no such task.
func (g *graph) Title(id string) string {
	if task := g.Find(id); task != nil {
		return string(task.Title)
	}
	return ""
}

// Task is Find with an error for users.
func (g *graph) Task(id string) (*Task, error) {
	if task := g.Find(id); task != nil {
		return task, nil
	}
	if broken, ok := g.unreadable[Key(id)]; ok {
		return nil, broken.Fault()
	}
	return nil, fault.New(fault.NotFound, "There is no task %s.", text.Line(Key(id), maxIDSize)).WithHint("See what there is with `collab task list`.")
}

// Dependents returns the tasks that come directly after one.
func (g *graph) Dependents(id string) []*Task { return g.dependents[Key(id)] }

// Blockers returns the ids that a task still waits for. A cancelled task holds up nothing.
func (g *graph) Blockers(task *Task) []string {
	return list.Keep(task.After, func(id string) bool {
		before := g.Find(id)
		return before == nil || !before.Status.Settled()
	})
}

// NextNumber is n for the next free id Tn.
func (g *graph) NextNumber() int { return g.lastNumber + 1 }

// Broken names the task and claim records that were set aside.
func (b Board) Broken() []tree.Broken { return slices.Concat(b.broken, b.held.broken) }

// Claim returns the claim on a task, expired or not, or nil.
func (b Board) Claim(id string) *Claim { return b.held.byKey[Key(id)].Value }

// Claims returns every readable claim, expired or not.
func (b Board) Claims() []*Claim { return b.held.all }

// taken reports whether a claim stands in the way. One that cannot be read does.
func (b Board) taken(key string) bool {
	record, claimed := b.held.byKey[key]
	return claimed && (record.Err != nil || record.Value.Standing(b.now) != lease.Expired)
}

// State says where a task stands. One whose lease has expired is ready again.
func (b Board) State(task *Task) State {
	switch {
	case !task.Open():
		return task.Status
	case b.taken(task.key):
		return Claimed
	case len(b.Blockers(task)) > 0:
		return Blocked
	default:
		return Ready
	}
}

// Ready returns the tasks that can be claimed: the most urgent first, then rework, then
// the longest chain, then the oldest.
func (b Board) Ready() []*Task {
	return list.Keep(b.available, func(task *Task) bool { return !b.taken(task.key) })
}

// Counts returns how many tasks are in each state, in time that grows only with the claims.
func (b Board) Counts() map[State]int {
	counts := map[State]int{Ready: len(b.available), Blocked: len(b.tasks) - len(b.available), Claimed: 0}
	for _, state := range []State{Review, Done, Failed, Cancelled} {
		counts[state] = b.stored[state]
		counts[Blocked] -= b.stored[state]
	}
	for key := range b.held.byKey {
		if task := b.byKey[key]; task != nil && task.Open() && b.taken(key) {
			counts[Claimed]++
			if len(b.Blockers(task)) > 0 {
				counts[Blocked]--
			} else {
				counts[Ready]--
			}
		}
	}
	return counts
}

// Unblocked returns the tasks directly after one that are ready.
func (b Board) Unblocked(id string) []*Task {
	return list.Keep(b.Dependents(id), func(task *Task) bool { return b.State(task) == Ready })
}

// IDs lists the ids of tasks, and is never nil.
func IDs(tasks []*Task) []string { return list.Map(tasks, func(task *Task) string { return task.ID }) }
