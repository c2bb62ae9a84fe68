// Package words writes outcomes for people. Nothing that passes through it can steer a terminal.
package words

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"collab/internal/leaf/text"
)

// TitleWidth is where a teammate's text is cut in a list.
const TitleWidth = 90

// Printer collects an outcome. Its zero value writes plain text.
type Printer struct {
	// Bold has headings stand out in a terminal.
	Bold bool
	// NoAdvice drops the lines of Advise, for a view whose buttons show what can be done next.
	NoAdvice bool
	// Spell, if set, rewrites the commands that our own sentences name.
	Spell func(string) string

	written strings.Builder
}

func (p *Printer) String() string { return p.written.String() }

// Short is a teammate's text on one line, so that it cannot pass for lines of ours.
func Short[S ~string](s S) string { return text.Line(string(s), TitleWidth) }

// Day is a moment in this machine's time zone, to the minute.
func Day(at time.Time) string { return at.Local().Format("Jan 2 15:04") }

// fill leaves alone a line whose format names no command: any command in it is a teammate's text.
func (p *Printer) fill(format string, args ...any) string {
	line := fmt.Sprintf(format, args...)
	if p.Spell != nil && strings.Contains(format, "collab ") {
		line = p.Spell(line)
	}
	return text.Terminal(line)
}

// Line prints one line. Pass a teammate's text through Short, or print it with Quote.
func (p *Printer) Line(format string, args ...any) {
	p.written.WriteString(p.fill(format, args...) + "\n")
}

// Optional prints a line that gives one value, unless the value is empty.
func (p *Printer) Optional(format, value string) {
	if value != "" {
		p.Line(format, value)
	}
}

// Lines prints sentences of our own, such as warnings.
func (p *Printer) Lines(lines []string) {
	for _, line := range lines {
		if p.Spell != nil {
			line = p.Spell(line)
		}
		p.Line("%s", line)
	}
}

// Advise prints a line that only says which command to run next.
func (p *Printer) Advise(format string, args ...any) {
	if !p.NoAdvice {
		p.Line(format, args...)
	}
}

// Heading starts a section.
func (p *Printer) Heading(format string, args ...any) {
	if p.written.Len() > 0 {
		p.written.WriteByte('\n')
	}
	title := p.fill(format, args...)
	if p.Bold {
		title = "\x1b[1m" + title + "\x1b[0m"
	}
	p.written.WriteString(title + "\n")
}

// Quote prints a teammate's text in full, indented.
func (p *Printer) Quote(s string) {
	for line := range strings.Lines(text.Terminal(s)) {
		p.written.WriteString("    " + strings.TrimSuffix(line, "\n") + "\n")
	}
}

// Section quotes a text under a heading, unless the text is empty.
func (p *Printer) Section(body, format string, args ...any) {
	if body != "" {
		p.Heading(format, args...)
		p.Quote(body)
	}
}

// Part prints a table under a heading, unless it has no rows.
func (p *Printer) Part(title string, rows [][]string) {
	if len(rows) > 0 {
		p.Heading("%s", title)
		p.Table(rows)
	}
}

// Facts prints rows of a name and a value, without those whose value is empty.
func (p *Printer) Facts(rows [][]string) {
	p.Table(slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
}

// Table prints rows in columns, each cell on one line. A column that is empty throughout is left out.
func (p *Printer) Table(rows [][]string) {
	var widths []int
	for _, row := range rows {
		for i := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			row[i] = text.Line(row[i], 4*TitleWidth)
			widths[i] = max(widths[i], ansi.StringWidth(row[i]))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if widths[i] > 0 {
				line.WriteString("  " + cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)))
			}
		}
		p.written.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
}

// More ends a list that left some items out, and says how to see them.
func (p *Printer) More(left int, how string) {
	if left > 0 {
		p.Line("  %s", strings.TrimSuffix(fmt.Sprintf("and %d more: %s", left, how), ": "))
	}
}
