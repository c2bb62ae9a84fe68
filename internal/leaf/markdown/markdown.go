// Package markdown reads lists as people type them, for task lists and for ideas. Inline markup,
// links and HTML stay as they were typed.
package markdown

import (
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	))
})

// FirstBlock parses source as strict CommonMark, and returns nil if it is empty. The other blocks are the first one's siblings.
func FirstBlock(source []byte) ast.Node {
	return blockParser().Parse(text.NewReader(source)).FirstChild()
}

var colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;]*m`) })

// WithoutColours removes the codes that come along when a list is copied from a terminal.
func WithoutColours(s string) string {
	if !strings.Contains(s, "\x1b") {
		return s
	}
	return colours().ReplaceAllString(s, "")
}
