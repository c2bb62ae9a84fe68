// Package tasklist reads a list of tasks as people write it or tools export it: Markdown,
// plain lines, a table, YAML or JSON. It knows nothing of the team's state.
package tasklist

import (
	"fmt"
	"strings"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// MaxItems is the most tasks that one list may hold.
const MaxItems = 50_000

// These bound what a list of very short lines or values can cost.
const maxLines, maxMarkedLines, maxValues = 20 * MaxItems, 4 * MaxItems, 20 * MaxItems

// Item is one task of a list.
type Item struct {
	ID, Title, Body, Type, Category string
	// Priority is higher for more urgent tasks.
	Priority int
	// After holds ids or exact titles, of this list or of tasks that the team already has.
	After, Paths []string
	Done         bool
	// Line is where the item starts, counted from 1.
	Line int
}

// Parse reads decoded text. It returns at least one item, in the order of the list, or an
// error that names the line at fault. Items without an id have distinct titles.
// It also returns the numbers of the lines whose words went into no task or category.
func Parse(input string) (items []Item, ignored []int, err error) {
	if len(input) > text.MaxImport {
		return nil, nil, tooLarge("The list is over the limit of %s.", text.Size(text.MaxImport))
	}
	input = text.Newlines(strings.TrimPrefix(input, "\ufeff"))
	if strings.Count(input, "\n") > maxLines {
		return nil, nil, tooLarge("The list is over the limit of %d lines.", maxLines)
	}
	var found list
	if err := found.read(input); err != nil {
		return nil, nil, err
	}
	if len(found.entries) == 0 {
		return nil, nil, fault.New(fault.Invalid, "The list holds no tasks.").WithHint("Write one task a line, such as `- Build the login page`.")
	}
	items, err = found.link()
	return items, found.ignored, err
}

// An entry is an item with what its place in the list says about it.
type entry struct {
	Item
	// number is the item's label in a numbered list.
	number string
	// waits is a list of dependencies as typed, which can be split only once all titles are known.
	waits  string
	parent *entry
	// repeats is the earlier entry that said the same, if one did.
	repeats *entry
}

type list struct {
	entries []*entry
	ignored []int
}

func (l *list) add(e *entry) error {
	if len(l.entries) == MaxItems {
		return tooLarge("The list is over the limit of %d tasks.", MaxItems)
	}
	l.entries = append(l.entries, e)
	return nil
}

func (l *list) read(input string) error {
	input = unwrap(input)
	if looksLikeJSON(input) {
		return l.readJSON(input)
	}
	if comma, ok := delimiter(input); ok {
		return l.readDelimited(input, comma)
	}
	input = withoutFrontMatter(input)
	lines, err := classify(input)
	if err != nil {
		return err
	}
	if looksLikeYAML(lines) {
		return l.readYAML(input)
	}
	return l.readOutline(lines)
}

func invalid(line int, format string, args ...any) *fault.Error {
	return fault.New(fault.Invalid, "Line %d: %s", line, fmt.Sprintf(format, args...))
}

func tooLarge(format string, args ...any) error {
	return fault.New(fault.TooLarge, format, args...).WithHint("Split it and import the parts.")
}

func textTooLong(line int, what string) error {
	return fault.New(fault.TooLarge, "Line %d: the %s is over the limit of %s.", line, what, text.Size(text.MaxText)).WithHint("Shorten it.")
}

// quote shows a user's words in an error, unless they hold a secret.
func quote(s string) string {
	if text.CheckSecrets("", s) != nil {
		return "this text"
	}
	return `"` + text.Line(s, 60) + `"`
}

// fold is the form in which titles and names are compared.
func fold(s string) string { return strings.ToLower(text.SingleSpaced(s)) }
