package tasks

import (
	"cmp"
	"fmt"
	"strings"

	"collab/flags"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
)

// literal is a teammate's text on one line of Markdown, where it can make no link, image or markup.
func literal[S ~string](s S) string {
	var escaped strings.Builder
	for _, r := range text.Line(string(s), 300) {
		if strings.ContainsRune("\\`*_[]<>&~", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

// aside puts those of the remarks that are not empty in brackets.
func aside(remarks ...string) string {
	return text.Optional(" (%s)", literal(text.Join(", ", remarks...)))
}

func sayReport(p *words.Printer, r ReportResult) {
	p.Line("# Report\n")
	finished := fmt.Sprintf("%d built", len(r.Built))
	if len(r.WithoutCode) > 0 {
		finished += fmt.Sprintf(", %d done without code", len(r.WithoutCode))
	}
	p.Line("%s, %d not landed, %d failed, %d not started, %d cut.", finished, len(r.Unlanded), len(r.Failed), len(r.Left), len(r.Cut))
	if r.Costed > 0 {
		p.Line("Models cost %s, for the %s whose cost is known.", text.Dollars(r.Cost), text.Count(r.Costed, "task"))
	}
	sayPart(p, "Decided", r.Decisions, func(flag flags.Flag) string {
		return fmt.Sprintf("%s: %s%s", literal(flag.Label()), literal(flag.Decision), aside(flag.Author, flag.Review))
	})
	sayPart(p, "Failed", r.Failed, func(task Outcome) string { return task.line(task.Note, task.By) })
	sayPart(p, "Not landed", r.Unlanded, func(task Outcome) string { return task.line(task.Note, string(task.State), task.By) })
	sayPart(p, "Built", r.Built, func(task Outcome) string { return task.line(task.Result, task.By) })
	sayPart(p, "Who built it", r.People, func(person Builder) string {
		return literal(person.Handle) + ": " + text.Count(person.Built, "task") + aside(text.Dollars(person.Cost))
	})
	sayPart(p, "Done without code", r.WithoutCode, func(task Outcome) string { return task.line(cmp.Or(task.Result, task.Note), task.By) })
	sayPart(p, "Cut", r.Cut, func(task Outcome) string { return task.line(task.Note, task.By) })
	sayPart(p, "Not started", r.Left, func(task Outcome) string {
		return task.line("", text.Optional("waits for %s", text.List(task.BlockedBy, 5)))
	})
}

func (o Outcome) line(detail string, remarks ...string) string {
	line := literal(o.ID+": "+o.Title) + aside(append(remarks, o.Branch, text.Dollars(o.Cost))...)
	return line + text.Optional(": %s", literal(detail))
}

func sayPart[T any](p *words.Printer, title string, items []T, line func(T) string) {
	if len(items) > 0 {
		p.Line("\n## %s\n", title)
	}
	for _, item := range items {
		p.Line("- %s", line(item))
	}
}
