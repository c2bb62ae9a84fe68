package session

import (
	"slices"
	"strings"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// MaxBrief is in bytes. Every agent is given the brief for every task, so it must stay short.
const MaxBrief = 16 << 10

// CheckBrief refuses a brief that is too long, or must not reach the branch.
func CheckBrief(brief string) error {
	if len(brief) > MaxBrief {
		return fault.New(fault.TooLarge, "The brief is over the limit of %s.", text.Size(MaxBrief)).WithHint("Keep the goal and the conventions in it, and point to files in the repository for the rest.")
	}
	return text.Check("the brief", brief)
}

// BriefWith returns the brief with a list item for each convention that it lacks.
func (s *Session) BriefWith(conventions []string) string {
	lines := strings.Split(string(s.Brief), "\n")
	for _, convention := range conventions {
		if item := "- " + convention; !slices.Contains(lines, item) {
			lines = append(lines, item)
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
