package claims

import (
	"cmp"
	"slices"
)

// orderAvailable puts the most urgent tasks first, then rework, then those that head the longest
// chains, and otherwise keeps the oldest first.
func (g *graph) orderAvailable() {
	type ranked struct {
		*Task
		rework, chain int
	}
	g.chains = map[*Task]int{}
	order := make([]ranked, len(g.available))
	for i, task := range g.available {
		order[i] = ranked{task, min(len(task.Rework), 1), g.measureChain(task)}
	}
	slices.SortStableFunc(order, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), b.rework-a.rework, b.chain-a.chain)
	})
	for i := range order {
		g.available[i] = order[i].Task
	}
}

func (g *graph) measureChain(task *Task) int {
	dependents := g.dependents[task.key]
	if len(dependents) == 0 {
		return 0
	}
	longest, known := g.chains[task]
	if known {
		return longest
	}
	g.chains[task] = 0 // Ends a cycle that was written by hand.
	for _, next := range dependents {
		if next.Open() {
			longest = max(longest, 1+g.measureChain(next))
		}
	}
	g.chains[task] = longest
	return longest
}

// Chain is how many open tasks must follow a ready one, one after another.
func (g *graph) Chain(task *Task) int { return g.chains[task] }

// Attainable returns the open tasks that can become ready without anyone changing the backlog:
// all but those that come after a failed or missing task, or after a cycle, and those that
// nobody will start and what comes after them.
func (g *graph) Attainable(willStart func(*Task) bool) (attainable []*Task) {
	waiting := map[*Task]int{}
	unfinished := slices.Clone(g.available)
	for _, task := range g.tasks {
		if task.Status == Review {
			unfinished = append(unfinished, task)
		}
	}
	for i := 0; i < len(unfinished); i++ {
		task := unfinished[i]
		if task.Open() && !willStart(task) {
			continue
		}
		if task.Open() {
			attainable = append(attainable, task)
		}
		for _, next := range g.dependents[task.key] {
			if _, counted := waiting[next]; !counted {
				waiting[next] = len(g.Blockers(next))
			}
			waiting[next]--
			if waiting[next] == 0 && next.Open() {
				unfinished = append(unfinished, next)
			}
		}
	}
	return attainable
}
