package view

import (
	"fmt"
	"time"

	"collab/internal/domain/queue"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/state/team"
)

// Queued is a landing that stands in line.
type Queued struct {
	// Place counts from 1, for each base.
	Place  int         `json:"place"`
	Task   string      `json:"task"`
	Title  string      `json:"title"`
	Holder string      `json:"holder"`
	Stage  queue.Stage `json:"stage"`
	Onto   string      `json:"onto"`
	Since  time.Time   `json:"since"`
}

// Queue lists the landings in the order of their turns.
func Queue(r *team.Reader) []Queued {
	places := map[string]int{}
	return list.Map(r.Queue(""), func(entry queue.Entry) Queued {
		places[entry.Onto]++
		return Queued{Place: places[entry.Onto], Task: entry.Task, Title: r.Board().Title(entry.Task), Holder: entry.Holder, Stage: entry.Stage, Onto: entry.Onto, Since: entry.Since}
	})
}

// SayQueue prints nothing for an empty queue.
func SayQueue(p *words.Printer, entries []Queued, now time.Time) {
	if len(entries) == 0 {
		return
	}
	p.Heading("Landing queue")
	p.Table(list.Map(entries, func(q Queued) []string {
		return []string{fmt.Sprint(q.Place), q.Task, words.Short(q.Title), words.Short(q.Holder), string(q.Stage), "for " + words.Short(q.Onto), "queued " + text.Span(now.Sub(q.Since)) + " ago"}
	}))
}
