package secret

import (
	"slices"
	"strings"
)

func isLower(c byte) bool        { return c >= 'a' && c <= 'z' }
func isUpper(c byte) bool        { return c >= 'A' && c <= 'Z' }
func isDigit(c byte) bool        { return c >= '0' && c <= '9' }
func isAlphanumeric(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) }
func isQuote(c byte) bool        { return c == '"' || c == '\'' || c == '`' }
func inName(c byte) bool         { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }

func isUpperCase(s string) bool { return s == strings.ToUpper(s) }

// isHex is true of a hash and of a UUID.
func isHex(s string) bool { return strings.Trim(s, "0123456789abcdefABCDEF-") == "" }

// leading is the start of s whose bytes all pass, and trailing the end.
func leading(s string, pass func(byte) bool) string {
	end := 0
	for end < len(s) && pass(s[end]) {
		end++
	}
	return s[:end]
}

func trailing(s string, pass func(byte) bool) string {
	start := len(s)
	for start > 0 && pass(s[start-1]) {
		start--
	}
	return s[start:]
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// listed reports whether a word is one of a list with spaces between.
func listed(word, list string) bool {
	for other := range strings.SplitSeq(list, " ") {
		if other == word {
			return true
		}
	}
	return false
}
