package tasks

import (
	"strings"

	"collab/claims"
	"collab/claims/tasklist"
	"collab/claims/tasklist/formats"
	"collab/internal/leaf/list"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
)

// Export prints the backlog.
var Export = ops.Read(spec.Op{
	Name: "task export", Summary: "print every task as a list that imports to the same backlog: Markdown, or JSON with --json",
}, func(r *team.Reader, _ struct{}) (formats.Export, error) {
	return formats.NewExport(list.Map(r.Board().Tasks(), itemOf)), nil
}, func(p *words.Printer, export formats.Export) {
	p.Line("%s", strings.TrimSuffix(export.Markdown(), "\n"))
})

func itemOf(task *claims.Task) tasklist.Item {
	item := tasklist.Item{
		ID: task.ID, Title: string(task.Title), Body: string(task.Body), Category: task.Category, Status: task.Status, Priority: task.Priority,
		After: task.After, Paths: task.Paths, Labels: task.Labels, For: task.For, Result: string(task.Result), Notes: task.Notes,
	}
	if task.Type != claims.Coding {
		item.Type = string(task.Type)
	}
	return item
}
