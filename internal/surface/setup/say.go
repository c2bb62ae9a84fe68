package setup

import "collab/internal/leaf/words"

// Say puts the outcome of a request into words.
func Say(p *words.Printer, request Request, result Result) {
	switch changed := len(result.Changes) > 0; {
	case !changed && request.Undo:
		p.Line("%s is not set up; nothing changed.", result.Target)
	case !changed:
		p.Line("%s is set up already; nothing changed.", result.Target)
	case request.DryRun:
		p.Line("Nothing changed. Without --dry-run, these would be:")
	case request.Undo:
		p.Line("Undid the set-up of %s.", result.Target)
	default:
		p.Line("Set up %s. To undo it: collab setup %[1]s --undo", result.Target)
	}
	for _, change := range result.Changes {
		p.Line("  %-7s  %s", change.Action, change.Path)
	}
	p.Lines(result.Notes)
}
