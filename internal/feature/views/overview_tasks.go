package views

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"collab/claims"
	"collab/internal/domain/overview"
	"collab/internal/feature/tasks"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
)

// columns takes time in proportion to the claims and the rows, plus one light pass over the tasks:
// the page needs it in every commit.
func (b builder) columns(board claims.Board) []overview.Column {
	counts, columns := board.Counts(), overview.NewColumns()
	for i := range columns {
		column := &columns[i]
		column.Count, column.Items = counts[column.State], []overview.Task{}
		if column.Count > 0 && (column.State != claims.Cancelled || len(b.filter) > 0) {
			b.fill(column, board)
		}
	}
	return columns
}

func (b builder) fill(column *overview.Column, board claims.Board) {
	actions := b.taskActions(column.State)
	for _, task := range b.namedFirst(b.candidates(board, column.State)) {
		if board.State(task) == column.State && b.matches(board, task) {
			column.Add(b.rows, func() overview.Task { return b.card(board, task, actions) })
		}
		// Only a filter's matches need counting.
		if len(b.filter) == 0 && len(column.Items) == min(b.rows, column.Count) {
			column.Total = column.Count
			return
		}
	}
}

// candidates holds the tasks in a state, and maybe others, in the order in which they are shown.
func (b builder) candidates(board claims.Board, state claims.State) []*claims.Task {
	switch state {
	case claims.Ready:
		return board.Ready()
	case claims.Blocked:
		return board.Tasks()
	case claims.Claimed:
		return claimedTasks(board, board.Claims())
	default:
		return b.latest(board, state)
	}
}

// claimedTasks leaves out a claim whose task is gone.
func claimedTasks(board claims.Board, held []*claims.Claim) []*claims.Task {
	return list.Without(list.Map(held, func(claim *claims.Claim) *claims.Task { return board.Find(claim.Task) }), nil)
}

// latest lists the tasks that ended in a state, newest first. It sorts no more than are shown,
// and keeps the rest only for a filter to count.
func (b builder) latest(board claims.Board, state claims.State) (tasks []*claims.Task) {
	newer := func(x, y *claims.Task) int { return cmp.Or(y.FinishedAt.Compare(x.FinishedAt), y.Order-x.Order) }
	var rest []*claims.Task
	for _, task := range slices.Backward(board.Tasks()) {
		if task.Status != state || !b.matches(board, task) {
			continue
		}
		if len(tasks) < b.rows || newer(task, tasks[b.rows-1]) < 0 {
			at, _ := slices.BinarySearchFunc(tasks, task, newer)
			tasks = slices.Insert(tasks, at, task)
			if len(tasks) <= b.rows {
				continue
			}
			task, tasks = tasks[b.rows], tasks[:b.rows]
		}
		if len(b.filter) > 0 {
			rest = append(rest, task)
		}
	}
	return append(tasks, rest...)
}

func (b *builder) setFilter(filter string) {
	b.filter, b.named = strings.Fields(strings.ToLower(filter)), map[string]*claims.Task{}
	for _, word := range b.filter {
		if task := b.Board().Find(word); task != nil {
			b.named[word] = task
		}
	}
}

// namedFirst puts T4 before T40 for someone who looks for T4.
func (b builder) namedFirst(tasks []*claims.Task) []*claims.Task {
	for _, named := range b.named {
		if slices.Contains(tasks, named) {
			tasks = append([]*claims.Task{named}, list.Without(tasks, named)...)
		}
	}
	return tasks
}

func (b builder) matches(board claims.Board, task *claims.Task) bool {
	if len(b.filter) == 0 {
		return true
	}
	known := strings.ToLower(task.ID + " " + string(task.Title) + " " + whoHas(board, task) + " " + task.For + " " + strings.Join(task.Labels, " "))
	return !slices.ContainsFunc(b.filter, func(word string) bool {
		return !strings.Contains(known, word) && b.named[word] != task && word != string(board.State(task))
	})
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

func latestNote(task *claims.Task) string {
	if len(task.Notes) == 0 {
		return ""
	}
	return oneLine(task.Notes[len(task.Notes)-1].Text)
}

func (b builder) card(board claims.Board, task *claims.Task, actions []string) overview.Task {
	card := overview.Task{
		Summary: board.Summarize(task), Ref: overview.TaskRef(task.ID), Body: excerpt(string(task.Body)), Who: oneLine(whoHas(board, task)),
		Note: latestNote(task), Critical: b.critical[task.ID], Actions: actions,
	}
	card.Title = oneLine(card.Title)
	if claim := board.Claim(task.ID); claim != nil && task.Open() {
		card.ExpiresAt = claim.ExpiresAt()
		if latest := b.Now.Time.Add(claim.Length()); card.ExpiresAt.After(latest) {
			card.ExpiresAt = latest // The holder's clock is ahead.
		}
		card.Lapsed = b.lapse(claim)
		if card.State == claims.Claimed && !claim.HeldBy(b.Me.Actor) {
			card.Actions = list.Without(list.Without(actions, tasks.Release.Spec().Name), tasks.Split.Spec().Name)
		}
	}
	return card
}

// lapse is "expired" or "possibly expired" for a claim whose lease has run out, and otherwise empty.
func (b builder) lapse(claim *claims.Claim) string {
	if claim == nil || claim.Standing(b.Now) == lease.Live {
		return ""
	}
	return strings.ReplaceAll(string(claim.Standing(b.Now)), "_", " ")
}

func (b builder) pace() overview.Pace {
	var finished []time.Time
	left := 0
	for _, task := range b.Board().Tasks() {
		switch {
		case task.Status == claims.Done && task.FinishedBy != "": // Others were imported as done.
			finished = append(finished, task.FinishedAt)
		case !task.Status.Settled():
			left++
		}
	}
	return overview.NewPace(left, finished, b.Session.StartedAt, b.Now.Time, b.Session.Deadline)
}

// graph also returns the ids on the critical path.
func (b builder) graph() (overview.Graph, map[string]bool) {
	board := b.Board()
	var vertices []overview.Vertex
	index := map[*claims.Task]int{}
	vertex := func(task *claims.Task) int {
		at, known := index[task]
		if !known {
			at, index[task] = len(vertices), len(vertices)
			vertices = append(vertices, overview.Vertex{Node: overview.Node{ID: task.ID, State: board.State(task)}})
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
		graph.Nodes[i].Title, graph.Nodes[i].Who = oneLine(task.Title), oneLine(whoHas(board, task))
		graph.Nodes[i].Lapsed = b.lapse(board.Claim(task.ID))
	}
	critical := make(map[string]bool, len(path))
	for _, at := range path {
		critical[vertices[at].ID] = true
	}
	return graph, critical
}
