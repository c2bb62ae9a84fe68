package outline

import (
	"slices"
	"strings"

	"collab/claims/tasklist"
	"collab/internal/leaf/markdown"
)

// A survey is what the whole file has, which decides what a single line means.
type survey struct {
	// marked says that some line has a marker, so that a line without one is no task.
	marked bool
	// items counts those that are nested in nothing.
	items, boxes, ids    int
	idHeadings, idTables int
	// lastTitled is the index of the header of the last table that has titles.
	lastTitled int
	nestedIDs  bool
}

func (r *reader) look() (s survey) {
	for i, line := range r.lines {
		switch {
		case line.Kind == markdown.Heading:
			if id, _ := headingID(line.Text); id != "" {
				s.marked, s.idHeadings = true, s.idHeadings+1
			}
		case line.Item:
			mark := markdown.ReadMarker(line.Text)
			s.marked = true
			if line.Parent < 0 {
				s.items++
			}
			if mark.Box {
				s.boxes++
			}
			if id, _ := tasklist.CutID(mark.Rest); id != "" {
				s.ids, s.nestedIDs = s.ids+1, s.nestedIDs || line.Parent >= 0
			}
		case r.startsTable(i):
			s.marked = true
			_, titled, identified := r.tableAt(i)
			if titled {
				s.lastTitled = i
			}
			if titled && identified {
				s.idTables++
			}
		}
	}
	return s
}

// surveyRun finds the end of the unbroken list that starts at i, and whether it has a checkbox or an id.
func (r *reader) surveyRun(i int) (end int, hasTasks bool) {
	for ; i < len(r.lines); i = r.next(i) {
		line := r.lines[i]
		if line.Parent < 0 && !line.Item {
			return i, hasTasks
		}
		if line.Item && !hasTasks {
			mark := markdown.ReadMarker(line.Text)
			id, _ := tasklist.CutID(mark.Rest)
			hasTasks = mark.Box || id != "" && !r.section().notes
		}
	}
	return i, hasTasks
}

// findTitle returns the index of the line that names the whole list, or -1.
func (r *reader) findTitle() int {
	first := r.next(-1)
	second := r.next(first)
	if second >= len(r.lines) {
		return -1
	}
	top, rest := r.lines[first], r.lines[second:]
	if top.Kind == markdown.Heading {
		id, _ := headingID(top.Text)
		if top.Level == 1 && (id == "" || r.idHeadings > 1 || r.boxes > 0) && !slices.ContainsFunc(rest, func(l markdown.Line) bool { return l.Level == 1 }) {
			return first
		}
		return -1
	}
	if _, isLabel := label(top.Text); isLabel || top.Kind != markdown.Words || top.Item || r.startsTable(first) {
		return -1
	}
	if r.marked || NamesTheList(top.Text) {
		return first
	}
	// In a plain list, a first line that stands apart from one unbroken block may be either.
	end := slices.IndexFunc(rest, func(l markdown.Line) bool { return l.Kind != markdown.Words && l.Kind != markdown.Wrapped })
	if end < 0 {
		end = len(rest)
	}
	if r.lines[second-1].Kind > markdown.Rule || end < 2 || r.next(second+end-1) < len(r.lines) {
		return -1
	}
	if name := strings.Fields(top.Text); len(name) > 0 && NamesTheList(name[len(name)-1]) {
		return first
	}
	r.Refuse(tasklist.Invalid(first+1, "%s could be the list's title or its first task.", tasklist.Quote(top.Text)).
		WithHint("Start a title with `# `, or remove the blank line under a task."))
	return -1
}
