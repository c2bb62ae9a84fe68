package watch

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"collab/internal/leaf/text"
	"collab/internal/surface/live"
)

// lineBreak stands for one on the prompt's single line.
const lineBreak = "↵"

// prompt edits one line. The usual text input is not used because importing it searches PATH
// for clipboard programs at the start of every command.
type prompt struct {
	label string
	// about is what the user is replying to.
	about []string
	// request has the values that the user has typed, and start those that the target has.
	request live.Request
	start   map[string]string
	inputs  []live.Input
	input   int
	text    []rune
	at      int
}

func (p *prompt) filters() bool { return p.request.Op == "" }

// show puts an input on the line, with what was typed for it or else what the target has.
func (p *prompt) show(input int) {
	if len(p.inputs) == 0 {
		return
	}
	p.input = (input + len(p.inputs)) % len(p.inputs)
	shown := p.inputs[p.input]
	value, typed := p.request.Values[shown.Name]
	if !typed {
		value = p.start[shown.Name]
	}
	p.label, p.text, p.at = shown.Label+when(shown.Switch, " (true or false)"), nil, 0
	p.insert(value)
}

// keep takes the line as the present input's value.
func (p *prompt) keep() {
	if len(p.inputs) > 0 {
		p.request.Values[p.inputs[p.input].Name] = strings.ReplaceAll(string(p.text), lineBreak, "\n")
	}
}

// confirm goes on to a required input that is still empty, unless that is the present one or there is none.
func (p *prompt) confirm() (complete bool) {
	for i, input := range p.inputs {
		if input.Required && p.request.Values[input.Name] == "" {
			p.request.Values[input.Name] = p.start[input.Name]
		}
		if input.Required && p.request.Values[input.Name] == "" && i != p.input {
			p.show(i)
			return false
		}
	}
	return true
}

func (p *prompt) insert(s string) {
	typed := []rune(text.Terminal(strings.NewReplacer("\n", lineBreak, "\t", " ").Replace(text.Newlines(s))))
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
	room := max(width-ansi.StringWidth(label)-1, 1)
	before := string(p.text[:p.at])
	if over := ansi.StringWidth(before) - room; over > 0 {
		before = ansi.TruncateLeft(before, over+2, "…")
	}
	return accent(label) + before + string(p.text[p.at:]), ansi.StringWidth(label) + ansi.StringWidth(before)
}
