package tasklist

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"collab/internal/leaf/text"
)

// link tells repeated titles apart, and turns typed dependencies and nesting into After.
func (l *list) link() ([]Item, error) {
	known, err := l.index()
	if err != nil {
		return nil, err
	}
	for _, e := range l.entries {
		typed, err := known.references(e)
		if err != nil {
			return nil, err
		}
		e.After = append(e.After, typed...)
	}
	for _, e := range l.entries {
		if e.parent != nil && e.repeats == nil && !e.waitsFor(e.parent) {
			e.parent.After = append(e.parent.After, e.name())
		}
	}
	items := make([]Item, 0, len(l.entries))
	for _, e := range l.entries {
		if e.repeats == nil {
			items = append(items, e.Item)
		}
	}
	return items, nil
}

func (e *entry) name() string { return cmp.Or(e.ID, e.Title) }

func (e *entry) waitsFor(other *entry) bool {
	return slices.ContainsFunc(e.After, func(name string) bool {
		return strings.EqualFold(name, other.name()) || strings.EqualFold(name, other.Title)
	})
}

// place is the start of the name of what the entry stands under.
func (e *entry) place() string {
	name := e.Category
	if e.parent != nil {
		name = e.parent.name()
	}
	return name[:min(len(name), utf8.UTFMax*(maxLabel+1))]
}

func (e *entry) sameAs(other *entry) bool {
	return fold(e.Title) == fold(other.Title) && e.Body == other.Body && e.waits == other.waits && e.Done == other.Done &&
		e.Type == other.Type && e.Priority == other.Priority && slices.Equal(e.After, other.After) && slices.Equal(e.Paths, other.Paths)
}

// names is what a dependency can refer to within the list.
type names struct {
	titles  map[string]bool
	numbers map[string][]*entry
}

func (l *list) index() (names, error) {
	known := names{titles: map[string]bool{}, numbers: map[string][]*entry{}}
	first := map[string]*entry{}
	for _, e := range l.entries {
		if len(e.Title) > text.MaxText {
			return known, textTooLong(e.Line, "title")
		}
		if e.parent != nil {
			e.parent = cmp.Or(e.parent.repeats, e.parent)
		}
		earlier := first[fold(e.name())]
		if earlier != nil && e.ID == "" && e.place() != "" && e.place() != earlier.place() {
			e.Title += " (" + text.Line(e.place(), maxLabel) + ")"
			earlier = first[fold(e.name())]
		}
		switch {
		case earlier == nil:
			first[fold(e.name())] = e
		case e.sameAs(earlier):
			e.repeats = earlier
		default:
			return known, invalid(e.Line, "%s is also on line %d, with other details.", quote(e.name()), earlier.Line).
				WithHint("Merge the two, or give each its own title or id.")
		}
		known.titles[fold(e.Title)] = true
		if e.number != "" {
			known.numbers[e.number] = append(known.numbers[e.number], e)
		}
	}
	return known, nil
}

// references splits "T1, T2 and Build the API". In a numbered list a bare number is an item's own.
func (n names) references(e *entry) ([]string, error) {
	if len(e.waits) > text.MaxText {
		return nil, textTooLong(e.Line, "list of dependencies")
	}
	var found []string
	for _, part := range n.split(e.waits, ",", ";", " and ", " & ") {
		switch numbered := n.numbers[strings.TrimPrefix(part, "#")]; len(numbered) {
		case 0:
			found = append(found, part)
		case 1:
			found = append(found, numbered[0].name())
		default:
			return nil, invalid(e.Line, "%s could be the item on line %d or on line %d.", quote("after "+part), numbered[0].Line, numbered[1].Line).
				WithHint("Name the task by its title or id.")
		}
	}
	return found, nil
}

// split cuts s at each separator in turn, but never inside quotes or a title of the list.
func (n names) split(s string, separators ...string) []string {
	s = strings.TrimSpace(s)
	if s == "" {
		return nil
	}
	if n.titles[fold(s)] {
		return []string{s}
	}
	if inner, ok := unquote(s); ok {
		return []string{inner}
	}
	if len(separators) == 0 {
		return []string{s}
	}
	var parts []string
	start, quoted := 0, false
	for i := range len(s) {
		quoted = quoted != (s[i] == '"')
		if !quoted && i >= start && strings.HasPrefix(s[i:], separators[0]) {
			parts = append(parts, n.split(s[start:i], separators[1:]...)...)
			start = i + len(separators[0])
			if strings.HasPrefix(s[start:], " and ") {
				start += len(" and ")
			}
		}
	}
	return append(parts, n.split(s[start:], separators[1:]...)...)
}

// unquote removes a pair of quotation marks that surrounds all of s.
func unquote(s string) (string, bool) {
	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}} {
		if inner, ok := between(s, pair[0], pair[1]); ok {
			return inner, true
		}
	}
	return s, false
}

func between(s, opening, closing string) (string, bool) {
	inner, opened := strings.CutPrefix(s, opening)
	inner, closed := strings.CutSuffix(inner, closing)
	if !opened || !closed || strings.TrimSpace(inner) == "" || strings.Contains(inner, closing) {
		return s, false
	}
	return strings.TrimSpace(inner), true
}
