package outline

import (
	"cmp"
	"slices"
	"strings"

	"collab/claims"
	"collab/claims/tasklist"
	"collab/internal/leaf/markdown"
)

// labelLevel puts "Backend:" below every heading.
const labelLevel = 7

// A section is a heading, with what it and the headings above it say about the lines below.
type section struct {
	level    uint8
	category string
	status   claims.State
	// priority is the nearest heading like "High priority".
	priority string
	// notes says that only checkboxes can be tasks here, and criteria that not even they are.
	notes, criteria bool
	// tasks says that the heading is a name for tasks, like "To do".
	tasks bool
	// about is the task that the heading is, or gives the details of.
	about *branch
}

func (r *reader) section() section {
	if len(r.sections) == 0 {
		return section{}
	}
	return r.sections[len(r.sections)-1]
}

func (r *reader) closeSections(level uint8) {
	for r.section().level >= level {
		r.sections = r.sections[:len(r.sections)-1]
	}
}

func (r *reader) startSection(name string, level uint8) {
	r.closeSections(level)
	outer, status := r.section(), r.Ending(name)
	next := section{
		level: level, category: name, status: cmp.Or(status, outer.status),
		tasks: NamesTheList(name) || r.IsState(name),
		notes: outer.notes || namesNotes(name), criteria: outer.criteria && level == labelLevel || namesCriteria(name),
	}
	next.priority = outer.priority
	if tasklist.NamesPriority(name) {
		next.priority = name
	}
	switch {
	case r.style.cutID != nil:
		// A tool's phase says more than the "Tests" within it, and its mark of completion is no state.
		next.category, next.status = cmp.Or(outer.category, name), ""
	case status != "" || NamesTheList(name) || len(name) > tasklist.MaxName:
		next.category = ""
	}
	r.sections, r.started = append(r.sections, next), r.started+1
}

func (r *reader) readHeading(i int) {
	line := r.lines[i]
	if line.Parent >= 0 && r.within[line.Parent] != nil {
		r.describeOrIgnore(i, r.above(i))
		return
	}
	r.closeSections(line.Level)
	current := r.section()
	id, title := headingID(line.Text)
	switch known := r.byID[claims.Key(id)]; {
	case known != nil && (r.ids > 0 || r.style.cutID != nil):
		current.level, current.about = line.Level, known
		r.sections = append(r.sections, current)
	case id != "" && r.ids == 0 && r.style.cutID == nil:
		b := r.newBranch(i, current.about)
		b.task.ID, b.task.Status, b.takesBullets = id, current.status, true
		b.task.SetTyped(strings.TrimSpace(strings.ReplaceAll(title, "✅", "")))
		if strings.Contains(line.Text, "✅") || markdown.ReadMarker(line.Text).Ticked {
			b.task.End(claims.Done)
		}
		current.level, current.about = line.Level, b
		r.sections = append(r.sections, current)
		r.add(i, b)
	case current.about != nil:
		r.describeOrIgnore(i, current.about)
		current.about.takesAll = namesCriteria(line.Text)
	default:
		name, _ := label(line.Text)
		r.startSection(name, line.Level)
	}
}

// headingID reads a heading that starts with a task's id. "Phase-2: Search" does not.
func headingID(heading string) (id, title string) {
	id, title = tasklist.CutID(strings.TrimPrefix(markdown.ReadMarker(heading).Rest, "Task "))
	word, _, _ := strings.Cut(strings.ToLower(id), "-")
	if strings.Trim(title, "✅ ") == "" || slices.Contains([]string{"phase", "step", "stage", "week", "day", "sprint", "part", "tier", "wave", "milestone"}, word) {
		return "", heading
	}
	return id, title
}
