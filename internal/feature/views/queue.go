package views

import (
	"fmt"
	"time"

	"collab/internal/domain/overview"
	"collab/internal/domain/queue"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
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
	Entries []overview.Landing `json:"entries"`
	Now     time.Time          `json:"now"`
	view.Freshness
}

func readQueue(r *team.Reader, _ ops.None) (QueueResult, error) {
	return QueueResult{Entries: inLine(r), Now: r.Now.Second()}, nil
}

func sayQueue(p *words.Printer, r QueueResult) {
	if len(r.Entries) == 0 {
		p.Line("Nobody is waiting to land.")
	}
	sayLine(p, r.Entries, r.Now)
}

// inLine lists the landings in the order of their turns.
func inLine(r *team.Reader) []overview.Landing {
	places := map[string]int{}
	return list.Map(r.Queue(""), func(entry queue.Entry) overview.Landing {
		places[entry.Onto]++
		return overview.Landing{Place: places[entry.Onto], Task: entry.Task, Title: r.Board().Title(entry.Task), Holder: entry.Holder, Stage: entry.Stage, Onto: entry.Onto, Since: entry.Since}
	})
}

// sayLine prints nothing for an empty queue.
func sayLine(p *words.Printer, entries []overview.Landing, now time.Time) {
	p.Part("Landing queue", list.Map(entries, func(q overview.Landing) []string {
		return []string{fmt.Sprint(q.Place), q.Task, words.Short(q.Title), words.Short(q.Holder), string(q.Stage), "for " + words.Short(q.Onto), "queued " + text.Span(now.Sub(q.Since)) + " ago"}
	}))
}

func (b builder) landing() overview.List[overview.Landing] {
	return overview.FirstAs(inLine(b.Reader), b.rows, func(landing overview.Landing) overview.Landing {
		landing.Title = oneLine(landing.Title)
		return landing
	})
}
