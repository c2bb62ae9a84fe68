package tasklist

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"collab/claims"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

func (e *Entry) name() string { return cmp.Or(e.ID, e.Title) }

// place is the start of the name of what the entry stands under.
func (e *Entry) place() string {
	name := e.Category
	if e.Parent != nil {
		name = e.Parent.name()
	}
	return name[:min(len(name), utf8.UTFMax*(MaxName+1))]
}

func (e *Entry) sameAs(other *Entry) bool {
	return text.Fold(e.Title) == text.Fold(other.Title) && e.Body == other.Body && e.Waits == other.Waits && e.Status == other.Status &&
		e.Type == other.Type && e.Priority == other.Priority && slices.Equal(e.After, other.After) && slices.Equal(e.Paths, other.Paths)
}

// names is what a dependency can refer to within the list.
type names struct {
	// ids holds places among the entries.
	ids             map[string]int
	titles, numbers map[string][]*Entry
}

// index tells repeated titles apart, and drops the entries that only repeat another.
func (l *List) index() {
	l.names = names{ids: map[string]int{}, titles: map[string][]*Entry{}, numbers: map[string][]*Entry{}}
	untitled, all := map[string]*Entry{}, l.Entries
	l.Entries = nil
	for _, e := range all {
		if len(e.Title) > text.MaxText {
			l.Refuse(textTooLong(e.Line, "title"))
			return
		}
		if e.Parent != nil {
			e.Parent = cmp.Or(e.Parent.repeats, e.Parent)
		}
		earlier := l.byID(e.ID)
		if e.ID == "" {
			earlier = untitled[text.Fold(e.Title)]
			if earlier != nil && e.place() != "" && e.place() != earlier.place() {
				e.Title += " (" + text.Line(e.place(), MaxName) + ")"
				earlier = untitled[text.Fold(e.Title)]
			}
		}
		if earlier != nil && !e.sameAs(earlier) {
			l.Refuse(Invalid(e.Line, "%s is also on line %d, with other details.", Quote(e.name()), earlier.Line).
				WithHint("Merge the two, or give each its own title or id."))
		}
		if e.Number != "" {
			l.numbers[e.Number] = append(l.numbers[e.Number], cmp.Or(earlier, e))
		}
		if earlier != nil {
			e.repeats = earlier
			l.IgnoreLine(e.Line)
			continue
		}
		title := text.Fold(e.Title)
		if e.ID == "" {
			untitled[title] = e
		} else {
			l.ids[claims.Key(e.ID)] = len(l.Entries)
		}
		l.titles[title], l.Entries = append(l.titles[title], e), append(l.Entries, e)
	}
}

func (l *List) byID(id string) *Entry {
	if i, found := l.ids[claims.Key(id)]; found {
		return l.Entries[i]
	}
	return nil
}

// find returns the entry of that name, or nil. In a numbered list a bare number is an item's own.
func (l *List) find(name string, line int) *Entry {
	found := l.numbers[strings.TrimPrefix(name, "#")]
	if e := l.byID(name); e != nil && len(found) == 0 {
		return e
	}
	if len(found) == 0 {
		found = l.titles[text.Fold(name)]
	}
	if len(found) == 0 {
		return nil
	}
	if len(found) > 1 {
		l.Refuse(Invalid(line, "%s could be the item on line %d or on line %d.", Quote(name), found[0].Line, found[1].Line).
			WithHint("Name the task by a title or id that no other has."))
	}
	return found[0]
}

// span returns the ids from one to another, for "T4-T7". Anything else is one name.
func (l *List) span(s string) []string {
	for _, dash := range []string{"–", "..", " to ", " through ", "-"} {
		// An id may hold dashes too, and then the middle one parts the two.
		parts := strings.SplitN(s, dash, 6)
		from, knownFrom := l.ids[claims.Key(strings.Join(parts[:len(parts)/2], dash))]
		to, knownTo := l.ids[claims.Key(strings.Join(parts[len(parts)/2:], dash))]
		if knownFrom && knownTo && from < to && l.byID(s) == nil {
			return list.Map(l.Entries[from:to+1], (*Entry).name)
		}
	}
	return []string{s}
}

var idInProse = sync.OnceValue(func() *regexp.Regexp {
	const id = `[A-Za-z][A-Za-z0-9]*(?:-[A-Z]+)?-\d+(?:\.\d+)*[a-z]?|[Tt]?\d+(?:\.\d+)*[a-z]?`
	return regexp.MustCompile(`\b(?:` + id + `)(?:(?: ?[-–] ?|\.\.| through )(?:` + id + `))?\b`)
})

// mentioned returns the names in prose that can only be those of tasks: a title that stands
// alone, or an id. A bare number counts only if nothing but "task" is said beside it.
func (l *List) mentioned(prose string) (found []string) {
	for line := range strings.Lines(prose) {
		for _, part := range l.split(line) {
			if len(l.titles[text.Fold(part)]) > 0 {
				found = append(found, part)
				continue
			}
			for _, at := range idInProse().FindAllStringIndex(part, -1) {
				id, before := part[at[0]:at[1]], Plain(part[:at[0]])
				bare := id[0] <= '9' && before != "" && before != "task" && before != "tasks" && before != "#"
				if !bare {
					found = append(found, id)
				}
			}
		}
	}
	return found
}

// split cuts "T1, T2 and Build the API" into names.
func (l *List) split(s string) []string { return l.splitAt(s, ",", ";", "\n", " and ", " & ") }

// splitAt cuts s at each separator in turn, but never inside quotes, brackets or a title of the list.
func (l *List) splitAt(s string, separators ...string) []string {
	s = strings.TrimSpace(s)
	if s == "" {
		return nil
	}
	if len(l.titles[text.Fold(s)]) > 0 {
		return []string{s}
	}
	if inner, ok := unquote(s); ok {
		return []string{inner}
	}
	if len(separators) == 0 {
		// "T4 (for its types)"
		if id, remark, _ := strings.Cut(s, " ("); remark != "" && idInProse().FindString(id) == Unmarked(id) {
			s = id
		}
		return []string{Unmarked(s)}
	}
	var parts []string
	start, depth, quoted := 0, 0, false
	for i := range len(s) {
		quoted = quoted != (s[i] == '"')
		depth = max(depth+strings.Count(s[i:i+1], "(")-strings.Count(s[i:i+1], ")"), 0)
		if !quoted && depth == 0 && i >= start && strings.HasPrefix(s[i:], separators[0]) {
			parts = append(parts, l.splitAt(s[start:i], separators[1:]...)...)
			start = i + len(separators[0])
			if strings.HasPrefix(s[start:], " and ") {
				start += len(" and ")
			}
		}
	}
	return append(parts, l.splitAt(s[start:], separators[1:]...)...)
}
