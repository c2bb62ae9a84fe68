package formats

import (
	"collab/claims"
	"collab/claims/tasklist"
)

// linear is the CSV export, and the API's issues. A date says that an issue has ended, whatever
// the team calls that state. Priority 1 is urgent, and 0 is none.
func linear() tasklist.Schema {
	return tasklist.Schema{
		Name: "Linear",
		Matches: func(record tasklist.Record) bool {
			return record.Has("identifier", "title") || record.Has("id", "team", "title") && (record.Has("canceled") || record.Has("cyclenumber") || record.Has("parentissue"))
		},
		Fields: map[string]tasklist.Field{
			"identifier": tasklist.Used, "project": tasklist.Category, "canceled": tasklist.Cancelled, "canceledat": tasklist.Cancelled,
			"archived": tasklist.Used, "duplicateof": tasklist.Used,
		},
		Urgent: tasklist.LowFirst, OwnStates: tasklist.Always,
		Adjust: func(_ *tasklist.List, e *tasklist.Entry, record tasklist.Record) bool {
			if id := record.Get("identifier"); id != "" {
				e.ID, e.Number = id, e.ID
			}
			if number := record.Get("priority"); len(number) == 1 && number >= "0" && number <= "4" {
				e.SetNamedPriority([]string{"medium", "urgent", "high", "medium", "low"}[number[0]-'0'])
			}
			if record.Get("duplicateof") != "" || e.Status == "" && record.Get("archived") != "" {
				e.End(claims.Cancelled)
			}
			return true
		},
	}
}
