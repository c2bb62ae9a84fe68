// Package secret finds credentials in what people and agents write. It knows tokens by their
// shape, mostly from gitleaks' rules, and passwords by the name or URL around them. It cannot
// know a password that stands alone in a sentence.
//
// Nothing here runs at start-up, and a pattern is compiled only for a text that may match it.
package secret

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:generate go run generate.go v8.30.1

// A Finding says what was found and where, and never holds the secret.
type Finding struct {
	// Name has its article: "a GitHub token".
	Name string
	Line int
}

// Find returns a secret in s, if there is one. Placeholders and local defaults are none.
func Find(s string) (Finding, bool) {
	for _, form := range slices.Compact([]string{s, unescape(s)}) {
		for _, find := range []func(string) (string, int){findToken, findLogin, findAssignment} {
			if name, at := find(form); name != "" {
				return Finding{Name: name, Line: 1 + strings.Count(form[:at], "\n")}, true
			}
		}
	}
	return Finding{}, false
}

var escapes = sync.OnceValue(func() *regexp.Regexp {
	const colour = `(?:\x1b|\\(?:e|033|x1[bB]|u001[bB]))\[[0-9;]*[mK]`
	return regexp.MustCompile(colour + `|(?:%(?:25)?|\\u00|\\x)[0-7][[:xdigit:]]|\\+[nrt"'/]`)
})

// unescape undoes what logs, URLs and JSON put around a secret. Every line keeps its number.
func unescape(s string) string {
	if !strings.ContainsAny(s, "%\\\x1b") {
		return s
	}
	return escapes().ReplaceAllStringFunc(s, func(escape string) string {
		switch last := escape[len(escape)-1:]; last {
		case "m", "K":
			return ""
		case "n", "r", "t":
			return " "
		case `"`, "'", "/":
			return last
		}
		code, _ := strconv.ParseUint(escape[len(escape)-2:], 16, 7) // The pattern matched two digits.
		return string(max(rune(code), ' '))
	})
}
