package tasklist

import (
	"sort"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"

	"collab/internal/leaf/markdown"
)

type lineKind uint8

const (
	// blank also stands for rules and comments.
	blank lineKind = iota
	words
	heading
	code
	// unclosed opens a fence or comment that would swallow the rest of the list.
	unclosed
)

type line struct {
	text          string
	number        int
	indent, level int
	kind          lineKind
}

// classify finds the headings and fenced code among the lines. Markdown's parser sees the
// lines without their indentation and is not asked about lists: people's bullets and nesting
// are looser than CommonMark's, and flat input keeps its time linear.
func classify(input string) ([]line, error) {
	lines := make([]line, 0, strings.Count(input, "\n")+1)
	starts := make([]int, 0, cap(lines))
	flat, marked := make([]byte, 0, len(input)+1), 0
	for raw := range strings.SplitSeq(input, "\n") {
		next := measure(raw)
		next.number = len(lines) + 1
		lines, starts = append(lines, next), append(starts, len(flat))
		// The parser keeps some hundred bytes for each line with words, so it gets only those that can matter.
		if strings.HasPrefix(next.text, "#") || strings.HasPrefix(next.text, "```") || strings.HasPrefix(next.text, "~~~") {
			flat, marked = append(flat, next.text...), marked+1
		}
		flat = append(flat, '\n')
	}
	if marked > maxMarkedLines {
		return nil, tooLarge("The list is over the limit of %d headings, comments and code fences.", maxMarkedLines)
	}
	at := func(offset int) int { return sort.SearchInts(starts, offset+1) - 1 }
	for block := markdown.FirstBlock(flat); block != nil; block = block.NextSibling() {
		first := at(block.Pos())
		switch block := block.(type) {
		case *ast.Heading:
			lines[first].kind, lines[first].level = heading, block.Level
			lines[first].text = string(block.Lines().Value(flat))
		case *ast.FencedCodeBlock:
			for i := first; i < min(first+block.Lines().Len()+2, len(lines)); i++ {
				lines[i].kind = code
			}
			if first+block.Lines().Len()+1 >= len(lines) {
				lines[first].kind, lines[first].text = unclosed, "code fence"
			}
		}
	}
	dropRulesAndComments(lines)
	return lines, nil
}

func measure(raw string) line {
	var measured line
	rest := strings.TrimLeftFunc(raw, invisible)
	for _, r := range raw[:len(raw)-len(rest)] {
		measured.indent++
		if r == '\t' {
			measured.indent = (measured.indent + 3) / 4 * 4
		}
	}
	if measured.text = strings.TrimRightFunc(rest, invisible); measured.text != "" {
		measured.kind = words
	}
	return measured
}

func invisible(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

// dropRulesAndComments blanks what a reader does not see as words. A rule right under a lone
// line makes that line a heading.
func dropRulesAndComments(lines []line) {
	var comment *line
	for i := range lines {
		l := &lines[i]
		if comment == nil && l.kind == words && strings.HasPrefix(l.text, "<!--") {
			comment = l
		}
		if comment != nil {
			_, rest, closed := strings.Cut(l.text, "-->")
			if closed {
				comment = nil
			}
			l.text, l.kind = strings.TrimSpace(rest), words
			if l.text == "" {
				l.kind = blank
			}
		}
		if l.kind != words || len(l.text) < 3 || strings.Trim(l.text, "-=*_. ") != "" {
			continue
		}
		l.kind = blank
		underline := strings.Trim(l.text, "=") == "" || strings.Trim(l.text, "-") == ""
		if underline && i > 0 && lines[i-1].kind == words && (i == 1 || lines[i-2].kind == blank) && !readMarker(lines[i-1].text).present {
			lines[i-1].kind, lines[i-1].level = heading, 1+strings.Count(l.text[:1], "-")
		}
	}
	if comment != nil {
		comment.kind, comment.text = unclosed, "comment"
	}
}

// withoutFrontMatter blanks the settings that note-taking tools put above a Markdown file.
func withoutFrontMatter(input string) string {
	rest, opened := strings.CutPrefix(input, "---\n")
	matter, body, closed := strings.Cut(rest, "\n---\n")
	key, _ := keyOf(matter)
	if !opened || !closed || key == "" || namesTheList(key) || strings.TrimSpace(body) == "" {
		return input
	}
	if key, _ := keyOf(body); fieldNamed(key) == titleField {
		return input // YAML documents, one for each task.
	}
	return strings.Repeat("\n", strings.Count(matter, "\n")+3) + body
}
