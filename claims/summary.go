package claims

import (
	"slices"
	"strings"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// Summary is a task as every list, view and prompt shows it.
type Summary struct {
	ID       string   `json:"id"`
	Title    string   `json:"title"`
	State    State    `json:"state"`
	Type     Type     `json:"type"`
	Priority int      `json:"priority"`
	Category string   `json:"category,omitempty"`
	Labels   []string `json:"labels,omitempty"`
	For      string   `json:"for,omitempty"`
	After    []string `json:"after"`
	// BlockedBy are those of After that are not finished.
	BlockedBy []string `json:"blocked_by,omitempty"`
	Holder    string   `json:"holder,omitempty"`
	// Rework are the overridden flags for which the task must be looked at again.
	Rework []string `json:"rework,omitempty"`
}

// Summarize describes a task as it stands on this board.
func (b Board) Summarize(task *Task) Summary {
	summary := Summary{
		ID: task.ID, Title: string(task.Title), State: b.State(task), Type: task.Type, Priority: task.Priority,
		Category: task.Category, Labels: task.Labels, For: task.For, After: list.OrEmpty(task.After), Rework: task.Rework,
	}
	if claim := b.Claim(task.ID); summary.State == Claimed && claim != nil {
		summary.Holder = claim.Holder
	}
	if task.Open() {
		summary.BlockedBy = b.Blockers(task)
	}
	return summary
}

// Summaries describes the first tasks, or all of them if the limit is zero.
func (b Board) Summaries(tasks []*Task, limit int) []Summary {
	if limit > 0 {
		tasks = list.First(tasks, limit)
	}
	return list.Map(tasks, b.Summarize)
}

// Filter chooses tasks for a list.
type Filter struct {
	Match
	// States, if there are any, overrule Unfinished.
	States []State
	// Unfinished leaves out what needs nobody any more. A failed task still does.
	Unfinished bool
}

// ParseState reads a state in any letter case.
func ParseState(s string) (State, error) {
	state := State(strings.ToLower(s))
	if !slices.Contains(States(), state) {
		return "", fault.New(fault.Invalid, "%q is not a state.", text.Line(s, 40)).WithHint("Use ready, blocked, claimed, review, done, failed or cancelled.")
	}
	return state, nil
}

// Select returns the tasks that pass a filter, oldest first.
func (b Board) Select(filter Filter) []*Task {
	matches := filter.Matcher()
	return list.Keep(b.Tasks(), func(task *Task) bool {
		if len(filter.States) > 0 {
			return slices.Contains(filter.States, b.State(task)) && matches(task)
		}
		return (!filter.Unfinished || !task.Status.Settled()) && matches(task)
	})
}
