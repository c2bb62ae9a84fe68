package overview

import (
	"fmt"
	"slices"
	"testing"

	"collab/claims"

	"pgregory.net/rapid"
)

func vertex(id string, state claims.State, after ...int) Vertex {
	return Vertex{Node: Node{ID: id, State: state}, After: after}
}

func TestCriticalPathIsTheLongestUnfinishedChain(t *testing.T) {
	graph, _ := Draw([]Vertex{
		vertex("old", claims.Done),
		vertex("older", claims.Done, 0),
		vertex("short", claims.Ready, 1),
		vertex("a", claims.Claimed),
		vertex("b", claims.Blocked, 3),
		vertex("end", claims.Blocked, 2, 4, 3),
		vertex("alone", claims.Ready),
	})
	if want := []string{"a", "b", "end"}; !slices.Equal(graph.Path.Items, want) {
		t.Errorf("path = %v, want %v", graph.Path.Items, want)
	}
	var nodes, critical []string
	for _, node := range graph.Nodes {
		nodes = append(nodes, fmt.Sprint(node.ID, " ", node.Column, node.Row))
	}
	if want := []string{"a 1 0", "b 2 0", "end 3 0", "short 1 1", "older 0 1"}; !slices.Equal(nodes, want) {
		t.Errorf("nodes = %q, want %q", nodes, want)
	}
	for _, edge := range graph.Edges {
		if edge.Critical {
			critical = append(critical, graph.Nodes[edge.From].ID+">"+graph.Nodes[edge.To].ID)
		}
	}
	if want := []string{"a>b", "b>end"}; !slices.Equal(critical, want) {
		t.Errorf("critical edges = %q, want %q", critical, want)
	}
}

func TestALongChainIsCountedButNotDrawn(t *testing.T) {
	tasks := []Vertex{vertex("0", claims.Ready)}
	for i := 1; i < 10000; i++ {
		tasks = append(tasks, vertex(fmt.Sprint(i), claims.Blocked, i-1))
	}
	graph, path := Draw(tasks)
	if len(path) != 10000 || graph.Path.Total != 10000 || len(graph.Nodes) != graphColumns || graph.Hidden != 10000-graphColumns {
		t.Errorf("path %d, total %d, nodes %d, hidden %d", len(path), graph.Path.Total, len(graph.Nodes), graph.Hidden)
	}
}

func TestAnyGraphIsDrawnLeftToRightWithoutOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tasks := make([]Vertex, rapid.IntRange(1, 120).Draw(t, "tasks"))
		for i := range tasks {
			// Any index will do, so there are cycles too.
			after := rapid.SliceOfNDistinct(rapid.IntRange(0, len(tasks)-1), 0, min(2, len(tasks)), rapid.ID).Draw(t, "after")
			tasks[i] = vertex(fmt.Sprint(i), rapid.SampledFrom([]claims.State{claims.Ready, claims.Blocked, claims.Blocked, claims.Done}).Draw(t, "state"), after...)
		}
		graph, path := Draw(tasks)
		cells := map[[2]int]bool{}
		for _, node := range graph.Nodes {
			cell := [2]int{node.Column, node.Row}
			if cells[cell] || node.Column < 0 || node.Column > graphColumns || node.Row >= graphRows {
				t.Fatalf("%+v overlaps or is off the grid", node)
			}
			cells[cell] = true
		}
		for _, edge := range graph.Edges {
			if graph.Nodes[edge.From].Column >= graph.Nodes[edge.To].Column {
				t.Fatalf("%+v does not lead to the right", edge)
			}
		}
		for at := 1; at < len(path); at++ {
			if !slices.Contains(tasks[path[at]].After, path[at-1]) {
				t.Fatalf("the path %v is not a chain", path)
			}
		}
	})
}
