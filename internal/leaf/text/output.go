package text

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"collab/internal/leaf/list"
)

// Terminal makes s safe to print. Control characters and those that reorder text become
// visible escapes; newlines and tabs stay.
func Terminal(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, steersTerminal) {
		return s
	}
	var safe strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		switch {
		case !steersTerminal(r):
			safe.WriteRune(r)
		case r < utf8.RuneSelf:
			fmt.Fprintf(&safe, `\x%02x`, r)
		default:
			fmt.Fprintf(&safe, `\u%04x`, r)
		}
	}
	return safe.String()
}

func steersTerminal(r rune) bool {
	reorders := r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
	return reorders || unicode.IsControl(r) && r != '\n' && r != '\t'
}

// Line is s on one safe line of at most limit characters.
func Line(s string, limit int) string { return shorten(Terminal(SingleSpaced(s)), limit) }

func shorten(line string, limit int) string {
	if utf8.RuneCountInString(line) <= limit {
		return line
	}
	return string([]rune(line)[:max(limit-1, 0)]) + "…"
}

// Excerpt is the end of a command's output, to follow a sentence. Its spacing is kept, since a
// traceback, a diff or a caret under a column means nothing without it.
func Excerpt(output string) string {
	const most, width = 15, 300
	var shown strings.Builder
	lines := slices.Collect(strings.Lines(strings.TrimLeft(strings.TrimRightFunc(output, unicode.IsSpace), "\r\n")))
	for _, line := range lines[max(len(lines)-most, 0):] {
		shown.WriteString("\n  " + shorten(Terminal(strings.TrimRightFunc(line, unicode.IsSpace)), width))
	}
	return shown.String()
}

// Markdown is Line for a Markdown page: s shows as typed, in a table cell too, and makes no
// markup, link, mention or image.
func Markdown(s string, limit int) string {
	var safe strings.Builder
	var previous rune
	line := []rune(Line(s, limit))
	for i, r := range line {
		startsLink := r == '@' || r == '#' || r == ':' && i+1 < len(line) && line[i+1] != ' ' || r == '.' && unicode.ToLower(previous) == 'w'
		startsBlock := i == 0 && strings.ContainsRune("-+=", r) || (r == '.' || r == ')') && unicode.IsDigit(previous)
		if startsLink || startsBlock || strings.ContainsRune("\\`*_[]<>|&~!$", r) {
			safe.WriteByte('\\')
		}
		safe.WriteRune(r)
		if startsLink {
			// Hosts link addresses and mentions after they have removed backslashes.
			safe.WriteString("&#8203;")
		}
		previous = r
	}
	return safe.String()
}

// ShellWord quotes s, if it needs it, for a command that a person will paste into a shell.
func ShellWord(s string) string {
	special := func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("-_./:@+=,", r) }
	if s != "" && !strings.ContainsFunc(s, special) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Span is a duration as people say it: 40s, 9m, 3h5m, 2d.
func Span(d time.Duration) string {
	switch d = max(d, 0).Round(time.Second); {
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d.Round(time.Minute) < time.Hour:
		return fmt.Sprintf("%dm", d.Round(time.Minute)/time.Minute)
	case d < 48*time.Hour:
		minutes := d.Round(time.Minute) / time.Minute
		if minutes%60 == 0 {
			return fmt.Sprintf("%dh", minutes/60)
		}
		return fmt.Sprintf("%dh%dm", minutes/60, minutes%60)
	default:
		return fmt.Sprintf("%dd", d/(24*time.Hour))
	}
}

// Size is a byte limit in the unit that the docs use.
func Size(bytes int) string {
	if bytes >= 1<<20 {
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return fmt.Sprintf("%d KiB", bytes>>10)
}

// Dollars is a cost to the cent, and empty for none.
func Dollars(cost float64) string {
	if cost == 0 {
		return ""
	}
	return fmt.Sprintf("$%.2f", cost)
}

// Count is "1 task" or "3 tasks".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List joins the first few items, and counts the rest.
func List(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

// Optional fills in a phrase such as "held by %s". Without a value there is no phrase.
func Optional(format, value string) string {
	if value == "" {
		return ""
	}
	return fmt.Sprintf(format, value)
}

// Join is strings.Join without the parts that are empty.
func Join(separator string, parts ...string) string {
	return strings.Join(list.Without(parts, ""), separator)
}
