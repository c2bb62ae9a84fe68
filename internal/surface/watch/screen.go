package watch

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"collab/internal/domain/overview"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// Snapshot is the view as plain text, for when there is no terminal.
func Snapshot(seen *overview.Overview) string {
	const width, rowsEach = 100, 10
	m := &model{seen: seen, width: width}
	m.arrange()
	m.cursor.section = -1
	lines := m.header()
	for i, s := range m.sections {
		if s.height() > 0 {
			lines = append(append(lines, ""), m.drawSection(i, width, min(s.height(), 1+rowsEach))...)
		}
	}
	return strings.Join(list.Map(lines, func(line string) string { return strings.TrimRight(ansi.Strip(line), " ") }), "\n")
}

func (m *model) View() tea.View {
	header := m.header()
	footer, column := m.footer()
	room := max(m.height-len(header)-len(footer), 0)
	body := make([]string, room)
	if m.reading != nil {
		lines := append([]string{""}, wrap(m.reading, m.width)...)
		m.readTop = max(min(m.readTop, len(lines)-room), 0)
		copy(body, lines[m.readTop:])
	} else {
		// A tall footer covers the last sections rather than moving them all.
		copy(body, m.body(max(m.height-len(header)-1, 0)))
	}
	lines := slices.Concat(header, body, footer)
	lines = list.Last(lines, m.height)
	lines = list.Map(lines, func(line string) string { return fit(line, m.width) })
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen = true
	if m.prompt != nil {
		view.Cursor = tea.NewCursor(column, len(lines)-2)
	}
	return view
}

func (m *model) header() []string {
	o := m.seen
	link, warning := good("● live"), ""
	switch {
	case m.trouble != nil:
		link, warning = alarm("○ stale"), m.trouble.Message+" "+m.trouble.Hint
	case o.Stale:
		link, warning = warn("○ stale"), o.WhyStale+when(!o.SyncedAt.IsZero(), " This is the state from "+ago(o.SyncedAt, m.now())+".")+
			when(o.Queued > 0, fmt.Sprintf(" %d queued.", o.Queued))
	case o.Ended:
		warning = "This session has ended."
	case o.Frozen != "":
		warning = o.Frozen
	case o.Broken.Total > 0:
		warning = fmt.Sprintf("%s on the state branch cannot be read: %s.", text.Count(o.Broken.Total, "file"), strings.Join(o.Broken.Items, ", "))
	}
	left := " " + text.Join("  ", bold(safe(o.Project)), accent(safe(o.Me)), when(m.width >= twoColumns, faint(safe(o.Session))))
	right := text.Join("   ", m.progress(), m.countdown(), link) + " "
	if ansi.StringWidth(right) > m.width*3/4 {
		right = link + " "
	}
	lines := []string{fit(left, m.width-ansi.StringWidth(right)-1) + " " + right}
	if o.Pace.Late {
		lines = append(lines, " "+warn(o.Pace.Text))
	} else if o.Pace.Text != "" && !o.Deadline.IsZero() {
		lines = append(lines, " "+faint(o.Pace.Text))
	}
	if warning != "" {
		lines = append(lines, " "+warn(safe(warning)))
	}
	return lines
}

func (m *model) progress() string {
	const cells = 10
	done, all := m.seen.Progress()
	if all == 0 {
		return ""
	}
	full := cells * done / all
	return fmt.Sprintf("%s%s %d/%d done", good(strings.Repeat("━", full)), faint(strings.Repeat("─", cells-full)), done, all)
}

func (m *model) countdown() string {
	switch left := m.seen.Deadline.Sub(m.now()); {
	case m.seen.Deadline.IsZero():
		return ""
	case left < 0:
		return alarm(text.Span(-left) + " past deadline")
	case left.Hours() < 1:
		return alarm("deadline in " + text.Span(left))
	default:
		return "deadline in " + bold(text.Span(left))
	}
}

// footer returns the last lines, and the cursor's column if a prompt is open.
func (m *model) footer() (lines []string, column int) {
	if m.prompt != nil && m.prompt.about != nil {
		about := wrap(m.prompt.about, m.width)
		lines = append([]string{faint(strings.Repeat("─", m.width))}, list.First(about, m.height/3)...)
	}
	if m.notice.text != "" {
		mark, colour := "✓ ", good
		if m.notice.failed {
			mark, colour = "✗ ", alarm
		}
		said := wrap(list.Map(strings.Split(mark+m.notice.text, "\n"), safe), m.width)
		lines = append(lines, list.Map(list.First(said, m.height/3), colour)...)
	}
	if m.prompt != nil {
		var line string
		line, column = m.prompt.line(m.width)
		lines = append(lines, line)
	}
	return append(lines, " "+m.keyLine()), column
}

func (m *model) keyLine() string {
	key := func(name, label string) string { return bold(name) + " " + faint(label) }
	switch {
	case m.sending:
		return faint("Sending…")
	case m.prompt != nil:
		return text.Join("  ", key("enter", "confirm"), when(len(m.prompt.inputs) > 1, key("tab", "next field")), key("esc", "close"))
	case m.reading != nil:
		return text.Join("  ", key("esc", "back"), key("↑↓", "scroll"))
	}
	keys := []string{when(m.filter != "", key("esc", "clear filter ")+warn(safe(m.filter)))}
	for _, action := range m.offered() {
		keys = append(keys, key(action.Key, strings.ToLower(action.Label)))
	}
	always := text.Join("  ", key("?", "help"), key("q", "quit")) + " "
	room := m.width - ansi.StringWidth(always) - 2
	line := text.Join("  ", keys...)
	for _, extra := range []string{key("tab", "section"), key("enter", "read"), key("/", "filter"), key("z", "zoom")} {
		if longer := text.Join("  ", line, extra); ansi.StringWidth(longer) < room {
			line = longer
		}
	}
	return fit(line, room) + " " + always
}
