package formats

import (
	"cmp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"collab/claims"
	"collab/claims/tasklist"
)

const beadsName = "beads"

// beads is .beads/issues.jsonl, and the JSON of `bd list`. Priority 0 is the most urgent, and an
// issue's owner is who filed it.
func beads() tasklist.Schema {
	return tasklist.Schema{
		Name: beadsName, Matches: isBead, Urgent: tasklist.LowFirst, OwnStates: tasklist.Always,
		Fields: map[string]tasklist.Field{"owner": tasklist.Other, "design": tasklist.Section, "notes": tasklist.Section, "closereason": tasklist.Used},
		Adjust: func(l *tasklist.List, e *tasklist.Entry, record tasklist.Record) bool {
			for _, cell := range record {
				if cell.Name == "_type" && cell.Value != "issue" || cell.Name == "issue_type" && cell.Value == "message" {
					l.IgnoreLine(e.Line)
					return false
				}
			}
			if e.Status != "" {
				e.Result = record.Get("closereason")
			}
			if tasklist.SaysCancelled(e.Result) {
				e.End(claims.Cancelled)
			}
			return true
		},
	}
}

// isBead knows an issue by beads' own fields, or else by an id that ends in a hash, like bd-a3f8.
func isBead(record tasklist.Record) bool {
	id, priority := record.Get("id"), record.Get("priority")
	dash := strings.LastIndexByte(id, '-')
	if dash < 0 || !record.Has("title", "status") || strings.Trim(priority, "01234") != "" || record.Has("iid") {
		return false
	}
	hashed := id == strings.ToLower(id) && len(id)-dash <= 9 && strings.Trim(id[dash+1:], "0123456789.") != ""
	return slices.ContainsFunc(record, func(c tasklist.Cell) bool { return c.Name == "issue_type" }) ||
		hashed && priority != "" && slices.Contains([]string{"open", "in_progress", "blocked", "deferred", "closed"}, record.Get("status"))
}

// withBeadsLinks sorts an issue's links by their kind. Only some kinds hold up work.
func withBeadsLinks(record tasklist.Record, links *yaml.Node) tasklist.Record {
	record = slices.DeleteFunc(record, func(c tasklist.Cell) bool { return c.Name == "dependencies" })
	for _, link := range elements(links) {
		cell := tasklist.Cell{Value: cmp.Or(textAt(link, "depends_on_id"), textAt(link, "id"), scalar(link)), Listed: true}
		switch kind := cmp.Or(textAt(link, "dependency_type"), textAt(link, "type")); kind {
		case "", "blocks", "blocked-by", "conditional-blocks", "waits-for":
			cell.Name = "after"
		case "parent-child", "parent":
			cell.Name = "parent"
		default:
			cell.Name = "dependencies: " + kind
		}
		record = append(record, cell)
	}
	return record
}
