package outline

import (
	"slices"
	"strings"

	"collab/claims/tasklist"
)

// NamesTheList reports whether a heading or key says only that tasks follow.
func NamesTheList(name string) bool {
	return slices.Contains([]string{"tasks", "task", "title", "tasklist", "todo", "todos", "todolist", "backlog", "items", "issues", "checklist", "stories", "tickets"}, tasklist.Plain(name))
}

// label reads "Backend:" and "**Backend**".
func label(s string) (string, bool) {
	name, colon := strings.CutSuffix(s, ":")
	name, bold := tasklist.Between(name, "**", "**")
	return strings.TrimSpace(strings.TrimSuffix(name, ":")), colon || bold
}

// isGroup tells "Backend:" from "Build a service that:".
func isGroup(s string) bool {
	id, _ := tasklist.CutID(s)
	return strings.HasSuffix(strings.TrimRight(s, "*"), ":") && len(s) <= tasklist.MaxName && len(strings.Fields(s)) <= 3 && id == ""
}

func namesNotes(heading string) bool {
	return endsWithAny(heading, "note", "notes", "summary", "overview", "dependencies", "references", "conventions", "coverage", "order", "risks")
}

func namesCriteria(heading string) bool {
	return tasklist.Plain(heading) == "key" || endsWithAny(heading, "legend", "criteria", "definitionofdone", "acceptance", "donewhen", "currentstate")
}

func endsWithAny(heading string, endings ...string) bool {
	plain := tasklist.Plain(heading)
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(plain, ending) })
}

// isRemark tells a nested "It is slow" or "For the CLI", which only says more about its parent, from a step.
func isRemark(s string) bool {
	words := strings.Fields(strings.ToLower(s[:min(len(s), tasklist.MaxName)]))
	openers := []string{"it", "it's", "this", "that", "these", "they", "there", "we", "i", "and", "but", "or", "because", "for", "see", "e.g.", "i.e.", "like"}
	if len(words) > 1 && slices.Contains(openers, words[0]) {
		return true
	}
	return len(words) > 3 && words[2] == "can" && words[3] == "be"
}
