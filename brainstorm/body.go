package brainstorm

import (
	"fmt"
	"strings"

	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// maxQuotes bounds the ideas' words in one task. The ids, which lead to the rest, are never cut.
const maxQuotes = 16 << 10

// body is the plan's own text, then each side, then the ideas in their authors' words.
func (l *Ledger) body(planned string, task *NewTask, ideas []Idea) string {
	parts := []string{strings.TrimSpace(planned)}
	if len(task.sides) > 0 {
		sides := []string{"Decide between:"}
		for _, side := range task.sides {
			sides = append(sides, fmt.Sprintf("- %s (%s)", text.Line(side.Position, 500), strings.Join(authorsOf(list.Map(side.Ideas, l.idea)), ", ")))
		}
		parts = append(parts, strings.Join(sides, "\n"))
	}
	if len(ideas) > 1 || len(ideas) == 1 && wording(ideas[0].Text) != wording(string(task.Title)) {
		parts = append(parts, "From the brainstorm:\n"+quotes(ideas))
	}
	return text.Join("\n\n", parts...)
}

func (p *Pool) idea(id string) Idea { return p.Ideas[p.place[id]] }

func quotes(ideas []Idea) string {
	var quoted strings.Builder
	for _, idea := range ideas {
		if quoted.Len() > maxQuotes {
			break
		}
		fmt.Fprintf(&quoted, "- %s: %s\n", idea.Author, strings.ReplaceAll(idea.Text, "\n", "\n  "))
	}
	if quoted.Len() > maxQuotes {
		return strings.ToValidUTF8(quoted.String()[:maxQuotes], "") + "…\n(`collab brainstorm show` has the rest.)"
	}
	return strings.TrimSuffix(quoted.String(), "\n")
}
