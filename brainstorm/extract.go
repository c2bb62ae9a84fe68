package brainstorm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

const (
	maxTopicWords = 8
	maxTopicBytes = 120
	// maxDetail is the size of an idea past which further code stands by itself.
	maxDetail = 16 << 10
)

// An extractor walks one addition's blocks and collects its ideas.
type extractor struct {
	// stored asks for the first reading.
	stored bool
	topic  string
	ideas  []Idea
	// depth counts the blocks that were taken for code and are being read again as notes.
	depth int
}

func (e *extractor) read(notes string) {
	e.depth++
	if e.stored {
		e.blocks(firstReading(notes))
	} else {
		e.blocks(secondReading(notes))
	}
	e.depth--
}

func (e *extractor) blocks(first *block) {
	for b := first; b != nil; b = b.next {
		switch b.kind {
		case ast.KindHeading:
			e.heading(b)
		case ast.KindListItem:
			e.item(b)
		case ast.KindList, ast.KindBlockquote:
			e.blocks(b.first)
		case ast.KindCodeBlock, ast.KindFencedCodeBlock:
			e.code(b)
		default:
			if list := e.paragraph(b); list != nil {
				b = list
			}
		}
	}
}

func (e *extractor) add(lead, whole string) {
	if hasWords(whole) {
		e.ideas = append(e.ideas, Idea{Topic: e.topic, Text: whole, lead: lead})
	}
}

// heading takes a heading for a topic, unless it is an idea: a sentence, or with nothing under it.
func (e *extractor) heading(heading *block) {
	lines, next := heading.lines, heading.next
	name := strings.Join(lines, " ")
	empty := next == nil || next.is(ast.KindThematicBreak) && heading.level > 1 || next.is(ast.KindHeading) && next.level <= heading.level
	opens := e.opens(heading)
	switch {
	case opens && len(lines) == 1 && isTitle(name, !empty):
	case empty || len(lines) > 1 || topicOf(name) == "":
		e.topic = ""
		e.prose(lines)
	case opens && heading.level == 1 && !next.is(ast.KindParagraph) && !hasLaterTitle(heading):
	default:
		e.topic = topicOf(name)
	}
}

func (e *extractor) opens(b *block) bool {
	return len(e.ideas) == 0 && e.topic == "" && b.previous == nil
}

func hasLaterTitle(b *block) bool {
	for b = b.next; b != nil; b = b.next {
		if b.is(ast.KindHeading) && b.level == 1 {
			return true
		}
	}
	return false
}

// topicOf is a label without its decoration, or empty if it says too much to be only a label.
func topicOf(label string) string {
	topic := strings.Trim(label, "*_: ")
	if len(topic) > maxTopicBytes || len(strings.Fields(topic)) > maxTopicWords || strings.HasSuffix(topic, ".") {
		return ""
	}
	return topic
}

// paragraph reads prose. If its last line labels the list that follows, it reads and returns that too.
func (e *extractor) paragraph(b *block) *block {
	lines, list := b.lines, b.next
	if !list.is(ast.KindList) {
		list = nil
	}
	if len(lines) > 0 && e.opens(b) && (len(lines) > 1 || b.next != nil) && isTitle(lines[0], list != nil && len(lines) == 1) {
		lines = lines[1:]
	}
	if len(lines) == 0 || list == nil || !isLabel(lines[len(lines)-1]) {
		e.prose(lines)
		return nil
	}
	e.prose(lines[:len(lines)-1])
	e.under(lines[len(lines)-1], func() { e.blocks(list.first) })
	return list
}

func isLabel(line string) bool {
	line = strings.TrimSpace(line)
	bold := strings.HasPrefix(line, "**") && strings.HasSuffix(line, "**") && strings.Count(line, "**") == 2
	return (bold || strings.HasSuffix(line, ":") || isTitle(line, false)) && topicOf(line) != "" && len(sentences(line)) == 1
}

// under reads ideas that share a label.
func (e *extractor) under(label string, read func()) {
	outer, before := e.topic, len(e.ideas)
	if !isTitle(label, false) {
		e.topic = topicOf(label)
	}
	read()
	e.topic = outer
	if len(e.ideas) == before {
		e.add(label, label)
	}
}

func (e *extractor) prose(lines []string) {
	lines = withoutTableHead(lines)
	if e.stored {
		lines = unwrap(lines)
	}
	for _, line := range lines {
		if strings.HasPrefix(line, "|") {
			row := strings.Trim(line, "| ")
			e.add(row, row)
			continue
		}
		if !hasWords(line) {
			continue
		}
		found := thoughts(line)
		if !e.stored && len(lines) > 1 {
			// These were typed an idea a line.
			found = [][]string{sentences(line)}
		}
		for _, thought := range found {
			if e.topic != "" && elaborates(thought[0]) && (len(e.ideas) == 0 || e.ideas[len(e.ideas)-1].Topic != e.topic) {
				// "It should follow the system" means nothing without the heading above it.
				thought = slices.Insert(thought, 0, e.topic+":")
			}
			e.add(thought[0], strings.Join(thought, " "))
		}
	}
}

func withoutTableHead(lines []string) []string {
	if len(lines) > 2 && strings.Contains(lines[1], "|") && !hasWords(lines[1]) {
		return lines[2:]
	}
	return lines
}

// item makes one idea of a bullet and all that is nested in it, unless the bullet is a label.
func (e *extractor) item(item *block) {
	first := item.first
	if !first.is(ast.KindTextBlock) && !first.is(ast.KindParagraph) {
		e.blocks(first)
		return
	}
	cut := cmp.Or(first.ownLines, len(first.lines))
	own, after := first.lines[:cut], first.lines[cut:]
	lead := withoutCheckbox(strings.Join(own, " "))
	switch {
	case len(after) > 0 || !hasWords(lead):
		e.add(lead, lead)
		e.prose(after)
		e.blocks(first.next)
	case isLabel(lead) && strings.HasSuffix(strings.TrimRight(lead, "*"), ":") && first.next != nil:
		e.under(lead, func() { e.blocks(first.next) })
	default:
		e.add(lead, strings.Join(details([]string{lead}, first.next, ""), "\n"))
	}
}

func withoutCheckbox(s string) string {
	if len(s) >= 3 && slices.Contains([]string{"[ ]", "[x]", "[X]"}, s[:3]) && !strings.HasPrefix(s[3:], "(") {
		s = s[3:]
	}
	return strings.TrimSpace(s)
}

// details appends the lines of the blocks from first on, as a plain outline.
func details(lines []string, first *block, indent string) []string {
	for b := first; b != nil; b = b.next {
		start := len(lines)
		switch b.kind {
		case ast.KindListItem:
			lines = details(lines, b.first, indent+"  ")
			if len(lines) > start {
				lines[start] = indent + "- " + strings.TrimLeft(lines[start], " ")
			}
		case ast.KindList, ast.KindBlockquote:
			lines = details(lines, b.first, indent)
		default:
			for _, line := range b.lines {
				lines = append(lines, indent+line)
			}
		}
	}
	return lines
}

// code reads indented or pasted notes again as notes. Real code belongs to the idea before it.
func (e *extractor) code(b *block) {
	content := strings.Trim(strings.Join(b.lines, "\n"), "\n")
	pasted := b.language == "md" || b.language == "markdown" || len(e.ideas) == 0 && (b.language == "" || b.language == "text")
	switch {
	case (b.is(ast.KindCodeBlock) || pasted) && e.depth <= maxNesting:
		e.read(content)
	case len(e.ideas) > 0 && (b.previous.is(ast.KindParagraph) || b.previous.is(ast.KindList)) && len(e.ideas[len(e.ideas)-1].Text) < maxDetail:
		e.ideas[len(e.ideas)-1].Text += "\n" + content
	default:
		lead, _, _ := strings.Cut(content, "\n")
		e.add(lead, content)
	}
}
