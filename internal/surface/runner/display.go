package runner

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"collab/internal/leaf/list"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
)

const longestLine = 600

// A display prints plain lines, and in a terminal keeps a live line for each job below them.
type display struct {
	out io.Writer
	// size is nil where there is no terminal.
	size func() (columns, rows int)

	mu   sync.Mutex
	jobs []*jobLine
	// drawn is how many live lines are on the screen.
	drawn int
}

// refresh keeps the live lines current until ctx ends.
func (d *display) refresh(ctx context.Context) {
	for d.size != nil && proc.Sleep(ctx, 500*time.Millisecond) {
		d.say("")
	}
}

func (d *display) say(format string, args ...any) {
	d.change(func() string { return fmt.Sprintf(format, args...) })
}

// change prints the line that edit returns, if any, and draws the live lines again.
func (d *display) change(edit func() string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var out strings.Builder
	if d.drawn > 0 {
		out.WriteString("\r" + ansi.CursorUp(d.drawn) + ansi.EraseScreenBelow)
	}
	if line := edit(); line != "" {
		out.WriteString(text.Line(line, longestLine) + "\n")
	}
	if d.size != nil {
		columns, rows := d.size()
		shown := list.First(d.jobs, max(rows-2, 1))
		for _, job := range shown {
			words := text.Line(job.stage+" "+job.doing, longestLine)
			// A line that wrapped could not be erased.
			out.WriteString(ansi.Truncate(fmt.Sprintf("%-6s %4s  %s", job.name, text.Span(time.Since(job.since)), words), max(columns-1, 1), "…") + "\n")
		}
		d.drawn = len(shown)
	}
	if out.Len() > 0 {
		_, _ = io.WriteString(d.out, out.String()) // The work goes on with nobody watching.
	}
}

// A jobLine is one job's part of the display.
type jobLine struct {
	shownOn            *display
	name, stage, doing string
	since              time.Time
}

// add is for before anything else uses the display.
func (d *display) add(name string) *jobLine {
	line := &jobLine{shownOn: d, name: name, stage: "Starting.", since: time.Now()}
	d.jobs = append(d.jobs, line)
	return line
}

func (l *jobLine) stamped(line string) string {
	return time.Now().Format(time.TimeOnly) + " " + l.name + ": " + line
}

// event says what has happened, on a line that stays.
func (l *jobLine) event(format string, args ...any) {
	l.shownOn.say("%s", l.stamped(fmt.Sprintf(format, args...)))
}

// status says what the job is at. A plain display prints it only if it is new.
func (l *jobLine) status(format string, args ...any) {
	d, stage := l.shownOn, fmt.Sprintf(format, args...)
	d.change(func() string {
		if l.stage == stage {
			return ""
		}
		// Jobs wait for the same reason, which needs saying once.
		said := slices.ContainsFunc(d.jobs, func(other *jobLine) bool { return other.stage == stage })
		l.stage, l.doing, l.since = stage, "", time.Now()
		if d.size != nil || said {
			return ""
		}
		return l.stamped(stage)
	})
}

// detail is shown only in a terminal, at the next refresh.
func (l *jobLine) detail(doing string) {
	l.shownOn.mu.Lock()
	defer l.shownOn.mu.Unlock()
	if doing != "" {
		l.doing = text.Redact(text.Line(doing, longestLine))
	}
}

func (l *jobLine) remove() {
	l.shownOn.change(func() string {
		l.shownOn.jobs = list.Without(l.shownOn.jobs, l)
		return ""
	})
}
