package formats

import (
	"cmp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"collab/claims/tasklist"
)

const gitHubName = "GitHub issues"

// gitHub is the JSON of `gh issue list` and of the REST API, whose issues include pull requests.
func gitHub() tasklist.Schema {
	return tasklist.Schema{
		Name: gitHubName,
		Matches: func(record tasklist.Record) bool {
			return record.Has("number", "title") && !record.Has("status") && !record.Has("priority")
		},
		Fields: map[string]tasklist.Field{"number": tasklist.Used, "id": tasklist.Other, "milestone": tasklist.Category, "pullrequest": tasklist.Used},
		Adjust: func(l *tasklist.List, e *tasklist.Entry, record tasklist.Record) bool {
			numberIssue(e, "GH-", record.Get("number"))
			if record.Get("pullrequest", "headrefname") != "" || strings.Contains(record.Get("url", "htmlurl"), "/pull/") {
				l.Ignore("the pull request %s", tasklist.Quote(e.ID))
				return false
			}
			return true
		},
	}
}

// withIssueNumbers names an issue's parent and blockers by their numbers, since titles repeat.
func withIssueNumbers(record tasklist.Record, issue *yaml.Node) tasklist.Record {
	record = slices.DeleteFunc(record, func(c tasklist.Cell) bool {
		return slices.Contains([]string{"parent", "blockedBy", "blocking"}, c.Name) && child(issue, c.Name).Kind != yaml.ScalarNode
	})
	for _, blocker := range elements(child(issue, "blockedBy")) {
		record = append(record, tasklist.Cell{Name: "after", Value: cmp.Or(textAt(blocker, "number"), scalar(blocker)), Listed: true})
	}
	for _, blocked := range elements(child(issue, "blocking")) {
		record = append(record, tasklist.Cell{Name: "blocks", Value: "GH-" + cmp.Or(textAt(blocked, "number"), scalar(blocked))})
	}
	return append(record, tasklist.Cell{Name: "parent", Value: textAt(issue, "parent", "number")})
}

// numberIssue gives an issue its id, and reads the labels that stand for a priority or a state.
func numberIssue(e *tasklist.Entry, prefix, number string) {
	withPrefix := func(number string) string {
		if number = strings.TrimSuffix(strings.TrimPrefix(number, "#"), ".0"); !isNumber(number) {
			return number
		}
		return prefix + number
	}
	e.ID, e.ParentName = withPrefix(number), withPrefix(e.ParentName)
	for i, before := range e.After {
		e.After[i] = withPrefix(before)
	}
	e.ReadLabels()
}
