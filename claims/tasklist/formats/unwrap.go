package formats

import (
	"strings"

	"collab/internal/leaf/markdown"
)

// unwrap removes what copying from a page, a terminal or a chat adds to a list. Every line
// keeps its number.
func unwrap(input string) string {
	input = markdown.WithoutColours(strings.ReplaceAll(input, "\u00a0", " "))
	if trimmed := strings.TrimSpace(input); strings.HasPrefix(trimmed, "```") {
		above, _, _ := strings.Cut(input, "```")
		_, inner, _ := strings.Cut(trimmed, "\n")
		if inner, closed := strings.CutSuffix(inner, "```"); closed && !strings.Contains("\n"+inner, "\n```") {
			input = above + "\n" + inner
		}
	}
	if quoted := strings.TrimSpace(input); strings.HasPrefix(quoted, ">") && strings.Count(quoted, "\n>") == strings.Count(quoted, "\n") {
		input = strings.NewReplacer("\n> ", "\n", "\n>", "\n").Replace("\n" + input)[1:]
	}
	if !strings.Contains(input, "//") {
		return input
	}
	var uncommented strings.Builder
	for line := range strings.Lines(input) {
		if strings.HasPrefix(strings.TrimSpace(line), "//") {
			line = "\n"
		}
		uncommented.WriteString(line)
	}
	if looksLikeJSON(uncommented.String()) {
		return uncommented.String()
	}
	return input
}
