package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"collab/internal/leaf/text"
	"collab/internal/ops"
)

func sessionCommands() []command {
	joinOptions := []cli.Flag{
		value("as", "your `HANDLE` (default: your first name in git's user.name)"),
		value("role", "join in a `ROLE`, and read its brief"),
		value("model", "the `NAME` of the model behind this agent"),
		toggle("polling", "ignore any doorbell, and only poll"),
	}
	enter := func(op *ops.Op[ops.JoinRequest, ops.JoinResult]) func(*invocation) error {
		return func(in *invocation) error {
			o := in.options
			return do(in, op, ops.JoinRequest{As: o.String("as"), Role: o.String("role"), Model: o.String("model"), Lease: o.String("lease"), Polling: o.Bool("polling")}, printJoined)
		}
	}
	return []command{
		{name: "demo", summary: "watch two people use collab, on a temporary remote", run: runDemo},
		{
			name: "start", summary: "begin a session on this repository's remote", run: enter(ops.Start),
			options: append([]cli.Flag{value("lease", "how long a claim lasts without a renewal, as a `DURATION` (default: 10m)")}, joinOptions...),
		},
		{name: "join", summary: "join your team's session", options: joinOptions, run: enter(ops.Join)},
		{name: "status", summary: "what needs you, who is doing what, and what is next", run: runStatus},
		{name: "whoami", summary: "your agent, and where the state is", run: func(in *invocation) error {
			return do(in, ops.Whoami, ops.None{}, func(p *printer, r ops.Whereabouts) {
				p.line("You are %s in session %s, on the branch %s of %s.", r.Agent, short(r.Session), r.Branch, r.URL)
			})
		}},
		{
			name: "leave", summary: "release your claims and leave", options: []cli.Flag{toggle("all", "take out every agent of this clone")},
			run: func(in *invocation) error {
				return do(in, ops.Leave, ops.LeaveRequest{All: in.options.Bool("all")}, printLeft)
			},
		},
		{name: "end", summary: "end the session for everyone; nothing is deleted", run: func(in *invocation) error {
			return do(in, ops.End, ops.None{}, func(p *printer, r ops.EndResult) {
				p.line("Session %s was ended by %s. Every daemon stops, and everything stays readable.", short(r.Session), short(r.EndedBy))
				p.line("`collab start` opens it again.")
			})
		}},
	}
}

func printJoined(p *printer, r ops.JoinResult) {
	verb := "Joined"
	if r.Created {
		verb = "Started"
	}
	p.line("%s session %s as %s.", verb, short(r.Session), r.Agent)
	for _, note := range r.Notes {
		p.line("%s", note)
	}
	p.line("The state is on the branch %s of %s.", r.Branch, r.URL)
	p.line("Anyone who can read that repository can read all of it, messages included.")
	if r.Mode == "polling" {
		p.line("Updates arrive by polling, in about a second.")
	} else {
		p.line("Updates arrive in real time through %s, with polling behind it.", r.Mode)
	}
	if r.Created {
		p.heading("Teammates run: %s", r.JoinLine)
	}
	if r.Brief != nil {
		p.heading("Your role: %s", short(r.Brief.Name))
		p.quote(r.Brief.Brief)
		p.heading("Latest updates")
		var rows [][]string
		for _, update := range r.Updates {
			rows = append(rows, []string{update.At.Local().Format("15:04"), update.By + " " + update.Text})
		}
		p.table(rows)
	}
	printWork(p, r.Claims, r.Ready, r.Counts)
}

func printLeft(p *printer, r ops.LeaveResult) {
	released := "You held no claims."
	if len(r.Released) > 0 {
		released = fmt.Sprintf("Released %s.", text.List(r.Released, 10))
	}
	if r.Queued {
		p.line("You have left. The remote is out of reach, so the release of your claims is queued.")
	} else {
		p.line("You have left. %s", released)
	}
	if len(r.Remaining) > 0 {
		p.line("Still here from this clone: %s. `collab leave --all` takes them out too.", strings.Join(r.Remaining, ", "))
	}
}
