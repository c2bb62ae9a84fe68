package cli

import (
	"io"
	"os"
	"strings"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
)

// do runs an operation and prints its result.
func (in *invocation) do(op ops.Operation, request any) error {
	result, err := op.Run(in.ctx, in.client, request)
	if err != nil {
		return err
	}
	return in.report(op, result)
}

// report prints an operation's result. One with a method Failure is a verdict, which sets the exit status.
func (in *invocation) report(op ops.Operation, result any) error {
	if err := in.show(result, func(p *words.Printer) { op.Say(p, result) }); err != nil {
		return err
	}
	if verdict, ok := result.(interface{ Failure() fault.Code }); ok && verdict.Failure() != "" {
		return exitStatus(verdict.Failure().Exit())
	}
	return op.Shown(in.ctx, in.client, result)
}

// show prints a result: as JSON if that was asked for, and otherwise in words.
func (in *invocation) show(result any, say func(*words.Printer)) error {
	if in.JSON {
		return text.WriteJSON(in.env.Stdout, result)
	}
	return writeWords(in.env.Stdout, say)
}

func writeWords(to io.Writer, say func(*words.Printer)) error {
	p := &words.Printer{Bold: isTerminal(to) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
	say(p)
	_, err := io.WriteString(to, p.String())
	return err
}

// printFault has nowhere else to report that it failed.
func printFault(env Env, failure *fault.Error, asJSON bool) {
	if asJSON {
		_ = text.WriteJSON(env.Stdout, struct {
			Error *fault.Error `json:"error"`
		}{failure})
		return
	}
	_ = writeWords(env.Stderr, func(p *words.Printer) {
		p.Line("%s", text.Redact(strings.TrimSpace(failure.Message+"\n"+strings.TrimSpace(failure.Hint))))
	})
}
