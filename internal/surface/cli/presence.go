package cli

import (
	"cmp"
	"strings"

	"github.com/urfave/cli/v2"

	"collab/internal/domain/presence"
	"collab/internal/leaf/text"
	"collab/internal/ops"
)

func presenceCommands() []command {
	room := func(leave bool) func(*invocation) error {
		return func(in *invocation) error {
			return do(in, ops.RoomSet, ops.RoomRequest{Name: in.arg(0), Leave: leave}, func(p *printer, r ops.RoomResult) {
				p.line("In #%s: %s.", r.Room, cmp.Or(text.List(r.Members, 20), "nobody"))
			})
		}
	}
	return []command{
		{name: "activity", args: "NOTE...", summary: "tell the team what you are doing", run: runActivity, options: []cli.Flag{
			value("state", "the `STATE`: listening, working (default), busy or blocked"),
			value("eta", "how much longer, as a `DURATION`; busy needs one"),
			value("blocked-on", "`WHO` you are waiting for; it tops their status"),
		}},
		{name: "role", summary: "list and define roles", sub: []command{
			{name: "list", summary: "the roles and their briefs", run: func(in *invocation) error { return do(in, ops.RoleList, ops.None{}, printRoles) }},
			{name: "set", args: "NAME FILE", summary: "define a role with a Markdown brief", run: func(in *invocation) error {
				brief, err := in.file(in.arg(1), text.MaxText)
				if err != nil {
					return err
				}
				return do(in, ops.RoleSet, ops.RoleSetRequest{Name: in.arg(0), Brief: brief}, func(p *printer, role presence.Role) {
					p.line("Defined the role %s. Take it with `collab join --role %[1]s`.", role.Name)
				})
			}},
		}},
		{name: "room", summary: "enter or leave a room, to hear what is sent to it", sub: []command{
			{name: "join", args: "NAME", summary: "enter a room", run: room(false)},
			{name: "leave", args: "NAME", summary: "leave a room", run: room(true)},
		}},
	}
}

func runActivity(in *invocation) error {
	note, err := in.text(0)
	if err != nil {
		return err
	}
	o := in.options
	request := ops.ActivityRequest{Note: note, State: o.String("state"), ETA: o.String("eta"), BlockedOn: o.String("blocked-on")}
	return do(in, ops.Activity, request, func(p *printer, r ops.ActivityResult) {
		p.line("%s is %s: %s", r.Agent, describeState(r.AgentView), short(r.Activity))
	})
}

func printRoles(p *printer, r ops.RoleListResult) {
	for _, role := range r.Roles {
		if role.BuiltIn {
			p.heading("%s (built in)", role.Name)
		} else {
			p.heading("%s", short(role.Name))
		}
		p.quote(strings.TrimSpace(role.Brief))
	}
	p.freshness(ops.Freshness{Broken: r.Broken})
}
