package formats

import (
	"cmp"

	"collab/claims/tasklist"
)

// gitLab is the JSON of `glab issue list` and of the API, and the CSV export.
func gitLab() tasklist.Schema {
	return tasklist.Schema{
		Name: "GitLab issues",
		Matches: func(record tasklist.Record) bool {
			return record.Has("iid", "title") || record.Has("issueid", "title", "url", "state")
		},
		Fields: map[string]tasklist.Field{
			"iid": tasklist.Used, "issueid": tasklist.Used, "id": tasklist.Other, "parentid": tasklist.Other, "parentiid": tasklist.Parent,
			"milestone": tasklist.Category, "assigneeusername": tasklist.Used, "assignee": tasklist.Used, "assignees": tasklist.Assignee,
		},
		Adjust: func(l *tasklist.List, e *tasklist.Entry, record tasklist.Record) bool {
			numberIssue(e, "GL-", record.Get("iid", "issueid"))
			l.Assign(e, cmp.Or(record.Get("assigneeusername"), record.Get("assignee")))
			if record.Get("sourcebranch") != "" {
				l.Ignore("the merge request %s", tasklist.Quote(e.ID))
				return false
			}
			return true
		},
	}
}
