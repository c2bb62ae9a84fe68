package ops

import (
	"cmp"
	"slices"
	"strings"

	"collab/claims"
	"collab/internal/domain/overview"
	"collab/internal/leaf/lease"
)

// columns takes time in proportion to the claims and the rows, plus one light pass over the tasks:
// the page needs it in every commit.
func (g glance) columns(board claims.Board) []overview.Column {
	counts := board.Counts()
	columns := overview.NewColumns()
	for i := range columns {
		column := &columns[i]
		state := claims.State(column.State)
		column.Count, column.Items = counts[state], []overview.Task{}
		if column.Count > 0 {
			g.fill(column, board, state)
		}
	}
	return columns
}

func (g glance) fill(column *overview.Column, board claims.Board, state claims.State) {
	for _, task := range g.candidates(board, state) {
		if board.State(task) == state && g.matches(board, task) {
			column.Add(g.rows, func() overview.Task { return g.card(board, task, state) })
		}
		// Only a filter's matches need counting.
		if len(g.words) == 0 && len(column.Items) == min(g.rows, column.Count) {
			column.Total = column.Count
			return
		}
	}
}

// candidates holds the tasks in a state, and maybe others, in the order in which they are shown.
func (g glance) candidates(board claims.Board, state claims.State) (tasks []*claims.Task) {
	switch state {
	case claims.Ready:
		return board.Ready()
	case claims.Blocked:
		return board.Tasks()
	case claims.Claimed:
		for _, claim := range board.Claims() {
			if task := board.Find(claim.Task); task != nil {
				tasks = append(tasks, task)
			}
		}
		return tasks
	default:
		return g.latest(board, state)
	}
}

// latest lists the tasks that ended in a state, newest first. It sorts no more than are shown,
// and keeps the rest only for a filter to count.
func (g glance) latest(board claims.Board, state claims.State) (tasks []*claims.Task) {
	newer := func(a, b *claims.Task) int { return cmp.Or(b.FinishedAt.Compare(a.FinishedAt), b.Order-a.Order) }
	var rest []*claims.Task
	for _, task := range slices.Backward(board.Tasks()) {
		if task.Status != state || !g.matches(board, task) {
			continue
		}
		if len(tasks) < g.rows || newer(task, tasks[g.rows-1]) < 0 {
			at, _ := slices.BinarySearchFunc(tasks, task, newer)
			if tasks = slices.Insert(tasks, at, task); len(tasks) <= g.rows {
				continue
			}
			task, tasks = tasks[g.rows], tasks[:g.rows]
		}
		if len(g.words) > 0 {
			rest = append(rest, task)
		}
	}
	return append(tasks, rest...)
}

func (g glance) matches(board claims.Board, task *claims.Task) bool {
	if len(g.words) == 0 {
		return true
	}
	known := strings.ToLower(task.ID + " " + string(task.Title) + " " + whoHas(board, task))
	return !slices.ContainsFunc(g.words, func(word string) bool { return !strings.Contains(known, word) })
}

func whoHas(board claims.Board, task *claims.Task) string {
	if !task.Open() {
		return task.FinishedBy
	}
	if claim := board.Claim(task.ID); claim != nil {
		return claim.Holder
	}
	return ""
}

func (g glance) card(board claims.Board, task *claims.Task, state claims.State) overview.Task {
	card := overview.Task{
		ID: task.ID, Title: brief(task.Title), Body: excerpt(string(task.Body)), Type: string(task.Type), Priority: task.Priority,
		Who: brief(whoHas(board, task)), Rework: len(task.Rework) > 0, Critical: g.critical[task.ID],
	}
	if len(task.Notes) > 0 {
		card.Note = brief(task.Notes[len(task.Notes)-1].Text)
	}
	if !task.Open() {
		return card
	}
	if card.WaitsFor = briefs(board.Blockers(task)); state == claims.Ready {
		card.Actions = g.verbs(overview.Claim)
	}
	if claim := board.Claim(task.ID); claim != nil {
		if card.ExpiresAt = claim.ExpiresAt(); card.ExpiresAt.Sub(g.Now.Time) > claim.Length() {
			card.ExpiresAt = g.Now.Time.Add(claim.Length()) // The holder's clock is ahead.
		}
		if standing := claim.Standing(g.Now); standing != lease.Live {
			card.Lapsed = strings.ReplaceAll(string(standing), "_", " ")
		}
	}
	return card
}

// graph also returns the ids on the critical path.
func (g glance) graph() (overview.Graph, map[string]bool) {
	board := g.Board()
	var vertices []overview.Vertex
	index := map[*claims.Task]int{}
	vertex := func(task *claims.Task) int {
		at, known := index[task]
		if !known {
			at, index[task] = len(vertices), len(vertices)
			vertices = append(vertices, overview.Vertex{Node: overview.Node{ID: task.ID, State: overview.State(board.State(task))}})
		}
		return at
	}
	for _, task := range board.Tasks() {
		for _, id := range task.After {
			if before := board.Find(id); before != nil && before.Status != claims.Cancelled && task.Status != claims.Cancelled {
				from, to := vertex(before), vertex(task)
				vertices[to].After = append(vertices[to].After, from)
			}
		}
	}
	graph, path := overview.Draw(vertices)
	for i, node := range graph.Nodes {
		task := board.Find(node.ID)
		graph.Nodes[i].Title, graph.Nodes[i].Who = brief(task.Title), brief(whoHas(board, task))
	}
	critical := make(map[string]bool, len(path))
	for _, at := range path {
		critical[vertices[at].ID] = true
	}
	return graph, critical
}
