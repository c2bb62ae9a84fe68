package formats

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"collab/claims/tasklist"
	"collab/internal/leaf/list"
	"collab/internal/leaf/markdown"
)

const (
	separators = "\t,;|"
	// A spreadsheet's header stands within this many rows and bytes, under its title.
	headerRows, headerBytes = 10, 256 << 10
)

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
		case r == comma && cells == tasklist.MaxColumns:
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

// delimiter recognises a spreadsheet's export by its header.
func (r *reader) delimiter(input string) (rune, bool) {
	for _, comma := range separators {
		if _, header := r.findHeader(input[:min(len(input), headerBytes)], comma); header != nil {
			return comma, true
		}
	}
	return 0, false
}

// findHeader looks for a row that names the title's column. The names of a tool, or one more
// known name, tell it from a task with a comma in it; so does a next row that is as wide.
func (r *reader) findHeader(input string, comma rune) (*csv.Reader, tasklist.Record) {
	rows := newCSV(input, comma)
	if r.CountsColumns() {
		first, _ := newCSV(input, comma).Read()
		for i := range first {
			first[i] = strconv.Itoa(i + 1)
		}
		if header := tasklist.Header(first); len(first) > 1 && r.Column(header, tasklist.Title) >= 0 {
			return rows, header
		}
		return nil, nil
	}
	widest := 0
	for range headerRows {
		row, err := rows.Read()
		if err != nil || markdown.ReadMarker(strings.TrimSpace(row[0])).Present || comma == '|' && (row[0] == "" || strings.Contains(input, "--")) {
			break
		}
		// Under a row as full as this one, "Task" and "Done" are values.
		filled := len(list.Without(row, ""))
		if widest > 2 && widest >= filled/2 {
			break
		}
		widest = max(widest, filled)
		header := tasklist.Header(row)
		trial := tasklist.List{Options: r.Options, Schema: schemaOf(header)}
		if len(row) > 1 && trial.Column(header, tasklist.Title) >= 0 {
			known := slices.ContainsFunc(header, func(c tasklist.Cell) bool {
				field := trial.Meaning(c.Name)
				return field != tasklist.Title && field != tasklist.Other
			})
			next, _ := newCSV(input[rows.InputOffset():], comma).Read()
			if known || len(next) == len(row) {
				return rows, header
			}
		}
	}
	return nil, nil
}

func (r *reader) readDelimited(input string, comma rune) error {
	rows, header := r.findHeader(input, comma)
	if header == nil {
		return tasklist.Invalid(1, "the table's header is too long.").WithHint("Put each task in a row of its own.")
	}
	r.Schema = schemaOf(header)
	if r.Schema.OwnStates != nil && r.Schema.OwnStates(header) {
		r.Schema.OwnStates = tasklist.Always // A row lacks its empty cells.
	}
	headerLine := 1
	if !r.CountsColumns() {
		headerLine, _ = rows.FieldPos(0)
	}
	for i, line := range strings.SplitN(input, "\n", headerLine)[:headerLine-1] {
		if tasklist.Plain(line) != "" {
			r.IgnoreLine(i + 1)
		}
	}
	for !r.Refused() {
		row, err := rows.Read()
		if read := int(rows.InputOffset()); errors.Is(err, io.EOF) && read < len(input) {
			return tasklist.Invalid(1+strings.Count(input[:read], "\n"), "the row has over %d cells.", tasklist.MaxColumns).WithHint("Put each task in a row of its own.")
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			return tasklist.Invalid(broken.StartLine, "the row is not valid CSV: %v.", broken.Err).WithHint("Put the cell in double quotes, and double the quotes inside it.")
		}
		number, _ := rows.FieldPos(0)
		r.ReadRow(header, row, &tasklist.Entry{Item: tasklist.Item{Line: number}})
	}
	return nil
}

// refuseUnknownTable keeps a table without a known header from being read as a title a line.
func refuseUnknownTable(input string, lines []markdown.Line) error {
	for _, comma := range separators {
		rows := newCSV(input[:min(len(input), headerBytes)], comma)
		rows.TrimLeadingSpace, rows.LazyQuotes = false, true
		var header []string
		var headerLine, alike, others int
		for row, err := rows.Read(); err == nil; row, err = rows.Read() {
			line, _ := rows.FieldPos(0)
			switch current := lines[line-1]; {
			case markdown.IsTableRule(current.Text) || header == nil && (current.Item || current.Kind == markdown.Heading):
				others += len(lines)
			case header == nil && isHeader(row, comma):
				header, headerLine = row, line
			case header != nil && len(row) > 1 && len(row) <= len(header):
				alike++
			case header != nil || line > 3:
				others++
			}
		}
		if alike > others {
			return tasklist.NoTitleColumn(headerLine, tasklist.Header(header))
		}
	}
	return nil
}

// isHeader tells "Was,Wer" from "Buy eggs, milk": a sentence has a space after its commas.
func isHeader(row []string, comma rune) bool {
	filled, known := 0, 0
	for _, cell := range row {
		if strings.TrimSpace(cell) != "" {
			filled++
		}
		if tasklist.FieldNamed(cell) != tasklist.Other {
			known++
		}
	}
	return filled > 1 && (known > 0 || comma == '\t' || !strings.HasPrefix(row[1], " "))
}
