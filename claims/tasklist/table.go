package tasklist

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
)

// columns maps a header to fields, or is nil if the cells are no header of a task table.
func columns(header []string) []field {
	fields := make([]field, len(header))
	for i, name := range header {
		if named := fieldNamed(name); !slices.Contains(fields[:i], named) {
			fields[i] = named
		}
	}
	if !slices.Contains(fields, titleField) {
		return nil
	}
	return fields
}

// maxColumns keeps a long line with many separators from being tried as a header.
const maxColumns = 200

func taskColumns(row string) []field {
	if !strings.HasPrefix(row, "|") || strings.Count(row, "|") > maxColumns {
		return nil
	}
	return columns(cells(row))
}

func cells(row string) []string {
	row = strings.ReplaceAll(row, `\|`, "\x00")
	split := strings.SplitN(strings.TrimSuffix(strings.TrimPrefix(row, "|"), "|"), "|", maxCells)
	for i, cell := range split {
		split[i] = strings.ReplaceAll(cell, "\x00", "|")
	}
	return split
}

// readTable reads the Markdown table whose header is line i.
func (o *outline) readTable(i int) (last int, err error) {
	o.closeFrom(0)
	fields := taskColumns(o.lines[i].text)
	for i++; i < len(o.lines) && strings.HasPrefix(o.lines[i].text, "|") && err == nil; i++ {
		if row := o.lines[i]; strings.Trim(row.text, "|-: ") != "" {
			err = o.addRow(fields, cells(row.text), Item{Line: row.number, Category: o.category, Done: o.finished})
		}
	}
	return i - 1, err
}

func (l *list) addRow(fields []field, row []string, item Item) error {
	if strings.TrimSpace(strings.Join(row[min(len(fields), len(row)):], "")) != "" {
		return invalid(item.Line, "the row has more cells than the header.").WithHint("Quote or escape the separator inside a cell.")
	}
	task := &entry{Item: item}
	for i, cell := range row[:min(len(fields), len(row))] {
		if cell = strings.TrimSpace(cell); cell == "-" || cell == "—" {
			continue
		}
		if err := task.set(fields[i], cell); err != nil {
			return err
		}
	}
	return l.addRecord(task)
}

// maxCells is more than a spreadsheet has in a row. A reader keeps some forty bytes for each.
const maxCells = 20_000

// beforeWideRow returns the input up to the first row that has too many cells.
func beforeWideRow(input string, comma rune) string {
	start, cells, quoted := 0, 0, false
	for i, r := range input {
		switch {
		case r == '"':
			quoted = !quoted
		case quoted:
		case r == '\n':
			start, cells = i+1, 0
		case r == comma && cells == maxCells:
			return input[:start]
		case r == comma:
			cells++
		}
	}
	return input
}

func newCSV(input string, comma rune) *csv.Reader {
	rows := csv.NewReader(strings.NewReader(beforeWideRow(input, comma)))
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = comma, -1, comma != '\t'
	return rows
}

// headerRows is how far down a spreadsheet's header may stand, under its title.
const headerRows = 5

// delimiter recognises a spreadsheet's export by a header that names a title and another field.
func delimiter(input string) (rune, bool) {
	const headerBytes = 256 << 10
	for _, comma := range ",;\t" {
		if _, fields := findHeader(input[:min(len(input), headerBytes)], comma); fields != nil {
			return comma, true
		}
	}
	return 0, false
}

func findHeader(input string, comma rune) (*csv.Reader, []field) {
	rows := newCSV(input, comma)
	for range headerRows {
		row, err := rows.Read()
		if err != nil || len(row) > maxColumns || readMarker(strings.TrimSpace(row[0])).present {
			break
		}
		fields := columns(row)
		if slices.ContainsFunc(fields, func(f field) bool { return f != titleField && f != otherField }) {
			return rows, fields
		}
	}
	return nil, nil
}

func (l *list) readDelimited(input string, comma rune) error {
	rows, fields := findHeader(input, comma)
	if fields == nil {
		return invalid(1, "the table's header is too long.").WithHint("Put each task in a row of its own.")
	}
	for {
		row, err := rows.Read()
		if read := int(rows.InputOffset()); errors.Is(err, io.EOF) && read < len(input) {
			return invalid(1+strings.Count(input[:read], "\n"), "the row has over %d cells.", maxCells).WithHint("Put each task in a row of its own.")
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			return invalid(broken.StartLine, "the row is not valid CSV: %v.", broken.Err).WithHint("Put the cell in double quotes, and double the quotes inside it.")
		}
		if strings.TrimSpace(strings.Join(row, "")) == "" {
			continue
		}
		number, _ := rows.FieldPos(0)
		if err := l.addRow(fields, row, Item{Line: number}); err != nil {
			return err
		}
	}
}
