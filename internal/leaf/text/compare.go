package text

import (
	"slices"
	"strings"
)

// Fold is the form in which titles and names are compared. Digests of it are stored, so it must not change.
func Fold[S ~string](s S) string { return strings.ToLower(SingleSpaced(string(s))) }

// Mentions reports whether s has, in any letter case, one of some phrases that are given in lower case.
func Mentions(s string, phrases ...string) bool {
	s = strings.ToLower(s)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(s, phrase) })
}
