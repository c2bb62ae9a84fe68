package views

import (
	"time"

	"collab/internal/domain/overview"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Queue shows the landing queue.
var Queue = ops.Read(spec.Op{Name: "queue", Summary: "who is in line to land, and what each is doing"}, readQueue, sayQueue)

// QueueResult is the landings in the order of their turns.
type QueueResult struct {
	Entries []view.Queued `json:"entries"`
	Now     time.Time     `json:"now"`
	view.Freshness
}

func readQueue(r *team.Reader, _ ops.None) (QueueResult, error) {
	return QueueResult{Entries: view.Queue(r), Now: r.Now.Second()}, nil
}

func sayQueue(p *words.Printer, r QueueResult) {
	if len(r.Entries) == 0 {
		p.Line("Nobody is waiting to land.")
	}
	view.SayQueue(p, r.Entries, r.Now)
}

func (b builder) landing() overview.List[overview.Landing] {
	return overview.FirstAs(view.Queue(b.Reader), b.rows, func(q view.Queued) overview.Landing {
		return overview.Landing{Place: q.Place, Task: q.Task, Title: oneLine(q.Title), Who: oneLine(q.Holder), Stage: string(q.Stage), Onto: oneLine(q.Onto), Since: q.Since}
	})
}
