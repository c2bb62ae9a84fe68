package brainstorm

import (
	"slices"
	"unicode/utf8"

	"collab/internal/leaf/text"
)

// inBrief is the fate of an idea that became a convention. It is stored as a reason for skipping,
// so that every collab knows that the idea has been dealt with.
const inBrief = "It went into the team's brief."

// Convention is a goal or a rule for all the work, which no one task could carry out.
type Convention struct {
	Text  string   `json:"text" jsonschema:"One sentence, like: Use the standard library only."`
	Ideas []string `json:"ideas,omitempty" jsonschema:"Ids of the ideas that it comes from."`
}

// conventions keeps those that are new. One whose ideas have all been dealt with is from an earlier round.
func (r *resolver) conventions(planned []Convention) {
	const longest = 500
	for _, convention := range planned {
		line := text.SingleSpaced(convention.Text)
		if line == "" || utf8.RuneCountInString(line) > longest {
			r.problem("Each entry of brief needs a text of 1 to %d characters.", longest)
		}
		ideas := idsOf(r.cite("The brief", convention.Ideas))
		if len(ideas) == 0 || slices.ContainsFunc(ideas, r.isPending) {
			r.round.Conventions = append(r.round.Conventions, Convention{Text: line, Ideas: ideas})
		}
	}
}

// setAside lists the ideas that became no task.
func (r *Round) setAside() []Skip {
	skipped := slices.Clone(r.Skipped)
	for _, convention := range r.Conventions {
		for _, idea := range convention.Ideas {
			skipped = append(skipped, Skip{Idea: idea, Reason: inBrief})
		}
	}
	return skipped
}
