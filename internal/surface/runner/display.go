package runner

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

const longestLine = 600

// A display prints plain lines, and in a terminal keeps a live line for each job below them.
type display struct {
	out io.Writer
	// size is nil where there is no terminal.
	size    func() (columns, rows int)
	stopped chan struct{}

	mu   sync.Mutex
	jobs []*jobLine
	// drawn is how many live lines are on the screen.
	drawn int
}

type jobLine struct {
	name, status, detail string
	since                time.Time
}

func newDisplay(out io.Writer, size func() (int, int), names []string) *display {
	d := &display{out: out, size: size, stopped: make(chan struct{})}
	for _, name := range names {
		d.jobs = append(d.jobs, &jobLine{name: name, status: "Starting.", since: time.Now()})
	}
	if size != nil {
		go d.refresh()
	}
	return d
}

func (d *display) refresh() {
	for tick := time.Tick(500 * time.Millisecond); ; {
		select {
		case <-tick:
			d.change(func() string { return "" })
		case <-d.stopped:
			return
		}
	}
}

func (d *display) close() {
	close(d.stopped)
	d.change(func() string {
		d.jobs = nil
		return ""
	})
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
			words := text.Line(job.status+" "+job.detail, longestLine)
			// A line that wrapped could not be erased.
			out.WriteString(ansi.Truncate(fmt.Sprintf("%-6s %4s  %s", job.name, text.Span(time.Since(job.since)), words), max(columns-1, 1), "…") + "\n")
		}
		d.drawn = len(shown)
	}
	if out.Len() > 0 {
		_, _ = io.WriteString(d.out, out.String()) // The work goes on with nobody watching.
	}
}

func (d *display) job(name string) *jobLine {
	return list.Find(d.jobs, func(job *jobLine) bool { return job.name == name })
}

func stamped(name, line string) string {
	return time.Now().Format(time.TimeOnly) + " " + name + ": " + line
}

func (d *display) say(format string, args ...any) {
	d.change(func() string { return fmt.Sprintf(format, args...) })
}

func (d *display) event(name, line string) { d.change(func() string { return stamped(name, line) }) }

func (d *display) status(name, status string) {
	d.change(func() string {
		job := d.job(name)
		if job.status == status {
			return ""
		}
		// Jobs wait for the same reason, which needs saying once.
		said := slices.ContainsFunc(d.jobs, func(other *jobLine) bool { return other.status == status })
		job.status, job.detail, job.since = status, "", time.Now()
		if d.size != nil || said {
			return ""
		}
		return stamped(name, status)
	})
}

// detail is shown only in a terminal, at the next refresh.
func (d *display) detail(name, detail string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if job := d.job(name); job != nil && detail != "" {
		job.detail = text.Redact(text.Line(detail, longestLine))
	}
}

func (d *display) remove(name string) {
	d.change(func() string {
		d.jobs = list.Without(d.jobs, d.job(name))
		return ""
	})
}
