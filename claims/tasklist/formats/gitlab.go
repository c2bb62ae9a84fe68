package formats

import (
	"cmp"

	"gopkg.in/yaml.v3"

	"collab/claims"
	"collab/claims/tasklist"
	"collab/internal/leaf/text"
)

const gitLabName = "GitLab issues"

// gitLab is the JSON of `glab issue list` and of the API, and the CSV export.
func gitLab() tasklist.Schema {
	return tasklist.Schema{
		Name: gitLabName,
		Matches: func(record tasklist.Record) bool {
			return record.Has("iid", "title") || record.Has("issueid", "title", "url", "state")
		},
		Fields: map[string]tasklist.Field{
			"iid": tasklist.Used, "issueid": tasklist.Used, "id": tasklist.Number, "parentid": tasklist.Used, "parentiid": tasklist.Parent,
			"milestone": tasklist.Category, "movedtoid": tasklist.Used,
			"assignee": tasklist.Used, "assignees": tasklist.Used, "assigneeusername": tasklist.Used, "assigneesusernames": tasklist.Used,
		},
		Adjust: func(l *tasklist.List, e *tasklist.Entry, record tasklist.Record) bool {
			numberIssue(e, "GL-", record.Get("iid", "issueid"))
			// Epics are numbered apart from issues, so only the inner id tells which parent is meant.
			// It gets a prefix, since a bare number elsewhere is an issue's own.
			if e.Number != "" {
				e.Number = "id " + e.Number
				e.ParentName = cmp.Or(text.Optional("id %s", record.Get("parentid")), e.ParentName)
			}
			l.Assign(e, cmp.Or(record.Get("assigneeusername", "assigneesusernames"), record.All("assignees"), record.Get("assignee")))
			if record.Get("movedtoid") != "" {
				e.End(claims.Cancelled)
			}
			if record.Get("sourcebranch") != "" {
				l.Ignore("the merge request %s", tasklist.Quote(e.ID))
				return false
			}
			return true
		},
	}
}

// withDuplicateOf tells an issue that was closed as a duplicate, which only its links show, from one that was done.
func withDuplicateOf(record tasklist.Record, issue *yaml.Node) tasklist.Record {
	if textAt(issue, "_links", "closed_as_duplicate_of") == "" {
		return record
	}
	return append(record, tasklist.Cell{Name: "resolution", Value: "duplicate"})
}
