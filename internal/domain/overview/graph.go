package overview

import (
	"cmp"
	"slices"

	"collab/claims"
)

// The drawing's bounds. Past them a graph is too dense to read.
const (
	graphColumns = 8
	graphRows    = 6
)

// Graph is the part of the dependency graph that is worth drawing, laid out on a grid.
type Graph struct {
	Nodes []Node `json:"nodes"`
	Edges []Edge `json:"edges"`
	// Path is the start of the critical path: the longest chain of unfinished tasks.
	Path List[string] `json:"path"`
	// Hidden counts the unfinished tasks that have a dependency or a dependent but are not drawn.
	Hidden int `json:"hidden"`
}

// Node is a task in the drawing.
type Node struct {
	ID       string       `json:"id"`
	Title    string       `json:"title"`
	State    claims.State `json:"state"`
	Who      string       `json:"who,omitempty"`
	Lapsed   string       `json:"lapsed,omitempty"`
	Column   int          `json:"column"`
	Row      int          `json:"row"`
	Critical bool         `json:"critical,omitempty"`
}

// Edge leads from a task to one that waits for it. Both are indexes into Nodes.
type Edge struct {
	From     int  `json:"from"`
	To       int  `json:"to"`
	Critical bool `json:"critical,omitempty"`
}

// Vertex is a task as Draw needs it. After holds the indexes of its dependencies.
type Vertex struct {
	Node
	After []int
}

// Draw lays out the critical path along the top row, and around it as many of the other linked,
// unfinished tasks as fit, with the finished ones that they follow. It also returns the whole
// path. Tasks in a cycle, which only a hand edit can make, are left out.
func Draw(tasks []Vertex) (Graph, []int) {
	d := measure(tasks)
	path := d.criticalPath()
	d.Graph = Graph{Nodes: []Node{}, Edges: []Edge{}, Path: FirstAs(path, graphColumns, func(i int) string { return tasks[i].ID })}
	for _, i := range path {
		d.place(i, true)
	}
	// Placing by depth lets each task sit near the rows of those that it follows.
	for depth := range graphColumns {
		d.placeColumn(depth)
	}
	d.Hidden = len(d.order) - len(d.placed)
	d.placeFinished()
	for _, i := range d.placed {
		for _, before := range tasks[i].After {
			if from, drawn := d.node[before]; drawn && tasks[i].State != claims.Done {
				to := d.node[i]
				a, b := d.Nodes[from], d.Nodes[to]
				d.Edges = append(d.Edges, Edge{From: from, To: to, Critical: a.Critical && b.Critical && b.Column == a.Column+1})
			}
		}
	}
	return d.Graph, path
}

type drawing struct {
	Graph
	tasks []Vertex
	// order lists the linked, unfinished tasks, each after its dependencies.
	order []int
	// depth and height count the unfinished tasks in the longest chain before and after each.
	depth, height []int
	next          [][]int
	placed        []int
	node          map[int]int
	taken         [graphColumns][graphRows]bool
}

func measure(tasks []Vertex) *drawing {
	n := len(tasks)
	d := &drawing{tasks: tasks, depth: make([]int, n), height: make([]int, n), next: make([][]int, n), node: map[int]int{}}
	waits := make([]int, n)
	for i, task := range tasks {
		for _, before := range task.After {
			if task.State != claims.Done && tasks[before].State != claims.Done {
				d.next[before] = append(d.next[before], i)
				waits[i]++
			}
		}
	}
	for i, task := range tasks {
		if task.State != claims.Done && waits[i] == 0 && len(task.After)+len(d.next[i]) > 0 {
			d.order = append(d.order, i)
		}
	}
	for at := 0; at < len(d.order); at++ {
		i := d.order[at]
		for _, later := range d.next[i] {
			d.depth[later] = max(d.depth[later], d.depth[i]+1)
			waits[later]--
			if waits[later] == 0 {
				d.order = append(d.order, later)
			}
		}
	}
	for _, i := range slices.Backward(d.order) {
		d.next[i] = slices.DeleteFunc(d.next[i], func(later int) bool { return waits[later] > 0 })
		for _, later := range d.next[i] {
			d.height[i] = max(d.height[i], d.height[later]+1)
		}
	}
	return d
}

func (d *drawing) criticalPath() []int {
	var path []int
	for choices := d.order; len(choices) > 0; choices = d.next[path[len(path)-1]] {
		path = append(path, slices.MaxFunc(choices, func(a, b int) int { return cmp.Compare(d.height[a], d.height[b]) }))
	}
	if len(path) < 2 {
		return nil
	}
	return path
}

func (d *drawing) placeColumn(depth int) {
	var column []int
	for _, i := range d.order {
		if _, drawn := d.node[i]; !drawn && d.depth[i] == depth {
			column = append(column, i)
		}
	}
	slices.SortStableFunc(column, func(a, b int) int {
		return cmp.Or(cmp.Compare(d.rowBefore(a), d.rowBefore(b)), cmp.Compare(d.height[b], d.height[a]))
	})
	for _, i := range column {
		// A task with none of its dependencies drawn would look as if it had none.
		if depth == 0 || d.rowBefore(i) < graphRows {
			d.place(i, false)
		}
	}
}

// rowBefore is the mean row of the task's drawn dependencies, or graphRows if it has none.
func (d *drawing) rowBefore(i int) float64 {
	var sum, count int
	for _, before := range d.tasks[i].After {
		if at, drawn := d.node[before]; drawn {
			sum, count = sum+d.Nodes[at].Row, count+1
		}
	}
	if count == 0 {
		return graphRows
	}
	return float64(sum) / float64(count)
}

func (d *drawing) place(i int, critical bool) {
	column := d.depth[i]
	if column >= graphColumns {
		return
	}
	wanted := 0
	if !critical && column > 0 {
		wanted = int(d.rowBefore(i))
	}
	if row := freeRow(&d.taken[column], wanted); row >= 0 {
		d.add(i, column, row, critical)
	}
}

// placeFinished adds a first column of the finished tasks that the drawn ones follow.
func (d *drawing) placeFinished() {
	var taken [graphRows]bool
	unfinished := len(d.placed)
	for _, i := range d.placed[:unfinished] {
		for _, before := range d.tasks[i].After {
			if _, drawn := d.node[before]; drawn || d.depth[i] > 0 || d.tasks[before].State != claims.Done {
				continue
			}
			if row := freeRow(&taken, d.Nodes[d.node[i]].Row); row >= 0 {
				d.add(before, -1, row, false)
			}
		}
	}
	if len(d.placed) > unfinished {
		for i := range d.Nodes {
			d.Nodes[i].Column++
		}
	}
}

func (d *drawing) add(i, column, row int, critical bool) {
	node := d.tasks[i].Node
	node.Column, node.Row, node.Critical = column, row, critical
	d.node[i], d.placed = len(d.Nodes), append(d.placed, i)
	d.Nodes = append(d.Nodes, node)
}

// freeRow takes the first free row from wanted on, wrapping round. It is -1 in a full column.
func freeRow(taken *[graphRows]bool, wanted int) int {
	for step := range graphRows {
		if row := (wanted + step) % graphRows; !taken[row] {
			taken[row] = true
			return row
		}
	}
	return -1
}
