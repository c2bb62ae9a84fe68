package text

import "strings"

// SingleSpaced leaves one space between words. It makes no list of them, which for a long text would be large.
func SingleSpaced(s string) string {
	var line strings.Builder
	line.Grow(len(s))
	for word := range strings.FieldsSeq(s) {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(word)
	}
	return line.String()
}
