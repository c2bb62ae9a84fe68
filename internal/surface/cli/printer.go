package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/ops"
)

// titleWidth is where a teammate's text is cut in a list.
const titleWidth = 90

// printer writes for people. Nothing that passes through it can steer a terminal.
type printer struct {
	to     io.Writer
	buffer bytes.Buffer
	styled bool
}

func newPrinter(to io.Writer) *printer {
	return &printer{to: to, styled: isTerminal(to) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// line prints one line. Pass a teammate's text through short, or print it with quote, so that it
// cannot pass for lines of ours.
func (p *printer) line(format string, args ...any) {
	p.buffer.WriteString(text.Terminal(fmt.Sprintf(format, args...)) + "\n")
}

func short(s string) string { return text.Line(s, titleWidth) }

// heading starts a section.
func (p *printer) heading(format string, args ...any) {
	if p.buffer.Len() > 0 {
		p.buffer.WriteByte('\n')
	}
	title := text.Terminal(fmt.Sprintf(format, args...))
	if p.styled {
		title = "\x1b[1m" + title + "\x1b[0m"
	}
	p.buffer.WriteString(title + "\n")
}

// quote prints a teammate's text in full, indented.
func (p *printer) quote(s string) {
	for line := range strings.Lines(text.Terminal(s)) {
		p.buffer.WriteString("    " + strings.TrimSuffix(line, "\n") + "\n")
	}
}

// table prints rows in columns, each cell on one line. A column that is empty throughout is left out.
func (p *printer) table(rows [][]string) {
	var widths []int
	for _, row := range rows {
		for i := range row {
			if row[i] = text.Line(row[i], 4*titleWidth); i == len(widths) {
				widths = append(widths, 0)
			}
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
		p.buffer.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
}

// freshness warns of what makes a read less than the whole truth.
func (p *printer) freshness(f ops.Freshness) {
	const mostNamed = 5
	if f.Stale {
		p.heading("%s: this is the state as of %s. `collab doctor` says why.", cmp.Or(f.StaleReason.Label(), "Stale"), f.SyncedAt.Local().Format("Jan 2 15:04:05"))
	}
	if len(f.Broken) > 0 {
		p.heading("Set aside, because they cannot be read (%d)", len(f.Broken))
	}
	for _, broken := range f.Broken[:min(len(f.Broken), mostNamed)] {
		p.line("  %s: %s", short(broken.Path), broken.Reason)
	}
}

func (p *printer) flush() error {
	_, err := p.buffer.WriteTo(p.to)
	return err
}

func printFault(to io.Writer, failure *fault.Error) {
	p := newPrinter(to)
	if p.line("%s", text.Redact(failure.Message)); failure.Hint != "" {
		p.line("%s", text.Redact(strings.TrimSpace(failure.Hint)))
	}
	_ = p.flush() // There is nowhere else to report that this failed.
}

// writeJSON prints one object on one line. It also escapes the controls that JSON lets through.
func writeJSON(to io.Writer, result any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		return err
	}
	out := encoded.Bytes()
	steers := func(r rune) bool {
		return r >= unicode.MaxASCII && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
	}
	if bytes.ContainsFunc(out, steers) {
		out = nil
		for _, r := range encoded.String() {
			if steers(r) {
				out = fmt.Appendf(out, `\u%04x`, r)
			} else {
				out = append(out, string(r)...)
			}
		}
	}
	_, err := to.Write(out)
	return err
}
