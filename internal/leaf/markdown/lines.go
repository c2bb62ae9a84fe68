package markdown

import (
	"sort"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"

	"collab/internal/leaf/fault"
)

// maxMarkedLines bounds the headings and fences, each of which costs the parser some hundred bytes.
const maxMarkedLines = 200_000

// Kind is what a line is.
type Kind uint8

// The kinds of line.
const (
	// Blank also stands for comments.
	Blank Kind = iota
	Rule
	Words
	// Wrapped is a line whose words were joined to the line that it carries on.
	Wrapped
	Heading
	// Fence opens or closes Code.
	Fence
	Code
	// Unclosed opens a fence or a comment that would swallow the rest, which is read without it.
	Unclosed
)

// Line is one line of the input. It is kept small, since a list may have a million.
type Line struct {
	// Text lacks the indentation, and a heading's marks.
	Text   string
	Indent int32
	// Parent is the index of the line that this one is nested in, or -1.
	Parent int32
	Kind   Kind
	// Level is a heading's.
	Level uint8
	// Item says that Text starts with a Marker.
	Item bool
	// Doubtful says that the line is kept apart from the item above it, but could be the rest of it.
	Doubtful bool
}

// Read returns one Line for each line of the input, whose lines end in \n.
func Read(input string) ([]Line, error) {
	lines, err := classify(input)
	if err != nil {
		return nil, err
	}
	dropComments(lines)
	findRules(lines)
	for i := range lines {
		l := &lines[i]
		if l.Kind != Words {
			continue
		}
		// A word processor's second bullet is a letter.
		if l.Indent > 0 && (strings.HasPrefix(l.Text, "o ") || strings.HasPrefix(l.Text, "o\t")) {
			l.Text = "-" + l.Text[1:]
		}
		l.Item = ReadMarker(l.Text).Present
	}
	joinWrapped(lines)
	nest(lines)
	return lines, nil
}

// classify finds the headings and fenced code. Markdown's parser sees the lines without their
// indentation and is not asked about lists: people's bullets and nesting are looser than
// CommonMark's, and its lists take a hundred times the memory of their text.
func classify(input string) ([]Line, error) {
	lines := make([]Line, 0, strings.Count(input, "\n")+1)
	starts := make([]int32, 0, cap(lines))
	flat, marked := make([]byte, 0, len(input)+1), 0
	for raw := range strings.SplitSeq(input, "\n") {
		next := measure(raw)
		lines, starts = append(lines, next), append(starts, int32(len(flat)))
		if strings.HasPrefix(next.Text, "#") || strings.HasPrefix(next.Text, "```") || strings.HasPrefix(next.Text, "~~~") {
			flat, marked = append(flat, next.Text...), marked+1
		}
		flat = append(flat, '\n')
	}
	if marked > maxMarkedLines {
		return nil, fault.New(fault.TooLarge, "The list is over the limit of %d headings and code fences.", maxMarkedLines).WithHint("Split it.")
	}
	for block := FirstBlock(flat); block != nil; block = block.NextSibling() {
		first := sort.Search(len(starts), func(i int) bool { return int(starts[i]) > block.Pos() }) - 1
		switch block := block.(type) {
		case *ast.Heading:
			lines[first].Kind, lines[first].Level = Heading, uint8(block.Level)
			lines[first].Text = string(block.Lines().Value(flat))
		case *ast.FencedCodeBlock:
			last := first + block.Lines().Len() + 1
			if last >= len(lines) {
				lines[first].Kind, lines[first].Text = Unclosed, "code fence"
				continue
			}
			for i := first; i < last; i++ {
				lines[i].Kind = Code
			}
			lines[first].Kind, lines[last].Kind = Fence, Fence
		}
	}
	return lines, nil
}

func measure(raw string) Line {
	measured := Line{Parent: -1}
	rest := strings.TrimLeftFunc(raw, Invisible)
	for _, r := range raw[:len(raw)-len(rest)] {
		measured.Indent++
		if r == '\t' {
			measured.Indent = (measured.Indent + 3) / 4 * 4
		}
	}
	measured.Text = strings.TrimRightFunc(rest, Invisible)
	if measured.Text != "" {
		measured.Kind = Words
	}
	return measured
}

// Invisible reports whether r is a space of any width, or of none.
func Invisible(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

func dropComments(lines []Line) {
	for i := 0; i < len(lines); i++ {
		if lines[i].Kind != Words || !strings.HasPrefix(lines[i].Text, "<!--") {
			continue
		}
		end := i
		for end < len(lines) && !strings.Contains(lines[end].Text, "-->") {
			end++
		}
		if end == len(lines) {
			lines[i].Kind, lines[i].Text = Unclosed, "comment"
			return
		}
		for ; i < end; i++ {
			lines[i] = measure("")
		}
		_, rest, _ := strings.Cut(lines[end].Text, "-->")
		indent := lines[end].Indent
		lines[end] = measure(rest)
		lines[end].Indent = indent
	}
}

// findRules marks the rules. One right under a lone line makes that line a heading.
func findRules(lines []Line) {
	for i := range lines {
		l := &lines[i]
		if l.Kind != Words || len(l.Text) < 3 || strings.Trim(l.Text, "-=*_. ") != "" {
			continue
		}
		l.Kind = Rule
		underline := strings.Trim(l.Text, "=") == "" || strings.Trim(l.Text, "-") == ""
		if underline && i > 0 && lines[i-1].Kind == Words && (i == 1 || lines[i-2].Kind <= Rule) && !ReadMarker(lines[i-1].Text).Present {
			l.Kind, lines[i-1].Kind, lines[i-1].Level = Blank, Heading, uint8(1+strings.Count(l.Text[:1], "-"))
		}
	}
}

// nest gives each line its parent. One space more or less is a slip, not nesting. Code belongs to
// the item above it, however it is indented.
func nest(lines []Line) {
	var open []int32
	for i := range lines {
		l := &lines[i]
		if l.Kind == Words || l.Kind == Heading {
			for len(open) > 0 && lines[open[len(open)-1]].Indent >= l.Indent-1 {
				open = open[:len(open)-1]
			}
		}
		if len(open) > 0 {
			l.Parent = open[len(open)-1]
		}
		if l.Kind == Words {
			open = append(open, int32(i))
		}
	}
}
