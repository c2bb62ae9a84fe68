package brainstorm

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"

	"collab/internal/leaf/markdown"
)

// This file is the first reading, of input that lacks the mark of the second. The ids of stored
// ideas are digests of what it finds, so it must not change.

// maxNesting bounds the lists and quotes that one line may open, and so the parser's work on it.
const maxNesting = 8

var (
	comments = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^ {0,3}<!--(?s:.*?)-->`) })
	// oddBullet matches what word processors and hurried people put where Markdown wants "- ".
	oddBullet = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[•◦‣⁃∙·●○▪▫■□☐☑☒✓✔➢➤►▶→・\x{f0b7}\x{f0a7}] *|(?:[–—]|[-=]>|\[[ xX]?\]|\(?[a-zA-Z]\)|\(\d{1,3}\)|\d{1,3}[.):]) +)`)
	})
)

func firstReading(notes string) *block {
	source := []byte(tidy(notes) + "\n")
	return fromCommonMark(markdown.FirstBlock(source), source)
}

func fromCommonMark(node ast.Node, source []byte) *block {
	var parent block
	for ; node != nil && node.Type() == ast.TypeBlock; node = node.NextSibling() {
		b := parent.add(node.Kind())
		for i := range node.Lines().Len() {
			segment := node.Lines().At(i)
			b.lines = append(b.lines, strings.TrimRight(string(segment.Value(source)), " \n"))
			// Markdown would join an unindented line to the bullet above, though it starts something new.
			if i > 0 && b.ownLines == 0 && source[segment.Start-1] == '\n' && !wraps(b.lines[i-1], b.lines[i], startsLower(b.lines[i])) {
				b.ownLines = i
			}
		}
		b.first = fromCommonMark(node.FirstChild(), source)
		switch node := node.(type) {
		case *ast.Heading:
			b.level = node.Level
		case *ast.FencedCodeBlock:
			b.language = strings.ToLower(string(node.Language(source)))
		}
	}
	return parent.first
}

// tidy rewrites notes as the Markdown that their author meant.
func tidy(notes string) string {
	if strings.Contains(notes, "<!--") {
		notes = comments().ReplaceAllString(notes, "")
	}
	lines := strings.Split(strings.Trim(strings.Map(plainSpace, notes), "\n"), "\n")
	lines = lines[frontMatter(lines):]
	fenced := false
	for i, line := range lines {
		rest := strings.TrimLeft(line, " \t")
		indent := strings.ReplaceAll(line[:len(line)-len(rest)], "\t", "    ")
		if rest = strings.TrimRight(rest, " \t"); isFence(rest) {
			fenced = !fenced
		}
		if !fenced {
			rest = plainBullet(rest)
		}
		lines[i] = indent[:min(len(indent), 4*maxNesting)] + shallow(rest)
	}
	return strings.Join(lines, "\n")
}

func isFence(line string) bool {
	return strings.HasPrefix(line, "~~~") || strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`")
}

func plainBullet(line string) string {
	switch {
	case line == "-":
		// Under a line of text, an empty bullet would make that line a heading.
		return ""
	case len(line) > 1 && line[0] == '-' && unicode.IsLetter(firstRune(line[1:])),
		len(line) > 1 && line[0] == '*' && unicode.IsLetter(firstRune(line[1:])) && strings.Count(line, "*") == 1:
		return "- " + line[1:]
	}
	if at := oddBullet().FindStringIndex(strings.ReplaceAll(line[:min(len(line), 12)], "\t", " ")); at != nil {
		return "- " + strings.TrimLeft(line[at[1]:], " \t")
	}
	return line
}

// shallow drops the markers from the start of a line that has more of them than notes ever do.
func shallow(line string) string {
	rest := strings.TrimLeft(line, ">-*+.)0123456789 \t")
	markers := line[:len(line)-len(rest)]
	depth := 0
	for _, marker := range []string{">", "- ", "* ", "+ ", ". ", ") ", "\t"} {
		depth += strings.Count(markers, marker)
	}
	if depth > maxNesting {
		return "- " + rest
	}
	return line
}

// Only a line between these lengths is taken to have been broken by an editor.
const minWrap, maxWrap = 50, 100

// unwrap joins the lines that an editor broke, and keeps apart those that the author did.
func unwrap(lines []string) []string {
	running := slices.ContainsFunc(lines, func(line string) bool { return len(sentences(line)) > 1 })
	closed := len(lines) > 0 && strings.ContainsRune(".!?", lastRune(lines[len(lines)-1]))
	var joined []string
	start := 0
	for i := range lines {
		if i+1 == len(lines) || !wraps(lines[i], lines[i+1], running || closed && startsLower(lines[i+1])) {
			joined = append(joined, strings.TrimSpace(strings.Join(lines[start:i+1], " ")))
			start = i + 1
		}
	}
	return joined
}

// wraps reports whether next carries on line. In prose, any line of a wrapped length is carried on.
func wraps(line, next string, prose bool) bool {
	const dangling = " a an the and or but of to with for that which because so if when we our is are be can could should would from by as than into "
	last, length := line[strings.LastIndexByte(line, ' ')+1:], utf8.RuneCountInString(line)
	switch {
	case strings.HasPrefix(next, "|"):
		return false
	case among(last, dangling):
		return length >= minWrap || startsLower(next)
	case length < minWrap || length > maxWrap:
		return false
	}
	return strings.HasSuffix(last, ",") || prose && !isLabel(next)
}
