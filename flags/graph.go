package flags

import (
	"cmp"
	"slices"

	"collab/internal/leaf/list"
)

// Graph is what this package needs to know of tasks. It may have cycles.
type Graph interface {
	// Dependencies are the tasks that this one comes directly after.
	Dependencies(task string) []string
	// Dependents are the tasks that come directly after this one.
	Dependents(task string) []string
	// Started reports whether any work has gone into the task, finished work included.
	Started(task string) bool
	// Cancelled reports whether the task was dropped or split. What came after it may still be there.
	Cancelled(task string) bool
}

// Rework lists what an override on a task puts in doubt: the task, then every started task that
// depends on it, directly or through others, nearest first.
func Rework(graph Graph, task string) []string {
	return slices.DeleteFunc(list.Reach(task, graph.Dependents), func(other string) bool { return other != task && !graph.Started(other) })
}

// Weight is how much work rests on a decision, beyond its own task.
type Weight struct {
	// Dependents counts the tasks that depend on the flag's task, directly or not, and are not cancelled.
	Dependents int `json:"dependents"`
	// Started counts those of them that an override would send back for rework.
	Started int `json:"started"`
}

// Ranked is a flag with the work that rests on it.
type Ranked struct {
	Flag
	Weight
}

// Rank orders flags for review: open ones first, then by the work that rests on them, in which
// a started task counts twice, and then oldest first.
func Rank(graph Graph, flags []*Flag) []Ranked {
	weights := weigher{graph: graph, nodes: map[string]*node{}}
	ranked := list.Map(flags, func(flag *Flag) Ranked { return Ranked{*flag, weights.weigh(flag.Task)} })
	reviewed := func(r *Ranked) int {
		if r.Status == Open {
			return 0
		}
		return 1
	}
	slices.SortFunc(ranked, func(a, b Ranked) int {
		return cmp.Or(reviewed(&a)-reviewed(&b), b.Dependents+b.Started-a.Dependents-a.Started, a.number-b.number)
	})
	return ranked
}

// A weigher weighs many tasks, and asks the graph about each task only once.
type weigher struct {
	graph Graph
	nodes map[string]*node
	queue []*node
}

type node struct {
	started    bool
	cancelled  bool
	dependents []*node
	weight     *Weight
	// reachedFrom is the task whose weighing last came by.
	reachedFrom *node
}

func (s *weigher) node(task string) *node {
	n := s.nodes[task]
	if n == nil {
		n = &node{started: s.graph.Started(task), cancelled: s.graph.Cancelled(task)}
		s.nodes[task] = n
		for _, dependent := range s.graph.Dependents(task) {
			n.dependents = append(n.dependents, s.node(dependent))
		}
	}
	return n
}

func (s *weigher) weigh(task string) Weight {
	root := s.node(task)
	if root.weight != nil {
		return *root.weight
	}
	root.weight, root.reachedFrom, s.queue = &Weight{}, root, append(s.queue[:0], root)
	for i := 0; i < len(s.queue); i++ {
		for _, n := range s.queue[i].dependents {
			if n.reachedFrom == root {
				continue
			}
			n.reachedFrom, s.queue = root, append(s.queue, n)
			if !n.cancelled {
				root.weight.Dependents++
			}
			if n.started {
				root.weight.Started++
			}
		}
	}
	return *root.weight
}

// InForce returns the decisions that bind whoever works on a task: its own, then those of the
// tasks that it builds on, nearest first.
func (s *Set) InForce(graph Graph, task string) []*Flag {
	binding := []*Flag{}
	if len(s.All) == 0 {
		return binding
	}
	for _, source := range list.Reach(task, graph.Dependencies) {
		binding = append(binding, s.On(source)...)
	}
	return binding
}
