package view

import (
	"collab/flags"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
)

// SayDecisions spells out the decisions in force for a task.
func SayDecisions(p *words.Printer, decisions []flags.Flag) {
	// Past this many, only overrides are spelled out.
	const most = 20
	left := 0
	for i, flag := range decisions {
		if i >= most && flag.Status != flags.ByOverride {
			left++
			continue
		}
		p.Heading("Decision in force: %s (%s)", words.Short(flag.Label()), words.Short(flag.Review))
		p.Quote(string(flag.Decision))
		if flag.Why != "" {
			p.Quote("Why: " + string(flag.Why))
		}
		if n := len(flag.History); n > 0 {
			p.Quote("No longer: " + words.Short(flag.History[n-1].Previous))
		}
	}
	if left > 0 {
		p.Heading("%s on earlier tasks: add --json to see all", text.Count(left, "more decision"))
	}
}
