package watch

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"collab/internal/leaf/text"
	"collab/internal/surface/live"
)

// prompt edits one line. The usual text input is not used because importing it searches PATH
// for clipboard programs at the start of every command.
type prompt struct {
	label string
	// about is what the user is replying to.
	about   []string
	request live.Request
	// inputs are those still to be asked for, the present one first.
	inputs []live.Input
	text   []rune
	at     int
}

func (p *prompt) filters() bool { return p.request.Op == "" }

// confirm takes the line as the present input's value, and goes on to the next unless that was the last.
func (p *prompt) confirm() (complete bool) {
	p.request.Values[p.inputs[0].Name] = string(p.text)
	if len(p.inputs) == 1 {
		return true
	}
	p.inputs = p.inputs[1:]
	p.label, p.text, p.at = p.inputs[0].Label, nil, 0
	return false
}

func (p *prompt) insert(s string) {
	typed := []rune(text.Terminal(strings.NewReplacer("\n", " ", "\t", " ").Replace(text.Newlines(s))))
	p.text = slices.Insert(p.text, p.at, typed...)
	p.at += len(typed)
}

func (p *prompt) cut(from, to int) {
	p.at = max(from, 0)
	p.text = slices.Delete(p.text, p.at, min(to, len(p.text)))
}

func (p *prompt) edit(key tea.KeyPressMsg) {
	switch key.String() {
	case "left", "ctrl+b":
		p.at = max(p.at-1, 0)
	case "right", "ctrl+f":
		p.at = min(p.at+1, len(p.text))
	case "home", "ctrl+a":
		p.at = 0
	case "end", "ctrl+e":
		p.at = len(p.text)
	case "backspace", "ctrl+h":
		p.cut(p.at-1, p.at)
	case "delete", "ctrl+d":
		p.cut(p.at, p.at+1)
	case "ctrl+u":
		p.cut(0, p.at)
	case "ctrl+k":
		p.cut(p.at, len(p.text))
	case "ctrl+w", "alt+backspace":
		before := strings.TrimRight(string(p.text[:p.at]), " ")
		p.cut(len([]rune(before[:strings.LastIndex(before, " ")+1])), p.at)
	default:
		p.insert(key.Text)
	}
}

// line draws the prompt, scrolled so that the cursor is in sight, and gives the cursor's column.
func (p *prompt) line(width int) (string, int) {
	label := " " + p.label + ": "
	room := max(width-len(label)-1, 1)
	before := string(p.text[:p.at])
	if over := ansi.StringWidth(before) - room; over > 0 {
		before = ansi.TruncateLeft(before, over+2, "…")
	}
	return accent(label) + before + string(p.text[p.at:]), len(label) + ansi.StringWidth(before)
}
