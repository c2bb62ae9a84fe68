package provider

import (
	"encoding/json"
	"strings"
)

// programBuilder runs a program of the user's own. What it prints is its last message, but for a
// line that gives its usage.
type programBuilder struct{ said lastBytes }

func (*programBuilder) prepare(_ Spec, job Assignment, _ string) (invocation, error) {
	return invocation{stdin: job.Brief}, nil
}

func (b *programBuilder) read(line []byte, outcome *Outcome) string {
	var report struct {
		Usage *Usage `json:"usage"`
	}
	if json.Unmarshal(line, &report) == nil && report.Usage != nil {
		outcome.Usage.Add(*report.Usage)
		return ""
	}
	_, _ = b.said.Write(line)
	return strings.TrimSpace(string(line))
}

func (b *programBuilder) finish(outcome *Outcome, printed output) error {
	outcome.Said = strings.TrimSpace(string(b.said))
	if printed.exit == nil {
		return nil
	}
	printed.stdout = b.said
	return printed.noAnswer()
}
