package text

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// IsFileName reports whether s can name a file on any system, and a part of a git ref: ASCII
// letters and digits, with single dots, dashes and underscores inside.
func IsFileName(s string) bool {
	odd := func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("._-", r) }
	if s == "" || strings.ContainsFunc(s, odd) || !isAlphanumeric(rune(s[0])) || !isAlphanumeric(rune(s[len(s)-1])) {
		return false
	}
	lower := strings.ToLower(s)
	stem, _, _ := strings.Cut(lower, ".")
	device := slices.Contains([]string{"con", "prn", "aux", "nul"}, stem) ||
		len(stem) == 4 && (stem[:3] == "com" || stem[:3] == "lpt") && unicode.IsDigit(rune(stem[3]))
	return !device && !strings.Contains(s, "..") && !strings.HasSuffix(lower, ".lock")
}

func isAlphanumeric(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// Slug is s in lower-case ASCII letters, digits and dashes, at most limit long. It may be empty.
func Slug(s string, limit int) string {
	unaccented := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(s))
	slug := strings.Join(strings.FieldsFunc(unaccented, func(r rune) bool { return !isAlphanumeric(r) }), "-")
	return strings.TrimRight(slug[:min(len(slug), limit)], "-")
}
