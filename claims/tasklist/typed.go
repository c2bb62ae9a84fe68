package tasklist

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"collab/claims"
	"collab/internal/leaf/markdown"
	"collab/internal/leaf/text"
)

var teamID = sync.OnceValue(func() *regexp.Regexp {
	const id = `([A-Za-z][A-Za-z0-9]{0,15}(?:-[A-Z][A-Z0-9]{0,15})?-\d{1,9}(?:\.\d{1,3})*[a-z]?|[Tt]\d{1,9}(?:\.\d{1,3})*)`
	return regexp.MustCompile("^[*`]{0,2}(?:" + id + "[*`]{0,2}(?: ?:[*`]{0,2}| (?:--|[-–—]) |\\. )|\\[" + id + "\\][*`]{0,2}:? |" + id + "(?:\\*\\*|`) )")
})

// CutID takes a leading id, like "PROJ-42:" or "[T3]", off a typed line.
func CutID(s string) (id, rest string) {
	match, rest := CutStart(teamID(), s)
	if match == nil {
		return "", s
	}
	return match[1] + match[2] + match[3], strings.TrimFunc(rest, markdown.Invisible)
}

// CutStart matches the short start of a line. Bold that opens in the match is taken off the rest too.
func CutStart(start *regexp.Regexp, s string) (match []string, rest string) {
	match = start.FindStringSubmatch(s[:min(len(s), MaxName)])
	if match == nil {
		return nil, s
	}
	rest = s[len(match[0]):]
	if strings.Count(match[0], "**") == 1 {
		rest = strings.Replace(rest, "**", "", 1)
	}
	return match, rest
}

// SetTyped takes a leading id, and trailing dependencies or a cancellation, off a typed line.
func (e *Entry) SetTyped(typed string) {
	typed = e.CutEnding(strings.TrimSuffix(typed, " —"))
	typed, _ = unquote(typed)
	if id, rest := CutID(typed); e.ID == "" && rest != "" {
		e.ID, typed = id, e.CutEnding(rest)
	}
	e.Title = typed
	title, clause := cutClause(typed)
	for _, word := range []string{"after", "depends on", "depends", "blocked by"} {
		if title != "" && len(clause) > len(word) && strings.EqualFold(clause[:len(word)], word) && strings.ContainsRune(" :", rune(clause[len(word)])) {
			e.Title, e.Waits = title, strings.TrimLeft(clause[len(word):], ": ")
			return
		}
	}
	// Within a title, only the names of the list's own tasks make a dependency.
	for _, opening := range []string{"(depends on ", "(blocked by "} {
		if _, rest, found := strings.Cut(strings.ToLower(typed), opening); found {
			clause, _, _ := strings.Cut(rest, ")")
			e.Mention(clause)
		}
	}
}

// CutEnding reads "~~Ship it~~" as done, and "Ship it (won't do)" or "~~Ship it~~ duplicate" as cancelled.
func (e *Entry) CutEnding(typed string) string {
	if title, clause := cutClause(typed); title != "" && SaysCancelled(clause) && (meaningOf(clause) == cancelled || strings.HasPrefix(text.Fold(clause), "duplicate of ")) {
		typed, e.Status = title, claims.Cancelled
	}
	// After a dash a plain "cancelled" may be part of the title, but "CANCELLED" or "won't do" is not.
	for _, dash := range []string{" - ", " – ", " — "} {
		title, verdict, _ := strings.Cut(typed, dash)
		if meaningOf(verdict) == cancelled && (verdict == strings.ToUpper(verdict) || strings.HasPrefix(Plain(verdict), "wont")) {
			typed, e.Status = title, claims.Cancelled
		}
	}
	if rest, struck := strings.CutPrefix(typed, "~~"); struck {
		title, remark, closed := strings.Cut(rest, "~~")
		remark = strings.TrimSpace(remark)
		if !closed || strings.TrimSpace(title) == "" {
			return typed
		}
		e.End(claims.Done)
		if SaysCancelled(strings.TrimLeft(remark, "-–—:(* ")) {
			e.End(claims.Cancelled)
		}
		return strings.TrimSpace(title + " " + remark)
	}
	return typed
}

// cutClause splits "Ship it (after T1, T2)". Parentheses may nest in the clause.
func cutClause(s string) (title, clause string) {
	closed := strings.TrimSuffix(s, ".")
	if !strings.HasSuffix(closed, ")") {
		return s, ""
	}
	opening := len(closed) - 1
	for depth := 1; depth > 0; {
		opening = strings.LastIndexAny(closed[:opening], "()")
		switch {
		case opening < 0:
			return s, ""
		case closed[opening] == ')':
			depth++
		default:
			depth--
		}
	}
	return strings.TrimFunc(s[:opening], markdown.Invisible), strings.TrimSpace(closed[opening+1 : len(closed)-1])
}

// Attribute splits a line like "**Depends on**: T1".
func Attribute(line string) (Field, string) {
	name, value, found := strings.Cut(line, ":")
	if !found {
		return Other, ""
	}
	return FieldNamed(name), strings.TrimSpace(strings.TrimLeft(value, "*_"))
}

// ReadAttribute takes what a line of a description says about its task. The line stays in the
// description, so nothing is lost if its value is prose.
func (l *List) ReadAttribute(e *Entry, line string) {
	switch field, value := Attribute(line); {
	case value == "" || len(value) > 20*MaxName:
	case field == After:
		e.Mention(value)
	case field == State:
		l.setState(e, value, true)
	case field == Priority:
		e.SetNamedPriority(value)
	case field == Paths:
		e.Paths = append(e.Paths, PathsIn(value)...)
	case field == Labels || field == Assignee && !strings.HasPrefix(text.Fold(Unmarked(line)), "for"):
		l.set(e, field, "", value)
	}
}

// Mention adds prose that names what the entry waits for.
func (e *Entry) Mention(prose string) {
	if len(e.Mentions) < 1000*MaxName {
		e.Mentions += prose + "\n"
	}
}

var pathShape = sync.OnceValue(func() *regexp.Regexp {
	const part = `[\w.@*\[\]()-]+`
	return regexp.MustCompile(`^(?:(?:` + part + `/)+(?:[\w.@*\[\]-]*\.[a-z]\w{0,9})?|[\w.-]+\.(?:md|json|toml|ya?ml|go|mod|py|rs|tsx?|jsx?|css|html|sql|sh|txt))$`)
})

// PathsIn finds the files and folders that a title names. "CI/CD" and "Node.js" are neither.
func PathsIn(title string) []string {
	var paths []string
	for word := range strings.FieldsSeq(title) {
		path := strings.TrimPrefix(strings.TrimRight(strings.TrimLeft(word, "`(\"'"), "`),.;:\"'"), "./")
		isCode := strings.Contains(word, "`")
		if (isCode || strings.Contains(path, "/")) && len(paths) < MaxName && pathShape().MatchString(path) && !strings.Contains(path, "..") && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// unquote removes a pair of quotation marks that surrounds all of s.
func unquote(s string) (string, bool) {
	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}} {
		if inner, ok := Between(s, pair[0], pair[1]); ok {
			return inner, true
		}
	}
	return s, false
}

// Between returns what stands between two marks, if they surround all of s.
func Between(s, opening, closing string) (string, bool) {
	inner, opened := strings.CutPrefix(s, opening)
	inner, closed := strings.CutSuffix(inner, closing)
	if !opened || !closed || strings.TrimSpace(inner) == "" || strings.Contains(inner, closing) {
		return s, false
	}
	return strings.TrimSpace(inner), true
}
