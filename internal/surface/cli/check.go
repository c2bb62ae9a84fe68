package cli

import (
	"os"

	"collab/internal/adapter/ci"
	"collab/internal/feature/paths"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
)

type checkOptions struct {
	paths.CheckRequest
	Quiet bool `cli:"--quiet" help:"print only violations, and pass where there is no session, or only a fork's copy"`
}

func runCheck(in *invocation, options checkOptions) error {
	var result paths.CheckResult
	err := in.connect()
	if err == nil {
		result, err = ops.Do(in.ctx, in.client, paths.Check, options.CheckRequest)
	}
	quiet := options.Quiet && !in.JSON
	if quiet && fault.Is(err, fault.NoSession, fault.NoRemote, fault.NotHome) {
		return nil
	}
	if ci.JobFrom(os.Getenv).GitHub {
		annotate(in, result, fault.From(err))
	}
	if err != nil || quiet && result.Error == nil {
		return err
	}
	return in.report(paths.Check, result)
}

// annotate writes GitHub's workflow commands. The runner reads both streams, so JSON keeps stdout to itself.
func annotate(in *invocation, result paths.CheckResult, failure *fault.Error) {
	to := in.env.Stdout
	if in.JSON {
		to = in.env.Stderr
	}
	// The report that follows says the same, and its failure is noticed.
	_ = writeWords(to, func(p *words.Printer) {
		if failure != nil {
			p.Line("%s", ci.Annotation("error", "", text.Redact(failure.Message+" "+failure.Hint)))
		}
		for _, violation := range result.Violations {
			p.Line("%s", ci.Annotation("error", violation.Path, violation.Message))
		}
		for _, warning := range result.Warnings {
			p.Line("%s", ci.Annotation("warning", warning.Path, warning.Message))
		}
	})
}
