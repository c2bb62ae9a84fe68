package brainstorm

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark/ast"

	"collab/internal/leaf/markdown"
)

// A block is a part of someone's notes, in a tree. Its kinds are those of Markdown.
type block struct {
	kind  ast.NodeKind
	lines []string
	// ownLines, if not zero, is how many of the lines belong to the item that they start.
	ownLines int
	level    int
	language string

	first, last, previous, next *block
}

func (b *block) add(kind ast.NodeKind) *block {
	child := &block{kind: kind, previous: b.last}
	if b.last == nil {
		b.first = child
	} else {
		b.last.next = child
	}
	b.last = child
	return child
}

func (b *block) is(kind ast.NodeKind) bool { return b != nil && b.kind == kind }

// lastOrNew returns the last child if it is of that kind.
func (b *block) lastOrNew(kind ast.NodeKind) *block {
	if b.last.is(kind) {
		return b.last
	}
	return b.add(kind)
}

// secondReading reads notes as task lists are read. Text that is too much for that has no blocks.
func secondReading(notes string) *block {
	raw := strings.Split(strings.Trim(strings.Map(plainSpace, markdown.WithoutColours(notes)), "\n"), "\n")
	raw = raw[frontMatter(raw):]
	for i, line := range raw {
		if strings.HasPrefix(line, ">") {
			raw[i] = strings.TrimPrefix(strings.TrimLeft(line, ">"), " ")
		}
	}
	lines, _ := markdown.Read(strings.Join(raw, "\n"))
	hasChildren := make([]bool, len(lines))
	for _, line := range lines {
		if line.Item && line.Parent >= 0 {
			hasChildren[line.Parent] = true
		}
	}
	// within is the block that takes the lines nested in each line.
	root, within, depths := &block{}, make([]*block, len(lines)), make([]int, len(lines))
	var open *block
	var margin int32
	for i, line := range lines {
		parent := root
		if line.Parent >= 0 {
			parent, depths[i] = within[line.Parent], depths[line.Parent]+1
		}
		within[i] = parent
		isItem := line.Item || hasChildren[i] && !isLabel(line.Text)
		switch {
		case line.Kind == markdown.Wrapped:
		case line.Kind == markdown.Fence && !open.is(ast.KindFencedCodeBlock):
			open, margin = parent.add(ast.KindFencedCodeBlock), line.Indent
			open.language = strings.ToLower(strings.Trim(line.Text, "`~ "))
		case line.Kind == markdown.Code:
			open.lines = append(open.lines, strings.Repeat(" ", int(max(line.Indent-margin, 0)))+line.Text)
		case line.Kind == markdown.Words && isItem:
			item := parent.lastOrNew(ast.KindList).add(ast.KindListItem)
			item.add(ast.KindTextBlock).lines, open = []string{markdown.ReadMarker(line.Text).Rest}, nil
			if depths[i] < maxNesting {
				within[i] = item
			}
		case line.Kind == markdown.Words:
			if open == nil || open != parent.last {
				open = parent.add(ast.KindParagraph)
			}
			open.lines = append(open.lines, line.Text)
		case line.Kind == markdown.Heading:
			heading := parent.add(ast.KindHeading)
			heading.lines, heading.level, open = []string{line.Text}, int(line.Level), nil
		case line.Kind == markdown.Rule:
			root.add(ast.KindThematicBreak)
			open = nil
		default:
			open = nil
		}
	}
	return root.first
}

func plainSpace(r rune) rune {
	switch r {
	case '\ufeff', '\u200b':
		return -1
	case '\f', '\v', '\u0085', '\u2028', '\u2029':
		return '\n'
	}
	if unicode.Is(unicode.Zs, r) {
		return ' '
	}
	return r
}

var frontMatterLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\w-]+) *[:=]`) })

// frontMatter counts the lines of a leading block of facts about the file. Ideas that merely
// stand between two rules are not such a block.
func frontMatter(lines []string) int {
	fence := strings.TrimSpace(lines[0])
	if fence != "---" && fence != "+++" {
		return 0
	}
	known := false
	for i, line := range lines[1:] {
		line = strings.TrimRight(line, " \t")
		if field := frontMatterLine().FindStringSubmatch(line); field != nil {
			key, _, _ := strings.Cut(strings.ToLower(field[1]), "_")
			if key == "ideas" {
				return 0
			}
			known = known || slices.Contains(strings.Fields("author handle participant name title date time timestamp created updated tags aliases"), key)
		} else if known && (line == fence || line == "...") {
			return i + 2
		} else if line != "" && (i == 0 || !strings.ContainsAny(line[:1], " \t#") && !strings.HasPrefix(line, "- ")) {
			return 0
		}
	}
	return 0
}
