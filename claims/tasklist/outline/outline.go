// Package outline reads task lists that are typed as Markdown or as plain lines, by hand or by
// the tools that plan in Markdown.
package outline

import (
	"cmp"
	"strconv"
	"strings"

	"collab/claims"
	"collab/claims/tasklist"
	"collab/internal/leaf/markdown"
	"collab/internal/leaf/text"
)

// A reader goes through a list once, having surveyed it.
type reader struct {
	*tasklist.List
	survey
	lines []markdown.Line
	style *style
	// sections are the headings above the current line, outermost first.
	sections []section
	// within is, for each line, the branch that the lines nested in it belong to.
	within   []*branch
	branches []*branch
	byID     map[string]*branch
	// doubtful are the numbers of the lines that were read as descriptions, but could be the rest of a title.
	doubtful []string
	// started counts the sections so far, and runEnd is where the latest unbroken list ends.
	started, runEnd int
	runIsTasks      bool
}

// A branch is a task, or a label such as "- Backend:", that deeper lines belong to.
type branch struct {
	task     *tasklist.Entry
	category string
	// takesBullets says that plain bullets under it describe it, and takesAll that checkboxes do too.
	takesBullets, takesAll bool
	// section tells which tasks stand under one heading, for a tool whose headings order them.
	section int
	// parallel and optional are what a tool's marks say.
	parallel, optional bool

	body []string
	// margin is the indentation of the body's first line, and last is the index of its latest.
	margin int32
	last   int
}

// Read adds the tasks of a typed list.
func Read(l *tasklist.List, lines []markdown.Line) {
	r := &reader{List: l, lines: lines, within: make([]*branch, len(lines)), byID: map[string]*branch{}}
	r.survey = r.look()
	r.style = recognise(r)
	l.Format, l.Foreign = r.style.name, r.style.cutID != nil
	if !r.marked {
		l.Format = "plain lines"
	}
	title := r.findTitle()
	for i := 0; i < len(lines) && !r.Refused(); i++ {
		switch line := lines[i]; {
		case i == title && line.Kind == markdown.Words && !NamesTheList(line.Text):
			r.ignore(i)
		case i == title, line.Kind == markdown.Blank, line.Kind == markdown.Rule, line.Kind == markdown.Wrapped:
		case line.Kind == markdown.Unclosed:
			r.Refuse(tasklist.Invalid(i+1, "this %s is never closed.", line.Text).WithHint("Close it, so that the tasks below it count."))
		case line.Kind == markdown.Heading:
			r.readHeading(i)
		case line.Kind != markdown.Words:
			r.describeOrIgnore(i, r.above(i))
		case r.startsTable(i):
			i = r.readTable(i)
		default:
			r.readWords(i)
		}
	}
	for _, b := range r.branches {
		r.Describe(b.task, strings.Join(b.body, "\n"))
	}
	if r.doubtful != nil {
		r.Remark("These lines are read as descriptions: %s. If one is the rest of a title, put that title on one line.", text.List(r.doubtful, 10))
	}
	if r.style.order != nil {
		r.style.order(r)
	}
}

// next is the index of the first line after i that has words of its own, or len(r.lines).
func (r *reader) next(i int) int {
	i++
	for i < len(r.lines) && (r.lines[i].Kind <= markdown.Rule || r.lines[i].Kind == markdown.Wrapped) {
		i++
	}
	return i
}

func (r *reader) line(i int) markdown.Line {
	if i < 0 || i >= len(r.lines) {
		return markdown.Line{Parent: -1}
	}
	return r.lines[i]
}

// above is the branch that a line is nested in, or else the task that its heading is or is about.
func (r *reader) above(i int) *branch {
	if parent := r.lines[i].Parent; parent >= 0 && r.within[parent] != nil {
		return r.within[parent]
	}
	return r.section().about
}

func (r *reader) ignore(i int) {
	for more := r.lines[i].Text != ""; more; more = r.line(i).Kind == markdown.Wrapped {
		r.IgnoreLine(i + 1)
		i++
	}
}

func (r *reader) describeOrIgnore(i int, b *branch) {
	if b == nil || b.task == nil {
		r.ignore(i)
		return
	}
	line := r.lines[i]
	if len(b.body) == 0 || line.Indent < b.margin {
		b.margin = line.Indent
	}
	if len(b.body) > 0 && r.line(i-1).Kind != markdown.Wrapped && i > b.last+1 {
		b.body = append(b.body, "")
	}
	if line.Kind == markdown.Heading {
		line.Text = strings.Repeat("#", int(line.Level)) + " " + line.Text
	}
	b.body, b.last = append(b.body, strings.Repeat(" ", int(line.Indent-b.margin))+line.Text), i
	r.within[i] = b
	if line.Kind != markdown.Words {
		return
	}
	words := markdown.ReadMarker(line.Text).Rest
	r.ReadAttribute(b.task, words)
	if field, _ := tasklist.Attribute(words); line.Doubtful && len(b.body) == 1 && field == tasklist.Other {
		r.doubtful = append(r.doubtful, strconv.Itoa(i+1))
	}
	// The bullets under "Depends on:" are its values.
	if field, value := tasklist.Attribute(r.line(int(line.Parent)).Text); field == tasklist.After && value == "" {
		b.task.Mention(words)
	}
	if name, isLabel := label(words); isLabel && namesCriteria(name) {
		b.takesAll = true
	}
}

func (r *reader) readWords(i int) {
	line, above := r.lines[i], r.above(i)
	mark := markdown.ReadMarker(line.Text)
	if mark.Rest == "" {
		return
	}
	name, isLabel := label(mark.Rest)
	following := r.line(r.next(i))
	isTask := r.isTask(i, mark)
	switch inTask := above != nil && above.task != nil; {
	case inTask && !r.isSubtask(above, mark), !inTask && line.Item && !isTask:
		r.describeOrIgnore(i, above)
	case line.Item && !inTask && !mark.Box && isGroup(mark.Rest) && following.Item && int(following.Parent) == i:
		r.within[i] = &branch{category: name}
	case !line.Item && isLabel && following.Kind == markdown.Words:
		r.startSection(name, labelLevel)
		if len(name) > tasklist.MaxName || r.style.cutID != nil {
			r.ignore(i)
		}
	case line.Item || !r.marked:
		r.addItem(i, mark, above)
	case r.boxes+r.ids+r.idTables == 0 && r.touchesItem(i, name):
		r.Refuse(tasklist.Invalid(i+1, "%s has no bullet, so it could be a task, a category or a description.", tasklist.Quote(line.Text)).
			WithHint("Give a task a bullet, end a category with a colon, or indent a description."))
	default:
		r.ignore(i)
	}
}

func (r *reader) touchesItem(i int, words string) bool {
	before := i - 1
	for r.line(before).Kind == markdown.Wrapped {
		before--
	}
	return r.line(before).Kind == markdown.Words && r.within[before] != nil ||
		r.line(i+1).Item && !strings.ContainsAny(words[max(len(words)-1, 0):], ".!?")
}

// isTask reports whether an item that is nested in no task is one. Where a file has checkboxes
// or ids, a list without any is a legend, a note or a summary.
func (r *reader) isTask(i int, mark markdown.Marker) bool {
	if r.style.cutID != nil {
		id, _ := r.style.cutID(mark)
		return id != "" || r.style.boxesCount && mark.Box && !r.section().criteria
	}
	if r.boxes+r.ids+r.idTables+r.idHeadings == 0 {
		return true
	}
	if i >= r.runEnd {
		r.runEnd, r.runIsTasks = r.surveyRun(i)
	}
	switch current := r.section(); {
	case current.criteria:
		return false
	case r.runIsTasks || current.tasks || current.status != "":
		return true
	default:
		return r.boxes+r.idTables+r.idHeadings == 0 && !current.notes && 2*r.ids < r.items
	}
}

func (r *reader) isSubtask(above *branch, mark markdown.Marker) bool {
	if r.style.cutID != nil {
		id, _ := r.style.cutID(mark)
		// Under a heading about a task, an id only refers to one.
		return id != "" && r.section().about == nil
	}
	if field, _ := tasklist.Attribute(mark.Rest); above.takesAll || field != tasklist.Other && !mark.Box {
		return false
	}
	return mark.Box || !above.takesBullets && (mark.Present || !r.marked) && !isRemark(mark.Rest)
}

// newBranch starts the task of line i with what it has from the heading and the branch above it.
func (r *reader) newBranch(i int, above *branch) *branch {
	current := r.section()
	task := &tasklist.Entry{Item: tasklist.Item{Line: i + 1, Category: current.category}, Nested: true}
	if above != nil {
		task.Parent, task.Category = above.task, above.category
	}
	if task.Parent == nil && current.priority != "" {
		task.SetNamedPriority(current.priority)
	}
	return &branch{task: task, category: task.Category}
}

func (r *reader) addItem(i int, mark markdown.Marker, above *branch) {
	current, b := r.section(), r.newBranch(i, above)
	task := b.task
	if mark.Ticked {
		task.End(claims.Done)
	}
	if mark.Sign != "" {
		r.ReadSign(task, mark.Sign)
	}
	if !mark.Box || current.status == claims.Cancelled {
		task.End(current.status)
	}
	b.takesBullets = mark.Box
	if r.style.cutID == nil {
		task.Number = mark.Number
		// "Build a service that:" goes on in its bullets.
		if title, goesOn := strings.CutSuffix(mark.Rest, ":"); goesOn && title != "" && int(r.line(r.next(i)).Parent) == i {
			mark.Rest, b.takesBullets = strings.TrimSuffix(strings.TrimSuffix(title, " that"), " which"), true
		}
		if inner := markdown.ReadMarker(mark.Rest); mark.Box && inner.Number != "" && inner.Number[0] <= '9' && inner.Rest != "" {
			task.Number, mark.Rest = inner.Number, inner.Rest
		}
		task.SetTyped(mark.Rest)
		b.takesBullets = b.takesBullets || task.ID != "" && 2*r.ids >= r.items && !r.nestedIDs
	} else {
		task.ID, task.Title = r.style.cutID(mark)
		r.style.read(r, b)
		task.Title = cmp.Or(task.CutEnding(task.Title), task.ID)
	}
	r.add(i, b)
}

func (r *reader) add(i int, b *branch) {
	r.within[i], r.branches = b, append(r.branches, b)
	if key := claims.Key(b.task.ID); b.task.ID != "" && r.byID[key] == nil {
		r.byID[key] = b
	}
	r.Add(b.task)
}
