package runner

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"text/template"
	"time"

	"collab/internal/adapter/provider"
	"collab/internal/leaf/text"
)

//go:embed prompt.md
var promptText string

// prompt is the brief as JSON for a program, and otherwise in words. There a teammate's text is
// either quoted or kept to one line, so that it cannot pass for ours.
func (b Brief) prompt(agent provider.Name) (string, error) {
	if agent == provider.Command {
		encoded, err := json.Marshal(b)
		return string(encoded) + "\n", err
	}
	form, err := template.New("").Funcs(template.FuncMap{
		"quote": func(words any) string {
			return "> " + strings.ReplaceAll(text.Terminal(text.Newlines(strings.TrimSpace(fmt.Sprint(words)))), "\n", "\n> ")
		},
		"line":    func(words any) string { return text.Line(fmt.Sprint(words), 500) },
		"list":    func(items []string) string { return text.Line(strings.Join(items, ", "), 2000) },
		"word":    text.ShellWord,
		"moment":  func(at time.Time) string { return at.UTC().Format("Mon 2 Jan 15:04 UTC") },
		"seconds": func(n int) string { return text.Span(time.Duration(n) * time.Second) },
		// Codex limits what commands can reach, and not which of them run.
		"sandboxed": func() bool { return agent == provider.Codex },
	}).Parse(promptText)
	if err != nil {
		return "", err
	}
	var prompt strings.Builder
	err = form.Execute(&prompt, b)
	return prompt.String(), err
}
