package cli

import (
	"github.com/urfave/cli/v2"

	"collab/claims"
	"collab/internal/leaf/text"
	"collab/internal/ops"
)

func claimCommands() []command {
	ttl := value("ttl", "how long this claim lasts without a renewal, as a `DURATION`")
	note := value("note", "`TEXT` for whoever comes next")
	generation := number("generation", "refuse unless your claim is still generation `N`")
	return []command{
		{name: "next", summary: "claim the best ready task", options: []cli.Flag{ttl}, run: func(in *invocation) error {
			return do(in, ops.Next, ops.NextRequest{TTL: in.options.String("ttl")}, printClaimed)
		}},
		{
			name: "claim", args: "ID", summary: "claim a task, or renew your claim", options: []cli.Flag{toggle("steal", "take it from its holder, who is told"), ttl},
			run: func(in *invocation) error {
				return do(in, ops.Claim, ops.ClaimRequest{ID: in.arg(0), Steal: in.options.Bool("steal"), TTL: in.options.String("ttl")}, printClaimed)
			},
		},
		{name: "claims", summary: "who holds what", run: func(in *invocation) error {
			return do(in, ops.Claims, ops.None{}, func(p *printer, r ops.ClaimsResult) {
				if printClaimTable(p, r.Claims); len(r.Claims) == 0 {
					p.line("Nothing is claimed.")
				}
				p.freshness(r.Freshness)
			})
		}},
		{
			name: "done", args: "ID", summary: "finish a task that you hold", run: finishWith(ops.Done),
			options: []cli.Flag{note, value("result", "a `FILE` with what a research or decision task found"), generation},
		},
		{name: "release", args: "ID", summary: "give a task back", options: []cli.Flag{note, generation}, run: finishWith(ops.Release)},
		{name: "fail", args: "ID REASON...", summary: "give a task up as one that cannot be done", options: []cli.Flag{generation}, run: finishWith(ops.Fail)},
		{name: "handoff", args: "ID AGENT", summary: "pass your claim to another agent", options: []cli.Flag{note, generation}, run: func(in *invocation) error {
			note, err := in.textOption("note")
			if err != nil {
				return err
			}
			request := ops.HandoffRequest{ID: in.arg(0), To: in.arg(1), Note: note, Generation: in.options.Int("generation")}
			return do(in, ops.Handoff, request, func(p *printer, r ops.ClaimResult) { p.line("Handed %s to %s, who has been told.", r.Task, r.Holder) })
		}},
	}
}

func finishWith(op *ops.Op[ops.FinishRequest, ops.FinishResult]) func(*invocation) error {
	return func(in *invocation) (err error) {
		request := ops.FinishRequest{ID: in.arg(0), Generation: in.options.Int("generation")}
		if len(in.args) > 1 {
			request.Note, err = in.text(1)
		} else {
			request.Note, err = in.textOption("note")
		}
		if err != nil {
			return err
		}
		if request.Result, err = in.file(in.options.String("result"), text.MaxText); err != nil {
			return err
		}
		return do(in, op, request, printFinished)
	}
}

func printClaimed(p *printer, r ops.ClaimResult) {
	if r.Renewed {
		p.line("You already hold %s: %s. The lease is renewed.", r.Task, short(r.Title))
		return
	}
	p.line("Claimed %s: %s", r.Task, short(r.Title))
	if r.PreviousHolder != "" {
		p.line("%s held it before you.", short(r.PreviousHolder))
	}
	if r.Guidance {
		p.line("Read this first: collab task show %s", r.Task)
	}
	p.line("Finish with `collab done %s`, or give it back with `collab release %[1]s`.", r.Task)
}

func printClaimTable(p *printer, held []ops.ClaimView) {
	rows := make([][]string, len(held))
	for i, claim := range held {
		rows[i] = []string{claim.Task, claim.Holder, short(claim.Title), claim.Lease}
	}
	p.table(rows)
}

func printFinished(p *printer, r ops.FinishResult) {
	switch {
	case r.Already:
		p.line("%s was already %s; nothing changed.", r.Task, r.State)
	case r.State == claims.Failed:
		p.line("%s is marked as failed. `collab task reopen %[1]s` lets someone try again.", r.Task)
	case r.State == claims.Done, r.State == claims.Cancelled:
		p.line("%s is %s: %s", r.Task, r.State, short(r.Title))
	default:
		p.line("Released %s: %s", r.Task, short(r.Title))
	}
	if r.Unlanded != "" {
		p.line("collab has not landed %s. Unless you merged it yourself: collab task reopen %s; collab work %[2]s; collab land %[2]s", r.Unlanded, r.Task)
	}
	if len(r.Unblocked) > 0 {
		p.line("That unblocks %s.", text.List(r.Unblocked, 10))
	}
}
