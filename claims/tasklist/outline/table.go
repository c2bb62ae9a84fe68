package outline

import (
	"strings"

	"collab/claims/tasklist"
	"collab/internal/leaf/markdown"
)

// maxColumns keeps a long line with many bars from being tried as a header.
const maxColumns = 200

func (r *reader) startsTable(i int) bool {
	line := r.lines[i]
	if line.Kind != markdown.Words || line.Item || !strings.Contains(line.Text, "|") || strings.Count(line.Text, "|") > maxColumns {
		return false
	}
	return markdown.IsTableRule(r.line(i+1).Text) || line.Text[0] == '|' && !strings.Contains(r.line(i-1).Text, "|")
}

// tableAt reads a header. Beside an id, a description serves as the title, and "Task" beside a
// description is the id if that is what the first row has there.
func (r *reader) tableAt(i int) (header tasklist.Record, titled, identified bool) {
	header = tasklist.Header(markdown.Cells(r.lines[i].Text, maxColumns))
	row := markdown.Cells(r.line(i+2).Text, maxColumns)
	if at := r.Column(header, tasklist.Title); at >= 0 && at < len(row) && r.Column(header, tasklist.ID) < 0 {
		if id, rest := tasklist.CutID(row[at] + ":"); id != "" && rest == "" {
			header[at].Name = "ID"
		}
	}
	identified = r.Column(header, tasklist.ID) >= 0
	if at := r.Column(header, tasklist.Body); at >= 0 && identified && r.Column(header, tasklist.Title) < 0 && tasklist.Plain(header[at].Name) != "notes" {
		header[at].Name = "Title"
	}
	return header, r.Column(header, tasklist.Title) >= 0, identified
}

// readTable reads the table whose header is line i. Beside tasks with checkboxes or ids, a table is a summary of them.
func (r *reader) readTable(i int) (last int) {
	header, titled, identified := r.tableAt(i)
	above, current := r.above(i), r.section()
	isTasks := titled && r.style.cutID == nil && r.ids+r.idHeadings == 0 && !current.criteria && (identified || r.boxes+r.idTables == 0)
	if !titled && r.items+r.idHeadings+r.idTables == 0 && len(r.Entries) == 0 && r.lastTitled <= i {
		r.Refuse(tasklist.NoTitleColumn(i+1, header))
	}
	if isTasks && r.items == 0 {
		r.Format = "a Markdown table"
	}
	for last = i; !r.Refused() && r.line(last).Kind != markdown.Heading && strings.Contains(r.line(last).Text, "|"); last++ {
		switch row := r.lines[last].Text; {
		case !isTasks:
			r.describeOrIgnore(last, above)
		case last > i && !markdown.IsTableRule(row):
			task := &tasklist.Entry{Item: tasklist.Item{Line: last + 1, Status: current.status}}
			r.ReadRow(header, markdown.Cells(row, tasklist.MaxColumns), task)
			if task.Category == "" {
				task.Category = current.category
			}
		}
	}
	return max(last-1, i)
}
