package tasklist

import (
	"slices"
	"strings"
)

// maxLabel is the longest line that counts as a category rather than a sentence.
const maxLabel = 60

// An outline reads a typed list. If any line has a marker, only such lines are tasks;
// otherwise every line is one.
type outline struct {
	*list
	lines  []line
	marked bool
	// title is the index of the line that names the whole list, or -1.
	title    int
	category string
	finished bool
	open     []*branch
}

// A branch is an item, or a label such as "- Backend:", that deeper lines belong to.
type branch struct {
	task     *entry
	category string
	indent   int
	box      bool
	body     []string
	// margin is the indentation of the body's first line, and last is its latest line.
	margin, last int
}

func (l *list) readOutline(lines []line) (err error) {
	o := outline{list: l, lines: lines}
	o.marked = slices.ContainsFunc(lines, func(l line) bool {
		return l.kind == words && (readMarker(l.text).present || taskColumns(l.text) != nil)
	})
	if o.title, err = o.findTitle(); err != nil {
		return err
	}
	for i := 0; i < len(lines) && err == nil; i++ {
		switch current := lines[i]; {
		case i == o.title && current.kind == words && !namesTheList(current.text):
			o.ignored = append(o.ignored, current.number)
		case current.kind == blank || i == o.title:
		case current.kind == unclosed:
			err = invalid(current.number, "this %s is never closed.", current.text).WithHint("Close it, so that the tasks below it count.")
		case current.kind == code:
			i = o.readCode(i)
		case current.kind == heading:
			err = o.readHeading(current)
		case taskColumns(current.text) != nil:
			i, err = o.readTable(i)
		default:
			err = o.readWords(i)
		}
	}
	o.closeFrom(0)
	return err
}

// next is the index of the first line after i that is not blank, or len(o.lines).
func (o *outline) next(i int) int {
	i++
	for i < len(o.lines) && o.lines[i].kind == blank {
		i++
	}
	return i
}

func (o *outline) findTitle() (int, error) {
	first := o.next(-1)
	second := o.next(first)
	if second >= len(o.lines) {
		return -1, nil
	}
	top, rest := o.lines[first], o.lines[second:]
	if top.kind == heading {
		if top.level == 1 && !slices.ContainsFunc(rest, func(l line) bool { return l.kind == heading && l.level == 1 }) {
			return first, nil
		}
		return -1, nil
	}
	if top.kind != words || readMarker(top.text).present || taskColumns(top.text) != nil {
		return -1, nil
	}
	if _, isLabel := label(top.text); isLabel {
		return -1, nil
	}
	if o.marked || namesTheList(top.text) {
		return first, nil
	}
	// In a plain list, a first line that stands apart from one unbroken block may be either.
	end := slices.IndexFunc(rest, func(l line) bool { return l.kind != words })
	if end < 0 {
		end = len(rest)
	}
	if second == first+1 || end < 2 || o.next(second+end-1) < len(o.lines) {
		return -1, nil
	}
	if name := strings.Fields(top.text); len(name) > 0 && namesTheList(name[len(name)-1]) {
		return first, nil
	}
	return -1, invalid(top.number, "%s could be the list's title or its first task.", quote(top.text)).
		WithHint("Start a title with `# `, or remove the blank line under a task.")
}

// namesTheList reports whether a heading or key says only that tasks follow.
func namesTheList(name string) bool {
	return slices.Contains([]string{"tasks", "task list", "todo", "todos", "to do", "to-do", "todo list", "to do list", "to-do list",
		"backlog", "items", "issues", "checklist"}, fold(name))
}

// label reads "Backend:" and "**Backend**".
func label(s string) (string, bool) {
	name, colon := strings.CutSuffix(s, ":")
	name, bold := between(name, "**", "**")
	return strings.TrimSpace(strings.TrimSuffix(name, ":")), colon || bold
}

func (o *outline) startSection(name string) {
	o.closeFrom(0)
	o.finished = isFinished(name)
	o.category = name
	if o.finished || namesTheList(name) || len(name) > maxLabel {
		o.category = ""
	}
}

func (o *outline) readHeading(current line) error {
	if id, _ := cutID(current.text); id != "" && !o.marked {
		return invalid(current.number, "the heading %s could be a task or a category.", quote(current.text)).
			WithHint("Write a task as `- %s: its title`, with its description indented under it.", id)
	}
	if top := o.top(); top != nil && top.task != nil && current.indent > top.indent+1 {
		current.text = strings.Repeat("#", current.level) + " " + current.text
		top.describe(current)
		return nil
	}
	name, _ := label(current.text)
	o.startSection(name)
	return nil
}

// readCode gives a fenced block to the item above it.
func (o *outline) readCode(i int) (last int) {
	for ; i < len(o.lines) && o.lines[i].kind == code; i++ {
		if top := o.top(); top != nil {
			top.describe(o.lines[i])
		} else {
			o.ignored = append(o.ignored, o.lines[i].number)
		}
	}
	return i - 1
}

func (o *outline) readWords(i int) error {
	current := o.lines[i]
	mark := readMarker(current.text)
	if mark.rest == "" {
		return nil
	}
	adjoins := o.top() != nil && o.lines[i-1].kind == words
	// One space more or less is a slip, not nesting.
	o.closeFrom(current.indent - 1)
	above := o.top()
	name, isLabel := label(mark.rest)
	following := line{}
	if next := o.next(i); next < len(o.lines) {
		following = o.lines[next]
	}
	switch describable := above != nil && above.task != nil; {
	case describable && (o.marked && !mark.present || above.box && !mark.box):
		above.describe(current)
	case mark.present && !mark.box && strings.HasSuffix(strings.TrimRight(mark.rest, "*"), ":") && len(name) <= maxLabel &&
		following.indent > current.indent+1 && readMarker(following.text).present && !describable:
		o.open = append(o.open, &branch{category: name, indent: current.indent})
	case !mark.present && isLabel && following.kind == words:
		o.startSection(name)
		if len(name) > maxLabel {
			o.ignored = append(o.ignored, current.number)
		}
	case mark.present || !o.marked:
		return o.addTask(current, mark)
	case adjoins, following.number == current.number+1 && readMarker(following.text).present && !strings.ContainsAny(name[max(len(name)-1, 0):], ".!?"):
		return invalid(current.number, "%s has no bullet, so it could be a task, a category or a description.", quote(current.text)).
			WithHint("Give a task a bullet, end a category with a colon, or indent a description.")
	default:
		o.ignored = append(o.ignored, current.number)
	}
	return nil
}

func (o *outline) addTask(current line, mark marker) error {
	task := &entry{Item: Item{Line: current.number, Category: o.category, Done: mark.ticked || o.finished && !mark.box}, number: mark.number}
	task.setTitle(mark.rest)
	if above := o.top(); above != nil {
		task.parent, task.Category = above.task, above.category
	}
	o.open = append(o.open, &branch{task: task, category: task.Category, indent: current.indent, box: mark.box})
	return o.add(task)
}

func (o *outline) top() *branch {
	if len(o.open) == 0 {
		return nil
	}
	return o.open[len(o.open)-1]
}

// closeFrom ends every branch that is indented at least this far.
func (o *outline) closeFrom(indent int) {
	for top := o.top(); top != nil && top.indent >= indent; top = o.top() {
		if top.task != nil {
			top.task.Body = strings.TrimSpace(strings.Join(top.body, "\n"))
		}
		o.open = o.open[:len(o.open)-1]
	}
}

func (b *branch) describe(l line) {
	if len(b.body) == 0 {
		b.margin = l.indent
	} else if l.number > b.last+1 {
		b.body = append(b.body, "")
	}
	b.body, b.last = append(b.body, strings.Repeat(" ", max(l.indent-b.margin, 0))+l.text), l.number
}
