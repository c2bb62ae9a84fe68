package messages

import (
	"cmp"
	"slices"
	"strings"

	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/domain/overview"
	"collab/internal/domain/presence"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Activity sets the agent's state and note.
var Activity = ops.Queued(spec.Op{
	Name: "activity", Summary: "tell the team what you are doing",
	Tool: spec.Tool{Name: "message", Action: "activity", About: "show the team what you are doing, without notifying them"},
}, nil, setActivity, func(p *words.Printer, result ActivityResult) {
	p.Line("%s is %s: %s", result.Agent.Agent, result.Doing(), words.Short(result.Activity))
})

// ActivityRequest says what the agent is doing.
type ActivityRequest struct {
	Note      string `json:"note"                 cli:"NOTE..."`
	State     string `json:"state,omitempty"      cli:"--state STATE"    help:"listening, working (the default), busy or blocked" choices:"listening working busy blocked"`
	ETA       string `json:"eta,omitempty"        cli:"--eta DURATION"   help:"how much longer, like 20m; busy needs one"`
	BlockedOn string `json:"blocked_on,omitempty" cli:"--blocked-on WHO" help:"the person or agent that you are waiting for; it tops their status"`
}

func (r *ActivityRequest) activity() (*presence.Activity, error) {
	eta, err := text.ParseDuration("--eta", r.ETA)
	activity := &presence.Activity{State: presence.State(r.State), Note: tree.Text(r.Note), ETA: eta, BlockedOn: r.BlockedOn}
	return activity, cmp.Or(err, activity.Check())
}

// Validate checks that the state has what it needs.
func (r *ActivityRequest) Validate() error {
	_, err := r.activity()
	return err
}

// Lazy is false for someone who is blocked on a teammate: that should reach them at once.
func (r ActivityRequest) Lazy() bool { return r.BlockedOn == "" }

// ActivityResult is the agent as the team will see it.
type ActivityResult struct {
	overview.Agent
	view.Delivery
}

func setActivity(w *team.Writer, request ActivityRequest) (ActivityResult, error) {
	activity, err := request.activity()
	if err == nil && activity.BlockedOn != "" {
		activity.BlockedOn, err = w.Roster().Known(activity.BlockedOn)
	}
	if err != nil {
		return ActivityResult{}, err
	}
	activity.Since = w.AskedAt
	before := w.Roster().Agent(w.Me.Agent).Activity
	w.ChangeAgent(func(agent *presence.Agent) { agent.Activity = activity })
	if activity.BlockedOn != "" && (before == nil || before.BlockedOn != activity.BlockedOn) {
		notice := team.Address(activity.BlockedOn)
		notice.Kind, notice.Text = inbox.Blocked, tree.Text(w.Me.Agent+" is waiting on you: "+text.Line(request.Note, 1000))
		w.Post(notice)
		w.Event("blocked", "", "is blocked on %s: %s", activity.BlockedOn, request.Note)
	}
	return ActivityResult{Agent: view.NewAgent(&w.Reader, w.Roster().Agent(w.Me.Agent))}, nil
}

// RoleList lists the roles.
var RoleList = ops.Read(spec.Op{
	Name: "role list", Summary: "the roles and their briefs",
}, func(r *team.Reader, _ ops.None) (RoleListResult, error) {
	roles, broken := presence.Roles(r.View)
	return RoleListResult{Roles: roles, Broken: list.OrEmpty(broken)}, nil
}, func(p *words.Printer, result RoleListResult) {
	for _, role := range result.Roles {
		if role.BuiltIn {
			p.Heading("%s (built in)", role.Name)
		} else {
			p.Heading("%s", words.Short(role.Name))
		}
		p.Quote(strings.TrimSpace(role.Brief))
	}
	view.SayBroken(p, result.Broken)
})

// RoleListResult is the roles that an agent can join in.
type RoleListResult struct {
	Roles  []presence.Role `json:"roles"`
	Broken []tree.Broken   `json:"broken"`
}

// RoleSet stores a role on the branch.
var RoleSet = ops.Write(spec.Op{
	Name: "role set", Summary: "define a role with a Markdown brief",
}, func(w *team.Writer, request RoleSetRequest) (presence.Role, error) {
	w.Event("role", "", "defined the role %s", request.Name)
	return presence.SaveRole(w.Tx, request.Name, request.Brief), nil
}, func(p *words.Printer, role presence.Role) {
	p.Line("Defined the role %s. Take it with `collab join --role %[1]s`.", role.Name)
})

// RoleSetRequest defines or replaces a role.
type RoleSetRequest struct {
	Name  string `json:"name"  cli:"NAME"`
	Brief string `json:"brief" cli:"FILE" check:"the brief"`
}

// Validate checks the name.
func (r *RoleSetRequest) Validate() (err error) {
	r.Name, err = presence.ParseName("a role's name", r.Name)
	return err
}

// RoomJoin and RoomLeave put the agent in a room, and take it out. A room exists while anyone is in it.
var (
	RoomJoin  = roomOp(spec.Op{Name: "room join", Summary: "enter a room"}, true)
	RoomLeave = roomOp(spec.Op{Name: "room leave", Summary: "leave a room"}, false)
)

func roomOp(about spec.Op, member bool) *ops.Op[RoomRequest, RoomResult] {
	return ops.Write(about, func(w *team.Writer, request RoomRequest) (RoomResult, error) {
		return setRoom(w, request.Name, member), nil
	}, func(p *words.Printer, result RoomResult) {
		p.Line("In #%s: %s.", result.Room, cmp.Or(text.List(result.Members, 20), "nobody"))
	})
}

// RoomRequest names a room.
type RoomRequest struct {
	Name string `json:"name" cli:"NAME"`
}

// Validate checks the name.
func (r *RoomRequest) Validate() (err error) {
	r.Name, err = parseRoom(r.Name)
	return err
}

func parseRoom(name string) (string, error) {
	return presence.ParseName("a room's name", strings.TrimPrefix(name, "#"))
}

// RoomResult is a room's members.
type RoomResult struct {
	Room    string   `json:"room"`
	Members []string `json:"members"`
}

func setRoom(w *team.Writer, room string, member bool) RoomResult {
	inRoom := func(agent *presence.Agent) bool { return !agent.Left && slices.Contains(agent.Rooms, room) }
	if inRoom(w.Roster().Agent(w.Me.Agent)) != member {
		w.ChangeAgent(func(agent *presence.Agent) {
			agent.Rooms = list.Without(agent.Rooms, room)
			if member {
				agent.Rooms = append(agent.Rooms, room)
			}
		})
	}
	members := list.Keep(w.Roster().Agents, inRoom)
	return RoomResult{Room: room, Members: list.Map(members, func(agent *presence.Agent) string { return agent.ID })}
}
