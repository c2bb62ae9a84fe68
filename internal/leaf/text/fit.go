package text

import "unicode/utf8"

// MaxOutput is the most bytes that an agent is given at once. Agents' clients cut a longer output
// short (Claude Code's shell at 30,000 characters), and what they cut would be lost.
const MaxOutput = 24 << 10

// Fit returns the longest start of s that takes at most room bytes, whether printed as JSON or as
// indented, terminal-safe lines, and how many it takes.
func Fit(s string, room int) (start string, size int) {
	for i, r := range s {
		if size+printedSize(r) > room {
			return s[:i], size
		}
		size += printedSize(r)
	}
	return s, size
}

func printedSize(r rune) int {
	switch {
	case r == '"', r == '\\', r == '\t':
		return len(`\t`)
	case r == '\n':
		return len("\n    ")
	case r == '<', r == '>', r == '&', r == '\u2028', r == '\u2029', r == utf8.RuneError, r == '\u200e', r == '\u200f', r == '\u061c', steersTerminal(r):
		return len(`\u0000`)
	default:
		return utf8.RuneLen(r)
	}
}
