package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Editors break lines at lengths between these.
const minWrap, maxWrap = 50, 130

// joinWrapped joins the lines that an editor broke, and keeps apart those that the author did.
func joinWrapped(lines []Line) {
	for start := 0; start < len(lines); start++ {
		if lines[start].Kind != Words {
			continue
		}
		end := start + 1
		for end < len(lines) && lines[end].Kind == Words && !lines[end].Item {
			end++
		}
		joinParagraph(lines[start:end])
		start = end - 1
	}
}

func joinParagraph(lines []Line) {
	// Prose ends with a stop, and has stops in the middle of its lines.
	closed, running := endsSentence(lines[len(lines)-1].Text), false
	for _, l := range lines {
		running = running || !l.Item && strings.Contains(l.Text, ". ")
	}
	for i := 0; i < len(lines); i++ {
		first := &lines[i]
		parts := []string{first.Text}
		for ; i+1 < len(lines) && carriesOn(*first, lines[i].Text, lines[i+1], closed, running); i++ {
			parts, lines[i+1].Kind = append(parts, lines[i+1].Text), Wrapped
		}
		first.Text = strings.Join(parts, " ")
		if i+1 < len(lines) && hangs(*first, lines[i+1]) && !standsApart(lines[i].Text, lines[i+1].Text) {
			lines[i+1].Doubtful = !isSentence(lines[i+1].Text)
		}
	}
}

// hangs reports whether next is indented under an item, as a description is, and the rest of a wrapped item too.
func hangs(first, next Line) bool { return first.Item && next.Indent > first.Indent }

// standsApart reports whether a stop, a label or a table's bars part two lines.
func standsApart(line, next string) bool {
	return endsSentence(line) || strings.HasSuffix(line, ":") || startsWithLabel(next) ||
		strings.HasPrefix(next, "|") || strings.HasPrefix(line, "|") || strings.Contains(line, " | ")
}

// startsWithLabel tells "note: x" and "**Depends on:** x" from "two cases: x".
func startsWithLabel(s string) bool {
	endsLabel := func(word string) bool { return strings.HasSuffix(strings.TrimRight(word, "*_"), ":") }
	first, rest, _ := strings.Cut(s, " ")
	second, _, _ := strings.Cut(rest, " ")
	start, _ := utf8.DecodeRuneInString(s)
	return endsLabel(first) || endsLabel(second) && !unicode.IsLower(start)
}

// carriesOn reports whether next continues line, which is the latest part of first.
func carriesOn(first Line, line string, next Line, closed, running bool) bool {
	const dangling = " a an the and or but of to with for that which because so if when we our is are be can could should would from by as than into + & "
	if standsApart(line, next.Text) {
		return false
	}
	start, _ := utf8.DecodeRuneInString(next.Text)
	word, _, _ := strings.Cut(next.Text, " ")
	last, length, lower := line[strings.LastIndexByte(line, ' ')+1:], utf8.RuneCountInString(line), unicode.IsLower(start)
	switch hanging := hangs(first, next); {
	case hanging && breaksOff(line, next.Text):
		return true
	case last != "" && strings.Contains(dangling, " "+last+" "):
		return length >= minWrap || lower && length >= minWrap/3
	case hanging && lower:
		return length >= minWrap*4/5
	case length < minWrap || length > maxWrap:
		return false
	case strings.HasSuffix(last, ","):
		return true
	case hanging:
		return !startsSentence(word)
	case first.Item:
		return lower
	default:
		return closed && (lower || running)
	}
}

// breaksOff reports whether an item, however short, is plainly unfinished without next.
func breaksOff(line, next string) bool {
	const seldomLast = " an the and or but of to with for from by into than + & "
	last := line[strings.LastIndexByte(line, ' ')+1:]
	return strings.Contains(seldomLast, " "+last+" ") && !isSentence(next) || strings.HasSuffix(last, ",") ||
		strings.Count(line, "(") > strings.Count(line, ")") || strings.HasPrefix(next, "(") && strings.HasSuffix(next, ")")
}

func endsSentence(s string) bool {
	last, _ := utf8.DecodeLastRuneInString(s)
	return strings.ContainsRune(".!?。！？", last)
}

// isSentence tells "It follows the system" from "Google Maps", which may be the end of a title.
func isSentence(s string) bool {
	word, _, _ := strings.Cut(s, " ")
	start, _ := utf8.DecodeRuneInString(s)
	return startsSentence(word) && !unicode.IsLower(start) && (endsSentence(s) || strings.Count(s, " ") >= 3)
}

// startsSentence tells "The" and "_Note" from "API", "`code`" and "(see".
func startsSentence(word string) bool {
	first, size := utf8.DecodeRuneInString(word)
	return first == '*' || first == '_' || unicode.IsLetter(first) && !strings.ContainsFunc(word[size:], unicode.IsUpper)
}
