package markdown

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	bullets     = "-*+•◦▪▫‣⁃∙·●○■□–—−→➢➤►▶・\uf0b7\uf0a7"
	emptyBoxes  = "☐⬜"
	tickedBoxes = "☑☒✅✓✔"
	// longestMarker is as much of a line as a number or a box can take up.
	longestMarker = 48
)

// A Marker is what makes a line an item: a bullet or number, a checkbox, or both.
type Marker struct {
	Present, Box, Ticked bool
	// Number is the item's label in a numbered list, and Rest is all that follows the marker.
	Number, Rest string
	// Sign is a box like "[-]", which tools give different meanings.
	Sign string
}

var numbering = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\(?(\d{1,6}(?:\.\d{1,3})*|[a-zA-Z]|[ivx]{2,4})(?:\.\)|[.)])(?:[\s\p{Zs}]+|$)|(\d{1,6})(?::| -|\t)\s*\s|(\d{1,6})[.)](\pL\pL))`)
})

// ReadMarker reads the start of a line's Text.
func ReadMarker(s string) Marker {
	m := Marker{Rest: s}
	first, size := utf8.DecodeRuneInString(s)
	if strings.HasPrefix(s, "-> ") || strings.HasPrefix(s, "=> ") {
		m.Present, m.Rest = true, s[2:]
	} else if strings.ContainsRune(bullets, first) {
		// "-Fix it" is an item; "--force", "*this*" and "-1" are not.
		next, _ := utf8.DecodeRuneInString(s[size:])
		tight := first != '+' && !strings.ContainsRune("-*>0123456789", next) && (first != '*' || !strings.Contains(s[size:], "*"))
		if len(s) == size || Invisible(next) || tight {
			m.Present, m.Rest = true, s[size:]
		}
	} else if at := numbering().FindStringSubmatchIndex(s[:min(len(s), longestMarker)]); at != nil {
		m.Present, m.Rest = true, s[at[1]:]
		for group := 2; group <= 6; group += 2 {
			if at[group] >= 0 {
				m.Number = s[at[group]:at[group+1]]
			}
		}
		if at[8] >= 0 {
			m.Rest = s[at[8]:]
		}
	}
	m.Rest = strings.TrimLeftFunc(m.Rest, Invisible)
	m.readBox()
	return m
}

func (m *Marker) readBox() {
	first, size := utf8.DecodeRuneInString(m.Rest)
	ticked := strings.ContainsRune(tickedBoxes, first)
	if !ticked && !strings.ContainsRune(emptyBoxes, first) {
		end := strings.IndexByte(m.Rest[:min(len(m.Rest), longestMarker)], ']')
		if first != '[' || end < 0 || strings.HasPrefix(m.Rest[end+1:], "(") {
			return
		}
		switch inside := strings.TrimFunc(m.Rest[1:end], Invisible); inside {
		case "x", "X", "✓", "✔", "✅":
			ticked = true
		case "-", "~":
			m.Sign = "[" + inside + "]"
		case "", "/", ">", "!", "?":
		default:
			return
		}
		size = end + 1
	}
	m.Present, m.Box, m.Ticked = true, true, ticked
	m.Rest = strings.TrimLeftFunc(strings.TrimPrefix(m.Rest[size:], "\ufe0f"), Invisible)
}

// Cells splits a row of a table into at most that many cells.
func Cells(row string, most int) []string {
	row = strings.ReplaceAll(row, `\|`, "\x00")
	cells := strings.SplitN(strings.TrimSuffix(strings.TrimPrefix(row, "|"), "|"), "|", most)
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.ReplaceAll(cell, "\x00", "|"))
	}
	return cells
}

// IsTableRule reports whether a line is the one between a table's header and its rows.
func IsTableRule(s string) bool {
	return strings.Contains(s, "|") && strings.Contains(s, "-") && strings.Trim(s, "|-: \t") == ""
}
