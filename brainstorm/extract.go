package brainstorm

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"collab/internal/leaf/markdown"
)

const (
	maxTopicWords = 8
	maxTopicBytes = 120
	// maxDetail is the size of an idea past which further code stands by itself.
	maxDetail = 16 << 10
)

// An extractor walks one addition's blocks and collects its ideas.
type extractor struct {
	source []byte
	topic  string
	ideas  []Idea
	// depth counts the blocks that were taken for code and are being read again as notes.
	depth int
}

// extract finds the ideas in notes, without ids or authors.
func extract(notes string) []Idea {
	var e extractor
	e.read(notes)
	return e.ideas
}

func (e *extractor) read(notes string) {
	outer := e.source
	e.source = []byte(tidy(notes) + "\n")
	e.depth++
	e.blocks(markdown.FirstBlock(e.source))
	e.depth--
	e.source = outer
}

func (e *extractor) blocks(first ast.Node) {
	for block := first; block != nil; block = block.NextSibling() {
		switch typed := block.(type) {
		case *ast.Heading:
			e.heading(typed)
		case *ast.ListItem:
			e.item(block)
		case *ast.List, *ast.Blockquote:
			e.blocks(block.FirstChild())
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			e.code(block)
		default:
			if list := e.paragraph(block); list != nil {
				block = list
			}
		}
	}
}

func (e *extractor) add(lead, whole string) {
	if hasWords(whole) {
		e.ideas = append(e.ideas, Idea{Topic: e.topic, Text: whole, lead: lead})
	}
}

func (e *extractor) lines(block ast.Node) []string {
	lines := make([]string, block.Lines().Len())
	for i := range lines {
		segment := block.Lines().At(i)
		lines[i] = strings.TrimRight(string(segment.Value(e.source)), " \n")
	}
	return lines
}

// heading takes a heading for a topic, unless it is an idea: a sentence, or with nothing under it.
func (e *extractor) heading(heading *ast.Heading) {
	lines := e.lines(heading)
	name, next := strings.Join(lines, " "), heading.NextSibling()
	following, isHeading := next.(*ast.Heading)
	empty := next == nil || next.Kind() == ast.KindThematicBreak && heading.Level > 1 || isHeading && following.Level <= heading.Level
	opens := e.opens(heading)
	switch {
	case opens && len(lines) == 1 && isTitle(name, !empty):
	case empty || len(lines) > 1 || topicOf(name) == "":
		e.topic = ""
		e.prose(lines)
	case opens && heading.Level == 1 && next.Kind() != ast.KindParagraph && !hasLaterTitle(heading):
	default:
		e.topic = topicOf(name)
	}
}

func (e *extractor) opens(block ast.Node) bool {
	return len(e.ideas) == 0 && e.topic == "" && block.PreviousSibling() == nil
}

func hasLaterTitle(block ast.Node) bool {
	for block = block.NextSibling(); block != nil; block = block.NextSibling() {
		if heading, ok := block.(*ast.Heading); ok && heading.Level == 1 {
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
func (e *extractor) paragraph(block ast.Node) ast.Node {
	lines := e.lines(block)
	list, _ := block.NextSibling().(*ast.List)
	if len(lines) > 0 && e.opens(block) && (len(lines) > 1 || block.NextSibling() != nil) && isTitle(lines[0], list != nil && len(lines) == 1) {
		lines = lines[1:]
	}
	if len(lines) == 0 || list == nil || !isLabel(lines[len(lines)-1]) {
		e.prose(lines)
		return nil
	}
	e.prose(lines[:len(lines)-1])
	e.under(lines[len(lines)-1], func() { e.blocks(list.FirstChild()) })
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
	for _, line := range unwrap(withoutTableHead(lines)) {
		if strings.HasPrefix(line, "|") {
			row := strings.Trim(line, "| ")
			e.add(row, row)
			continue
		}
		if !hasWords(line) {
			continue
		}
		for _, thought := range thoughts(line) {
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
func (e *extractor) item(item ast.Node) {
	first := item.FirstChild()
	if first == nil || first.Kind() != ast.KindTextBlock && first.Kind() != ast.KindParagraph {
		e.blocks(first)
		return
	}
	own, after := e.ownLines(first)
	lead := withoutCheckbox(strings.Join(own, " "))
	switch {
	case len(after) > 0 || !hasWords(lead):
		e.add(lead, lead)
		e.prose(after)
		e.blocks(first.NextSibling())
	case isLabel(lead) && strings.HasSuffix(strings.TrimRight(lead, "*"), ":") && first.NextSibling() != nil:
		e.under(lead, func() { e.blocks(first.NextSibling()) })
	default:
		e.add(lead, strings.Join(e.details([]string{lead}, first.NextSibling(), ""), "\n"))
	}
}

// ownLines cuts a bullet's first paragraph where an unindented line starts something new.
// Markdown would join it to the bullet.
func (e *extractor) ownLines(block ast.Node) (own, after []string) {
	lines := e.lines(block)
	for i := 1; i < len(lines); i++ {
		if e.source[block.Lines().At(i).Start-1] == '\n' && !wraps(lines[i-1], lines[i], startsLower(lines[i])) {
			return lines[:i], lines[i:]
		}
	}
	return lines, nil
}

func withoutCheckbox(s string) string {
	if len(s) >= 3 && slices.Contains([]string{"[ ]", "[x]", "[X]"}, s[:3]) && !strings.HasPrefix(s[3:], "(") {
		s = s[3:]
	}
	return strings.TrimSpace(s)
}

// details appends the lines of the blocks from first on, as a plain outline.
func (e *extractor) details(lines []string, first ast.Node, indent string) []string {
	for block := first; block != nil; block = block.NextSibling() {
		start := len(lines)
		switch block.Kind() {
		case ast.KindListItem:
			lines = e.details(lines, block.FirstChild(), indent+"  ")
			if len(lines) > start {
				lines[start] = indent + "- " + strings.TrimLeft(lines[start], " ")
			}
		case ast.KindList, ast.KindBlockquote:
			lines = e.details(lines, block.FirstChild(), indent)
		default:
			for _, line := range e.lines(block) {
				lines = append(lines, indent+line)
			}
		}
	}
	return lines
}

// code reads indented or pasted notes again as notes. Real code belongs to the idea before it.
func (e *extractor) code(block ast.Node) {
	content := strings.Trim(strings.Join(e.lines(block), "\n"), "\n")
	fenced, isFenced := block.(*ast.FencedCodeBlock)
	var language string
	if isFenced {
		language = strings.ToLower(string(fenced.Language(e.source)))
	}
	pasted := language == "md" || language == "markdown" || len(e.ideas) == 0 && (language == "" || language == "text")
	previous := block.PreviousSibling()
	switch {
	case (!isFenced || pasted) && e.depth <= maxNesting:
		e.read(content)
	case len(e.ideas) > 0 && previous != nil && (previous.Kind() == ast.KindParagraph || previous.Kind() == ast.KindList) && len(e.ideas[len(e.ideas)-1].Text) < maxDetail:
		e.ideas[len(e.ideas)-1].Text += "\n" + content
	default:
		lead, _, _ := strings.Cut(content, "\n")
		e.add(lead, content)
	}
}
