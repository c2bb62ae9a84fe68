package formats

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"collab/claims"
	"collab/claims/tasklist"
)

// jira is the CSV export. It repeats a column for each value, and names a parent by key or by inner id.
func jira() tasklist.Schema {
	return tasklist.Schema{
		Name: "Jira",
		Matches: func(record tasklist.Record) bool {
			return record.Has("summary", "issuekey") || record.Has("summary", "issuetype")
		},
		Fields: map[string]tasklist.Field{
			"issueid": tasklist.Number, "inwardissuelinkblocks": tasklist.After, "outwardissuelinkblocks": tasklist.Blocks,
			"customfieldepiclink": tasklist.Parent, "epiclink": tasklist.Parent, "components": tasklist.Labels,
			"statuscategory": tasklist.State, "resolved": tasklist.Done, "customfieldacceptancecriteria": tasklist.Section,
		},
		Urgent:        tasklist.LowFirst,
		OwnStates:     func(record tasklist.Record) bool { return record.Has("statuscategory") || record.Has("resolution") },
		OwnPriorities: true,
		// Any resolution ends an issue, whatever the team calls it.
		Adjust: func(_ *tasklist.List, e *tasklist.Entry, record tasklist.Record) bool {
			if resolution := record.Get("resolution"); resolution != "" && resolution != "Unresolved" {
				e.End(claims.Done)
			}
			return true
		},
	}
}

// readJiraSearch reads a page of the API's answer to a search, a list of issues or one, as the rows that the export would have had.
func readJiraSearch(r *reader, document *yaml.Node) bool {
	issues := slices.Concat(elements(child(document, "issues")), elements(document))
	if child(document, "fields") != nil {
		issues = []*yaml.Node{document}
	}
	if len(issues) == 0 || child(issues[0], "fields", "summary") == nil {
		return false
	}
	r.Schema = jira()
	for _, issue := range issues {
		fields := child(issue, "fields")
		if fields == nil {
			fields = issue
		}
		record := tasklist.Record{
			{Name: "issue key", Value: textAt(issue, "key")},
			{Name: "status category", Value: textAt(fields, "status", "statusCategory", "key")},
			{Name: "description", Value: richText(child(fields, "description"))},
		}
		for _, cell := range recordOf(fields) {
			if cell.Name != "description" && cell.Name != "issuelinks" {
				record = append(record, cell)
			}
		}
		for _, link := range elements(child(fields, "issuelinks")) {
			kind := textAt(link, "type", "name")
			record = append(record,
				tasklist.Cell{Name: "Inward issue link (" + kind + ")", Value: textAt(link, "inwardIssue", "key")},
				tasklist.Cell{Name: "Outward issue link (" + kind + ")", Value: textAt(link, "outwardIssue", "key")})
		}
		r.Read(record, &tasklist.Entry{Item: tasklist.Item{Line: issue.Line}})
	}
	return true
}

// richText is the words of a description, which Jira Cloud gives as a tree.
func richText(node *yaml.Node) string {
	var words strings.Builder
	words.WriteString(scalar(node) + textAt(node, "attrs", "text") + scalar(child(node, "text")))
	for _, part := range elements(child(node, "content")) {
		words.WriteString(richText(part))
	}
	if kind := textAt(node, "type"); kind == "paragraph" || kind == "heading" || kind == "codeBlock" || kind == "hardBreak" {
		words.WriteString("\n")
	}
	return words.String()
}
