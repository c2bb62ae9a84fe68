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
	}
}

// carriesOn reports whether next continues line, which is the latest part of first.
func carriesOn(first Line, line string, next Line, closed, running bool) bool {
	const dangling = " a an the and or but of to with for that which because so if when we our is are be can could should would from by as than into + & "
	start, _ := utf8.DecodeRuneInString(next.Text)
	word, _, _ := strings.Cut(next.Text, " ")
	if endsSentence(line) || strings.HasSuffix(line, ":") || strings.HasSuffix(strings.TrimRight(word, "*_"), ":") ||
		strings.HasPrefix(next.Text, "|") || strings.HasPrefix(line, "|") || strings.Contains(line, " | ") {
		return false
	}
	last, length, lower := line[strings.LastIndexByte(line, ' ')+1:], utf8.RuneCountInString(line), unicode.IsLower(start)
	switch hangs := first.Item && next.Indent > first.Indent; {
	case last != "" && strings.Contains(dangling, " "+last+" "):
		return length >= minWrap || lower && length >= minWrap/3
	case hangs && strings.Count(line, "(") > strings.Count(line, ")"):
		return true
	case hangs && lower:
		return length >= minWrap*4/5
	case length < minWrap || length > maxWrap:
		return false
	case strings.HasSuffix(last, ","):
		return true
	case hangs:
		return !startsSentence(word)
	case first.Item:
		return lower
	default:
		return closed && (lower || running)
	}
}

func endsSentence(s string) bool {
	last, _ := utf8.DecodeLastRuneInString(s)
	return strings.ContainsRune(".!?。！？", last)
}

// startsSentence tells "The" and "_Note" from "API", "`code`" and "(see".
func startsSentence(word string) bool {
	first, size := utf8.DecodeRuneInString(word)
	return first == '*' || first == '_' || unicode.IsLetter(first) && !strings.ContainsFunc(word[size:], unicode.IsUpper)
}
