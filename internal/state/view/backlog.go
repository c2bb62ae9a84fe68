package view

import (
	"fmt"
	"strings"

	"collab/claims"
	"collab/internal/domain/session"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/state/team"
)

// ReadyShown is how many ready tasks are printed in a summary.
const ReadyShown = 8

// Backlog is who holds what, and what can be taken next.
type Backlog struct {
	Claims []Claim              `json:"claims"`
	Ready  []claims.Summary     `json:"ready"`
	Counts map[claims.State]int `json:"counts"`
	// In a Freeze, Ready has only the fixes.
	Freeze *session.Freeze `json:"freeze,omitempty"`
}

// NewBacklog lists the first ready tasks, or all if the limit is zero.
func NewBacklog(r *team.Reader, limit int) Backlog {
	board := r.Board()
	return Backlog{Claims: Claims(r, board.Claims()...), Ready: board.Summaries(r.Ready(), limit), Counts: board.Counts(), Freeze: r.Session.Freeze}
}

// SayBacklog ends with the counts, and the next step.
func SayBacklog(p *words.Printer, backlog Backlog) {
	if backlog.Freeze != nil {
		p.Heading("%s", backlog.Freeze)
	}
	p.Part("Claimed", list.Map(backlog.Claims, Claim.Row))
	ready := list.First(backlog.Ready, ReadyShown)
	p.Part("Ready", list.Map(ready, func(task claims.Summary) []string { return []string{task.ID, words.Short(task.Title), Remarks(task)} }))
	if len(ready) > 0 && backlog.Freeze == nil {
		p.More(backlog.Counts[claims.Ready]-len(ready), "")
	}
	var counts []string
	for _, state := range []claims.State{claims.Ready, claims.Claimed, claims.Blocked, claims.Review, claims.Done, claims.Failed, claims.Cancelled} {
		if count := backlog.Counts[state]; count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, strings.Replace(string(state), "review", "in review", 1)))
		}
	}
	switch summary := strings.Join(counts, ", "); {
	case summary == "":
		p.Heading("No tasks yet. Add one with `collab task add TITLE`, or a list with `collab task import FILE`.")
	case len(ready) > 0:
		p.Heading("%s. Take one with `collab next`.", summary)
	default:
		p.Heading("%s.", summary)
	}
}

// TaskRow is a task in a table of tasks in any state.
func TaskRow(task claims.Summary) []string {
	return []string{task.ID, string(task.State), words.Short(task.Title), Remarks(task)}
}

// Remarks is what is unusual about a task, for the end of its row.
func Remarks(task claims.Summary) string {
	var priority, kind string
	if task.Priority != 0 {
		priority = fmt.Sprint("priority ", task.Priority)
	}
	if task.Type != claims.Coding {
		kind = string(task.Type)
	}
	return text.Join("; ",
		text.Optional("held by %s", task.Holder),
		text.Optional("waits for %s", text.List(task.BlockedBy, 3)),
		priority,
		kind,
		text.Optional("labelled %s", text.List(task.Labels, 5)),
		text.Optional("for %s", task.For),
		text.Optional("rework for %s", text.List(task.Rework, 3)),
	)
}
