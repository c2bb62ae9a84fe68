package text

import (
	"strconv"
	"strings"
)

// Exact shows a command that someone is to approve, whole and on one line. If any of it could be
// invisible, pass for something else or push the rest out of sight, it is quoted in ASCII.
func Exact(command string) string {
	const gap, mark = "    ", "(escaped) "
	odd := strings.ContainsFunc(command, func(r rune) bool { return r < ' ' || r > '~' })
	if !odd && !strings.Contains(command, gap) && !strings.HasPrefix(command, mark) {
		return command
	}
	return mark + strings.ReplaceAll(strconv.QuoteToASCII(command), gap, `\x20\x20\x20\x20`)
}
