package turn

import (
	"slices"
	"unicode/utf8"

	"collab/claims"
	"collab/internal/leaf/list"
)

// How much of what is written on tasks one turn is given, in characters.
const (
	maxDetails     = 16_000
	maxDetail      = 2000
	maxNote        = 500
	maxNotes       = 5
	shortestDetail = 100
)

// Task is a task with as much of what is written on it as the turn has room for.
type Task struct {
	claims.Summary
	Body string `json:"body,omitempty"`
	// Result is left out once an override has outdated it.
	Result string `json:"result,omitempty"`
	// Notes are the latest, oldest first.
	Notes []Said `json:"notes,omitempty"`
}

// Describe gives the first tasks their details, until the room for those is used up.
func Describe(tasks []*claims.Task, summarize func(*claims.Task) claims.Summary) []Task {
	room := maxDetails
	fit := func(detail string, limit int) string {
		if room < shortestDetail {
			return ""
		}
		detail = Clip(detail, min(limit, room))
		room -= utf8.RuneCountInString(detail)
		return detail
	}
	described := make([]Task, len(tasks))
	for i, task := range tasks {
		standing, _ := task.Results()
		described[i] = Task{Summary: summarize(task), Result: fit(string(standing), maxDetail), Body: fit(string(task.Body), maxDetail)}
		for _, note := range slices.Backward(list.Last(task.Notes, maxNotes)) {
			if said := fit(string(note.Text), maxNote); said != "" {
				described[i].Notes = slices.Insert(described[i].Notes, 0, Said{From: Clip(note.By, shortestDetail), Text: said})
			}
		}
	}
	return described
}
