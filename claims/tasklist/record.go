package tasklist

import (
	"slices"
	"strings"

	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// MaxColumns is more than a spreadsheet has in a row.
const MaxColumns = 20_000

// A Cell is one value of a record. A list of values is several cells of one name.
type Cell struct {
	Name, Value string
	// Listed says that the value is one of a list, and so is not to be split.
	Listed bool
}

// A Record is a task whose fields are named: a row of a table, or an object.
type Record []Cell

// Get returns the first value under any of the names, which are Plain.
func (r Record) Get(names ...string) string {
	return strings.TrimSpace(list.Find(r, func(c Cell) bool { return c.Value != "" && slices.Contains(names, Plain(c.Name)) }).Value)
}

// All returns the values under a name, which is Plain, with commas between them.
func (r Record) All(name string) string {
	cells := list.Keep(r, func(c Cell) bool { return c.Value != "" && Plain(c.Name) == name })
	return strings.Join(list.Map(cells, func(c Cell) string { return c.Value }), ",")
}

// Has reports whether the record has all of the names, which are Plain, even if they are empty.
func (r Record) Has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		return !slices.ContainsFunc(r, func(c Cell) bool { return Plain(c.Name) == name })
	})
}

// A Schema is one tool's rules for its records. The zero Schema is a sheet that someone typed.
type Schema struct {
	Name string
	// Matches recognises the tool by a record, or by a table's header.
	Matches func(Record) bool
	// Fields are the names, in Plain form, that mean something else than FieldNamed says.
	Fields map[string]Field
	Urgent Direction
	// OwnStates says that teams make up states, and that those which end a task show in other ways.
	OwnStates func(Record) bool
	// OwnPriorities says that teams make up priorities, such as "Not prioritized".
	OwnPriorities bool
	// Adjust applies the rules that Fields cannot express. It returns false for what is no task.
	Adjust func(*List, *Entry, Record) bool
}

// Always is the OwnStates of a tool that has one way to say that a task has ended.
func Always(Record) bool { return true }

// Meaning is what a column or key is for.
func (l *List) Meaning(name string) Field {
	plain := Plain(name)
	if field, named := l.columns[plain]; named {
		return field
	}
	field, special := l.Schema.Fields[plain]
	if !special {
		field = FieldNamed(name)
	}
	for _, named := range l.columns {
		if named == field && field != Body {
			return Other
		}
	}
	return field
}

// Read adds e with the fields of a record. It returns false if the record is no task.
func (l *List) Read(record Record, e *Entry) bool {
	title := l.titleOf(record)
	for i := 0; i < len(record) && !l.Refused(); i++ {
		cell := record[i]
		switch field := l.Meaning(cell.Name); {
		case strings.TrimSpace(cell.Value) == "":
		case field == Other || field == Title && i != title:
			l.IgnoreField(cell.Name)
		case field == State:
			l.setState(e, cell.Value, l.Schema.OwnStates != nil && l.Schema.OwnStates(record))
		case cell.Listed && field == After:
			e.After = append(e.After, strings.TrimSpace(cell.Value))
		case cell.Listed && field == Paths:
			e.Paths = append(e.Paths, strings.TrimSpace(cell.Value))
		case cell.Listed && (field == Body || field == Section):
			var lines []string
			for ; i < len(record) && record[i].Name == cell.Name; i++ {
				lines = append(lines, record[i].Value)
				if field == Section {
					lines[len(lines)-1] = "- " + record[i].Value
				}
			}
			i--
			l.set(e, field, cell.Name, strings.Join(lines, "\n"))
		case field != Body && field != Section && len(cell.Value)+len(e.Waits) > text.MaxText:
			l.Refuse(textTooLong(e.Line, Quote(cell.Name)))
		default:
			l.set(e, field, cell.Name, cell.Value)
		}
	}
	if l.Refused() || l.Schema.Adjust != nil && !l.Schema.Adjust(l, e, record) {
		return false
	}
	if e.Title == "" {
		l.Refuse(Invalid(e.Line, "this task has no title.").WithHint("Give it a `title`, or name the field that holds it with --column title=NAME."))
	}
	// An issue called "Crash (after upgrade)" waits for nothing.
	if e.ID == "" && e.Waits == "" && l.Schema.Name == "" {
		e.SetTyped(e.Title)
	}
	l.Add(e)
	return true
}

// ReadTitle adds e as a task that is only a typed line, whatever tool wrote the rest of the list.
func (l *List) ReadTitle(typed string, e Entry) {
	l.set(&e, Title, "", typed)
	if e.ID == "" {
		e.SetTyped(e.Title)
	}
	l.Add(&e)
}

// titleOf finds the title's cell: "title" comes before the other names for it.
func (l *List) titleOf(record Record) int {
	found := -1
	for i, cell := range record {
		if cell.Value != "" && l.Meaning(cell.Name) == Title && (found < 0 || Plain(cell.Name) == "title") {
			found = i
		}
	}
	return found
}

// Header makes a record, without values, of a table's first row.
func Header(names []string) Record {
	return list.Map(names, func(name string) Cell { return Cell{Name: strings.TrimSpace(name)} })
}

// Column is the place of the first name in a header that means the field, or -1.
func (l *List) Column(header Record, field Field) int {
	return slices.IndexFunc(header, func(c Cell) bool { return l.Meaning(c.Name) == field })
}

// NoTitleColumn refuses a table whose titles cannot be told from its other columns.
func NoTitleColumn(line int, header Record) error {
	names := list.Map(list.First(header, 50), func(c Cell) string { return Quote(c.Name) })
	return Invalid(line, "none of this table's columns is known to hold the titles: %s.", strings.Join(names, ", ")).
		WithHint("Name it with --column title=NAME, or by its number if the table has no header.")
}

// ReadRow adds e with the cells of a table's row. An empty row is no task.
func (l *List) ReadRow(header Record, row []string, e *Entry) {
	if strings.TrimSpace(strings.Join(row[min(len(header), len(row)):], "")) != "" {
		l.Refuse(Invalid(e.Line, "the row has more cells than the header.").WithHint("Quote or escape the separator inside a cell."))
	}
	var record Record
	repeatsHeader := true
	for i, value := range list.First(row, len(header)) {
		value = strings.TrimSpace(value)
		repeatsHeader = repeatsHeader && value == header[i].Name
		// Tools put a quote before a cell that a spreadsheet would take for a formula.
		if guarded, quoted := strings.CutPrefix(value, "'"); quoted && l.Schema.Name != "" && strings.IndexAny(guarded, "=+-@;∑√∏<>＜＞≤≥＝≠±÷×") == 0 {
			value = guarded
		}
		if value != "" && value != "-" && value != "—" {
			record = append(record, Cell{Name: header[i].Name, Value: value})
		}
	}
	if len(record) == 0 {
		return
	}
	// Exports that were joined repeat the header, and sheets end with sums.
	if sum := Plain(record[0].Value); repeatsHeader || sum == "total" || sum == "totals" {
		l.IgnoreLine(e.Line)
		return
	}
	l.Read(record, e)
}
