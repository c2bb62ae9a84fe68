package tasklist

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	bullets     = "-*+•◦▪▫‣⁃∙·●○■□–—−→➤►▶\uf0b7"
	emptyBoxes  = "☐⬜"
	tickedBoxes = "☑☒✅✓✔"
)

// A marker is what makes a line an item: a bullet or number, a checkbox, or both.
type marker struct {
	present, box, ticked bool
	number, rest         string
}

var (
	numbering = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\(?(\d{1,6}(?:\.\d{1,3})*|[a-zA-Z]|[ivx]{2,4})(?:\.\)|[.)])(?:[\s\p{Zs}]+|$)|(\d{1,6})(?::| -|\t)\s*\s|(\d{1,6})[.)](\pL\pL))`)
	})
	teamID = sync.OnceValue(func() *regexp.Regexp {
		const id = `([A-Za-z][A-Za-z0-9]{0,15}-\d{1,9}|[Tt]\d{1,9})`
		return regexp.MustCompile("^[*`]{0,2}(?:" + id + "[*`]{0,2}(?: ?:[*`]{0,2}| [-–—] )|\\[" + id + "\\][*`]{0,2}:? )")
	})
)

// head is as much of a line as a marker or id can take up.
func head(s string) string { return s[:min(len(s), 48)] }

func readMarker(s string) marker {
	m := marker{rest: s}
	first, size := utf8.DecodeRuneInString(s)
	if strings.ContainsRune(bullets, first) {
		// "-Fix it" is an item; "--force", "*this*" and "-1" are not.
		next, _ := utf8.DecodeRuneInString(s[size:])
		tight := first != '+' && !strings.ContainsRune("-*>0123456789", next) && (first != '*' || !strings.Contains(s[size:], "*"))
		if len(s) == size || invisible(next) || tight {
			m.present, m.rest = true, s[size:]
		}
	} else if at := numbering().FindStringSubmatchIndex(head(s)); at != nil {
		m.present, m.rest = true, s[at[1]:]
		for group := 2; group <= 6; group += 2 {
			if at[group] >= 0 {
				m.number = s[at[group]:at[group+1]]
			}
		}
		if at[8] >= 0 {
			m.rest = s[at[8]:]
		}
	}
	m.rest = strings.TrimLeftFunc(m.rest, invisible)
	m.readBox()
	return m
}

func (m *marker) readBox() {
	first, size := utf8.DecodeRuneInString(m.rest)
	ticked := strings.ContainsRune(tickedBoxes, first)
	if !ticked && !strings.ContainsRune(emptyBoxes, first) {
		end := strings.IndexByte(head(m.rest), ']')
		if first != '[' || end < 0 || strings.HasPrefix(m.rest[end+1:], "(") {
			return
		}
		switch strings.TrimFunc(m.rest[1:end], invisible) {
		case "x", "X", "✓", "✔":
			ticked = true
		case "", "-", "/", "~":
		default:
			return
		}
		size = end + 1
	}
	m.present, m.box, m.ticked = true, true, ticked
	m.rest = strings.TrimLeftFunc(strings.TrimPrefix(m.rest[size:], "\ufe0f"), invisible)
}

// setTitle takes a leading id and trailing dependencies off a typed line.
func (e *entry) setTitle(typed string) {
	if inner, struck := between(typed, "~~", "~~"); struck {
		typed, e.Done = inner, true
	}
	typed, _ = unquote(typed)
	if id, rest := cutID(typed); e.ID == "" && rest != "" {
		e.ID, typed = id, rest
	}
	e.Title = typed
	if title, waits := cutDependencies(typed); title != "" {
		e.Title, e.waits = title, waits
	}
}

func cutID(s string) (id, rest string) {
	match := teamID().FindStringSubmatch(head(s))
	if match == nil {
		return "", s
	}
	rest = strings.TrimFunc(s[len(match[0]):], invisible)
	if strings.Count(match[0], "**") == 1 {
		rest = strings.Replace(rest, "**", "", 1)
	}
	return match[1] + match[2], rest
}

// cutDependencies splits "Ship it (after T1, T2)". Parentheses may nest in the clause.
func cutDependencies(s string) (title, waits string) {
	closed := strings.TrimSuffix(s, ".")
	if !strings.HasSuffix(closed, ")") {
		return s, ""
	}
	opening := len(closed) - 1
	for depth := 1; depth > 0; {
		if opening = strings.LastIndexAny(closed[:opening], "()"); opening < 0 {
			return s, ""
		}
		if closed[opening] == ')' {
			depth++
		} else {
			depth--
		}
	}
	clause := strings.TrimSpace(closed[opening+1 : len(closed)-1])
	for _, word := range []string{"after", "depends on", "blocked by"} {
		if len(clause) > len(word) && strings.EqualFold(clause[:len(word)], word) && strings.ContainsRune(" :", rune(clause[len(word)])) {
			return strings.TrimFunc(s[:opening], invisible), strings.TrimLeft(clause[len(word):], ": ")
		}
	}
	return s, ""
}
