package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"collab/internal/adapter/codebase"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/text"
	"collab/internal/ops"
)

func reserveCommands() []command {
	return []command{
		{
			name: "reserve", args: "GLOB...", summary: "take paths, so that others keep off them",
			details: "A GLOB is a file, a folder, or a quoted pattern such as 'src/**/*.{ts,css}', from this folder.",
			options: []cli.Flag{value("task", "the `ID` of the task with which they end (default: the one you are working on)"), toggle("steal", "take them from their holders, who are told")},
			run: func(in *invocation) error {
				request := ops.ReserveRequest{Globs: in.args, Task: in.options.String("task"), Steal: in.options.Bool("steal")}
				return do(in, ops.Reserve, request, func(p *printer, r ops.ReserveResult) {
					until := "for as long as your lease lasts"
					if r.Task != "" {
						until = "until " + r.Task + " ends"
					}
					p.line("Reserved %s %s.", text.List(r.Reserved, 10), until)
				})
			},
		},
		{
			name: "unreserve", args: "[GLOB...]", summary: "give paths back", options: []cli.Flag{toggle("all", "all that you hold")},
			run: func(in *invocation) error {
				return do(in, ops.Unreserve, ops.UnreserveRequest{Globs: in.args, All: in.options.Bool("all")}, printUnreserved)
			},
		},
		{name: "reservations", summary: "who holds which paths", run: func(in *invocation) error {
			return do(in, ops.Reservations, ops.None{}, func(p *printer, r ops.ReservationsResult) {
				if printReservations(p, r.Reservations); len(r.Reservations) == 0 {
					p.line("Nothing is reserved.")
				}
				p.freshness(r.Freshness)
			})
		}},
		{
			name: "check", summary: "fail if your changes touch what another holds (for CI and hooks)", run: runCheck,
			details: "It needs no join and no write access. On GitHub Actions it also writes annotations.",
			options: []cli.Flag{
				value("base", "the `REF` that the work will be merged into (default: the default branch)"), value("as", "the author's `HANDLE` (default: you, or found by the commits' e-mail address)"),
				toggle("staged", "check only what the next commit changes"), toggle("quiet", "print only violations, and pass where there is no session"),
			},
		},
	}
}

func printReservations(p *printer, held []ops.ReservationView) {
	rows := make([][]string, len(held))
	for i, reservation := range held {
		rows[i] = []string{reservation.Glob, reservation.Holder, reservation.Task, ""}
		if reservation.Standing != lease.Live {
			rows[i][3] = strings.ReplaceAll(string(reservation.Standing), "_", " ")
		}
	}
	p.table(rows)
}

func printUnreserved(p *printer, r ops.ReserveResult) {
	switch {
	case len(r.Unreserved) > 0:
		p.line("Gave back %s.", text.List(r.Unreserved, 10))
	case len(r.Reservations) == 0:
		p.line("You have nothing reserved.")
	default:
		p.line("Nothing was given back. Name one of these, or a folder that holds it:")
		printReservations(p, r.Reservations)
	}
}

// checkReport is the result with the error beside it, so that one object serves both kinds of reader.
type checkReport struct {
	ops.CheckResult
	Error *fault.Error `json:"error,omitempty"`
}

func runCheck(in *invocation) error {
	quiet := in.options.Bool("quiet")
	result, err := call(in, ops.Check, ops.CheckRequest{Base: in.options.String("base"), As: in.options.String("as"), Staged: in.options.Bool("staged")})
	if quiet && !in.json() && fault.Is(err, fault.NoSession, fault.NoRemote) {
		return nil
	}
	if codebase.JobFrom(os.Getenv).GitHub {
		annotate(in, result, err)
	}
	if err != nil {
		return err
	}
	report := checkReport{CheckResult: result, Error: trespass(result)}
	if quiet && !in.json() && report.Error == nil {
		return nil
	}
	if err := show(in, report, printCheck); err != nil || report.Error == nil {
		return err
	}
	return exitStatus(report.Error.Code.Exit())
}

func trespass(result ops.CheckResult) *fault.Error {
	if len(result.Violations) == 0 {
		return nil
	}
	first, code := result.Violations[0], fault.Reserved
	if first.Path == "" {
		code = fault.Held
	}
	hint := fmt.Sprintf("Wait until that work lands, or ask: collab send %s TEXT", text.ShellWord(text.Line(first.Holder, 80)))
	if result.Author == "" {
		hint = "The author's e-mail address is nobody's in the session. If they are in it, add --as HANDLE."
	}
	return fault.New(code, "These changes touch what another holds (%s).", text.Count(len(result.Violations), "violation")).WithHint("%s", hint)
}

func printCheck(p *printer, r checkReport) {
	const mostListed = 50
	for _, list := range []struct {
		mark  string
		found []ops.Violation
	}{{"error", r.Violations}, {"warning", r.Warnings}} {
		for _, violation := range list.found[:min(len(list.found), mostListed)] {
			p.line("%s: %s", list.mark, text.Line(violation.Message, 600))
		}
	}
	if r.Error == nil {
		p.line("Checked %s: nothing here is held by another.", text.Count(r.Checked, "changed path"))
	} else {
		p.line("%s\n%s", r.Error.Message, r.Error.Hint)
	}
	p.freshness(r.Freshness)
}

// annotate writes GitHub's workflow commands. The runner reads both streams, so JSON stays alone on its own.
func annotate(in *invocation, result ops.CheckResult, err error) {
	p := newPrinter(in.env.Stdout)
	if in.json() {
		p = newPrinter(in.env.Stderr)
	}
	if failure := fault.From(err); failure != nil {
		p.line("%s", codebase.Annotation("error", "", text.Redact(failure.Message+" "+failure.Hint)))
	}
	for _, violation := range result.Violations {
		p.line("%s", codebase.Annotation("error", violation.Path, violation.Message))
	}
	for _, warning := range result.Warnings {
		p.line("%s", codebase.Annotation("warning", warning.Path, warning.Message))
	}
	_ = p.flush() // The report that follows says the same, and its failure is noticed.
}
