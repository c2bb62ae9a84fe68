package tasklist

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"collab/claims"
	"collab/internal/leaf/text"
)

// A Field is what a column, or a key of a record, means.
type Field uint8

// The fields.
const (
	Other Field = iota
	ID
	// Number is a name that only the list itself uses.
	Number
	Title
	Body
	// Section is a part of the description that keeps its name, like acceptance criteria.
	Section
	Type
	Category
	Priority
	After
	Blocks
	Parent
	Paths
	Labels
	Assignee
	State
	// Done is true or false, or the date of finishing. Cancelled is the same for giving up.
	Done
	Cancelled
	// Reason says why it was closed, which may be that it was never done.
	Reason
	Subtasks
	// Used is a field that the format's own rules have read.
	Used
)

// Plain is the form in which the names of columns and keys are compared.
func Plain(name string) string {
	if len(name) > 2*MaxName {
		return ""
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '#' {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// FieldNamed is what a name means where the format has no meaning of its own for it.
func FieldNamed(name string) Field {
	switch Plain(name) {
	case "id", "taskid", "key", "issuekey", "storyid", "ticketid":
		return ID
	case "#", "no", "nr", "task#":
		return Number
	case "title", "task", "name", "summary", "taskname", "tasktitle", "subject":
		return Title
	case "body", "description", "details", "notes", "desc", "taskdescription":
		return Body
	case "acceptancecriteria", "acceptance", "teststrategy":
		return Section
	case "type", "issuetype":
		return Type
	case "category", "area":
		return Category
	case "priority", "prio":
		return Priority
	case "after", "dependson", "depends", "dependencies", "dependency", "deps", "blockedby", "needs", "prerequisites", "predecessors":
		return After
	case "blocks", "blocking":
		return Blocks
	case "parent", "parentid", "parentkey", "parenttask", "parenttaskid", "parentissue":
		return Parent
	case "paths", "path", "files", "file", "filestouched", "filesaffected", "fileschanged":
		return Paths
	case "labels", "label", "tags":
		return Labels
	case "for", "assignee", "assignees", "assignedto", "owner":
		return Assignee
	case "state", "status":
		return State
	case "done", "completed", "closed", "complete", "isdone", "iscompleted", "passes", "completedat":
		return Done
	case "resolution", "statereason":
		return Reason
	case "tasks", "subtasks", "children":
		return Subtasks
	}
	return Other
}

// isNothing reports whether a cell says only that it is empty.
func isNothing(value string) bool {
	return len(value) < MaxName && slices.Contains([]string{"", "none", "na", "nil", "null", "nothing", "unassigned"}, Plain(value))
}

// set gives a field one value. name is the field's as the list spells it.
func (l *List) set(e *Entry, f Field, name, value string) {
	value = strings.TrimSpace(value)
	if value == "" || f != Title && f != Body && f != Done && isNothing(value) {
		return
	}
	switch f {
	case ID:
		e.ID = cmp.Or(e.ID, Unmarked(value))
	case Number:
		e.Number = value
	case Title:
		e.Title = value
		if strings.Contains(value, "\n") {
			e.Title = text.SingleSpaced(value)
		}
	case Body:
		l.Describe(e, value)
	case Section:
		l.Describe(e, spelledOut(name)+":\n"+value)
	case Type:
		e.setType(value)
	case Category:
		e.Category = cmp.Or(e.Category, value)
	case Priority:
		l.setPriority(e, value)
	case After:
		e.Waits = strings.TrimPrefix(e.Waits+", "+value, ", ")
	case Blocks:
		e.blocks = append(e.blocks, value)
	case Parent:
		e.ParentName = cmp.Or(e.ParentName, value)
	case Paths:
		e.Paths = append(e.Paths, splitPaths(value)...)
	case Labels:
		for label := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == ';' }) {
			l.Label(e, label)
		}
	case Assignee:
		l.Assign(e, value)
	case Done, Cancelled:
		l.setFinished(e, f, value)
	case Reason:
		e.End(meaningOf(value).status())
	case Other, State, Subtasks, Used:
	}
}

// Describe adds a paragraph to the description.
func (l *List) Describe(e *Entry, paragraph string) {
	e.Body = strings.TrimSpace(e.Body + "\n\n" + text.Newlines(paragraph))
	if len(e.Body) > text.MaxText {
		l.Refuse(textTooLong(e.Line, "description"))
	}
}

// spelledOut makes "Test strategy" of testStrategy and test_strategy.
func spelledOut(name string) string {
	var spelled []rune
	var previous rune
	for _, r := range strings.ReplaceAll(name, "_", " ") {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spelled = append(spelled, ' ')
		}
		spelled, previous = append(spelled, unicode.ToLower(r)), r
	}
	spelled[0] = unicode.ToUpper(spelled[0])
	return string(spelled)
}

// setType keeps a kind that the team does not have, such as bug, as a label.
func (e *Entry) setType(value string) {
	switch kind := text.Fold(value); kind {
	case string(claims.Coding), string(claims.Research), string(claims.Decision):
		e.Type = kind
	case "spike":
		e.Type = string(claims.Research)
	case "task", "subtask", "sub-task", "issue":
	default:
		if labels, err := claims.ParseLabels([]string{kind}); err == nil {
			e.Labels = append(e.Labels, labels...)
		}
	}
}

// Label adds a label if the task can have it, and names it otherwise.
func (l *List) Label(e *Entry, label string) {
	labels, err := claims.ParseLabels(append(slices.Clip(e.Labels), Unmarked(label)))
	if err != nil {
		l.Ignore("the label %s", Quote(label))
		return
	}
	e.Labels = labels
}

// Assign makes a handle of a name, an address or a mention. A task is for one person.
func (l *List) Assign(e *Entry, names string) {
	for name := range strings.SplitSeq(names, ",") {
		name, _, _ = strings.Cut(strings.TrimPrefix(Unmarked(name), "@"), "@")
		switch handle := text.Line(strings.ReplaceAll(text.Fold(name), " ", "-"), MaxName); {
		case e.For == "":
			e.For = handle
		case handle != e.For && handle != "":
			l.Ignore("the second assignee %s", Quote(name))
		}
	}
}

// Unmarked is a short value without the emphasis around it.
func Unmarked(s string) string { return strings.Trim(s, "*`~ \t") }

// splitPaths cuts at commas, except those of a glob such as src/{api,web}/**. Where some words
// are code, the others are remarks on them.
func splitPaths(value string) []string {
	var paths []string
	if parts := strings.Split(value, "`"); len(parts) > 2 {
		for i := 1; i < len(parts); i += 2 {
			paths = append(paths, parts[i])
		}
		return paths
	}
	start, depth := 0, 0
	for i, r := range value + "," {
		switch {
		case r == '{':
			depth++
		case r == '}':
			depth--
		case r == ',' && (depth <= 0 || i == len(value)):
			if path := strings.Trim(value[start:i], " `"); path != "" {
				paths = append(paths, path)
			}
			start = i + 1
		}
	}
	return paths
}
