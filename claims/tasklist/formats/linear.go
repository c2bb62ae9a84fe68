package formats

import (
	"gopkg.in/yaml.v3"

	"collab/claims"
	"collab/claims/tasklist"
)

const linearName = "Linear"

// linear is the CSV export, and the API's issues. A date says that an issue has ended, whatever
// the team calls that state. Priority 1 is urgent, and 0 is none.
func linear() tasklist.Schema {
	return tasklist.Schema{
		Name: linearName,
		Matches: func(record tasklist.Record) bool {
			return record.Has("identifier", "title") || record.Has("id", "team", "title") && (record.Has("canceled") || record.Has("cyclenumber") || record.Has("parentissue"))
		},
		Fields: map[string]tasklist.Field{
			"identifier": tasklist.Used, "project": tasklist.Category, "canceled": tasklist.Cancelled, "canceledat": tasklist.Cancelled,
			"archived": tasklist.Used, "archivedat": tasklist.Used, "duplicateof": tasklist.Used,
			"relations": tasklist.Used, "inverserelations": tasklist.Used, "children": tasklist.Other,
		},
		Urgent: tasklist.LowFirst, OwnStates: tasklist.Always,
		Adjust: func(_ *tasklist.List, e *tasklist.Entry, record tasklist.Record) bool {
			if id := record.Get("identifier"); id != "" {
				e.ID, e.Number = id, e.ID
			}
			if number := record.Get("priority"); len(number) == 1 && number >= "0" && number <= "4" {
				e.SetNamedPriority([]string{"medium", "urgent", "high", "medium", "low"}[number[0]-'0'])
			}
			if record.Get("duplicateof") != "" || e.Status == "" && record.Get("archived", "archivedat") != "" {
				e.End(claims.Cancelled)
			}
			return true
		},
	}
}

// withRelations adds what the API nests in an issue: the kind of its state, and its links.
func withRelations(record tasklist.Record, issue *yaml.Node) tasklist.Record {
	record = append(record, tasklist.Cell{Name: "resolution", Value: textAt(issue, "state", "type")})
	for _, link := range elements(child(issue, "relations")) {
		other := textAt(link, "relatedIssue", "identifier")
		switch textAt(link, "type") {
		case "blocks":
			record = append(record, tasklist.Cell{Name: "blocks", Value: other})
		case "duplicate":
			record = append(record, tasklist.Cell{Name: "duplicate of", Value: other})
		}
	}
	for _, link := range elements(child(issue, "inverseRelations")) {
		if textAt(link, "type") == "blocks" {
			record = append(record, tasklist.Cell{Name: "blocked by", Value: textAt(link, "issue", "identifier")})
		}
	}
	return record
}
