package watch

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// Only the terminal's own palette is used, so that the view suits light and dark themes alike.
// Nothing is said by colour alone.
func paint(style ansi.Style, s string) string {
	if s == "" {
		return ""
	}
	return style.Styled(s)
}

func tint(color ansi.BasicColor, s string) string {
	return paint(ansi.Style{}.ForegroundColor(color), s)
}

func bold(s string) string   { return paint(ansi.Style{}.Bold(), s) }
func faint(s string) string  { return paint(ansi.Style{}.Faint(), s) }
func accent(s string) string { return tint(ansi.Cyan, s) }
func good(s string) string   { return tint(ansi.Green, s) }
func warn(s string) string   { return tint(ansi.Yellow, s) }
func alarm(s string) string  { return tint(ansi.Red, s) }

// safe is a teammate's text on one line, unable to steer the terminal.
func safe(s string) string { return text.Line(s, text.MaxText) }

// shortName keeps a long name from crowding out the text of its row.
func shortName(agent string) string { return ansi.Truncate(safe(agent), 16, "…") }

// fit cuts or pads s to exactly width cells.
func fit(s string, width int) string {
	s = ansi.Truncate(s, max(width, 0), "…")
	return s + strings.Repeat(" ", max(width-ansi.StringWidth(s), 0))
}

// spread puts left and right at the two ends of a line. left gives way, down to half of it.
func spread(left, right string, width int) string {
	if right == "" {
		return fit(left, width)
	}
	right = ansi.Truncate(right, max(width-2-min(ansi.StringWidth(left), width/2), 0), "…")
	return fit(fit(left, width-ansi.StringWidth(right)-2)+"  "+right, width)
}

// when is s if the condition holds, and otherwise nothing.
func when(condition bool, s string) string {
	if condition {
		return s
	}
	return ""
}

func wrap(lines []string, width int) []string {
	wrapped := ansi.Wrap(strings.Join(lines, "\n"), max(width-2, 1), "")
	return list.Map(strings.Split(wrapped, "\n"), func(line string) string { return " " + line })
}
