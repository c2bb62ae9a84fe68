package words

import (
	"strings"
	"testing"
)

func TestPrinter(t *testing.T) {
	for name, c := range map[string]struct {
		print func(*Printer)
		want  string
	}{
		"headings":         {func(p *Printer) { p.Heading("A"); p.Heading("B") }, "A\n\nB\n"},
		"a bold heading":   {func(p *Printer) { p.Bold = true; p.Heading("A") }, "\x1b[1mA\x1b[0m\n"},
		"advice":           {func(p *Printer) { p.Advise("Run it.") }, "Run it.\n"},
		"no advice":        {func(p *Printer) { p.NoAdvice = true; p.Advise("Run it.") }, ""},
		"a percent sign":   {func(p *Printer) { p.Lines([]string{"5%d"}) }, "5%d\n"},
		"a section":        {func(p *Printer) { p.Section("a\nb", "Body") }, "Body\n    a\n    b\n"},
		"an empty section": {func(p *Printer) { p.Section("", "Body") }, ""},
		"wide characters":  {func(p *Printer) { p.Table([][]string{{"日本", "", "x"}, {"a", "", "y"}}) }, "  日本  x\n  a     y\n"},
		"facts":            {func(p *Printer) { p.Facts([][]string{{"Role", ""}, {"Id", "T1"}}) }, "  Id  T1\n"},
		"more":             {func(p *Printer) { p.More(0, "x"); p.More(2, ""); p.More(3, "x") }, "  and 2 more\n  and 3 more: x\n"},
	} {
		var p Printer
		c.print(&p)
		if p.String() != c.want {
			t.Errorf("%s: got %q, want %q", name, p.String(), c.want)
		}
	}
}

func TestTextCannotSteerATerminal(t *testing.T) {
	const typed = "a\x1b[2J\x07\u009bb"
	var p Printer
	p.Line("%s", typed)
	p.Heading("%s", typed)
	p.Quote(typed)
	p.Table([][]string{{typed}})
	if strings.ContainsAny(p.String(), "\x1b\x07\u009b") || strings.Contains(Short("a\nb"), "\n") {
		t.Errorf("got %q and %q", p.String(), Short("a\nb"))
	}
}
