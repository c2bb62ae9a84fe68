package ops

import (
	"cmp"
	"slices"

	"collab/gitstate"
	"collab/internal/domain/inbox"
	"collab/internal/domain/presence"
	"collab/internal/leaf/text"
)

// ActivityRequest says what the agent is doing.
type ActivityRequest struct {
	Note      string `json:"note"`
	State     string `json:"state,omitempty"      jsonschema:"listening, working (default), busy (needs eta) or blocked"`
	ETA       string `json:"eta,omitempty"        jsonschema:"how much longer, like 20m"`
	BlockedOn string `json:"blocked_on,omitempty" jsonschema:"the person or agent that you are waiting for"`
}

func (r ActivityRequest) activity() (*presence.Activity, error) {
	eta, err := parseDuration("--eta", r.ETA)
	activity := &presence.Activity{State: presence.State(r.State), Note: gitstate.Text(r.Note), ETA: eta, BlockedOn: r.BlockedOn}
	return activity, cmp.Or(err, activity.Check())
}

// Validate checks that the state has what it needs.
func (r *ActivityRequest) Validate() error {
	_, err := r.activity()
	return err
}

// lazy is false for someone who is blocked on a teammate: that should reach them at once.
func (r ActivityRequest) lazy() bool { return r.BlockedOn == "" }

// ActivityResult is the agent as the team will see it.
type ActivityResult struct {
	AgentView
	Queued bool `json:"queued"`
}

func (r *ActivityResult) markQueued(string) { r.Queued = true }

// Activity sets the agent's state and note.
var Activity = queued("activity", func(s *State, request ActivityRequest) (ActivityResult, error) {
	activity, err := request.activity()
	if err == nil && activity.BlockedOn != "" {
		activity.BlockedOn, err = s.Roster().Known(activity.BlockedOn)
	}
	if err != nil {
		return ActivityResult{}, err
	}
	if activity.Since = s.Now.Second(); s.Delivery != nil {
		activity.Since = s.Delivery.At
	}
	before := s.Roster().Agent(s.Me.Agent).Activity
	s.changeAgent(func(agent *presence.Agent) { agent.Activity = activity })
	if activity.BlockedOn != "" && (before == nil || before.BlockedOn != activity.BlockedOn) {
		notice := s.address(activity.BlockedOn)
		notice.Kind, notice.Text = inbox.Blocked, gitstate.Text(s.Me.Agent+" is waiting on you: "+text.Line(request.Note, 1000))
		s.Post(notice)
		s.Event("blocked", "", "is blocked on %s: %s", activity.BlockedOn, request.Note)
	}
	return ActivityResult{AgentView: s.viewAgent(s.Roster().Agent(s.Me.Agent))}, nil
})

// RoleListResult is the roles that an agent can join in.
type RoleListResult struct {
	Roles  []presence.Role   `json:"roles"`
	Broken []gitstate.Broken `json:"broken"`
}

// RoleList lists the roles.
var RoleList = read("role list", func(s *State, _ None) (RoleListResult, error) {
	roles, broken := presence.Roles(s.View)
	return RoleListResult{Roles: roles, Broken: orEmpty(broken)}, nil
})

// RoleSetRequest defines or replaces a role.
type RoleSetRequest struct {
	Name  string `json:"name"`
	Brief string `json:"brief"`
}

// Validate checks the name and the brief.
func (r *RoleSetRequest) Validate() (err error) {
	r.Name, err = presence.ParseName("a role's name", r.Name)
	return cmp.Or(err, text.Require("the brief", r.Brief))
}

// RoleSet stores a role on the branch.
var RoleSet = write("role set", func(s *State, request RoleSetRequest) (presence.Role, error) {
	s.Event("role", "", "defined the role %s", request.Name)
	return presence.SaveRole(s.Tx, request.Name, request.Brief), nil
})

// RoomRequest enters or leaves a room.
type RoomRequest struct {
	Name  string `json:"name"`
	Leave bool   `json:"leave,omitempty"`
}

// Validate checks the name.
func (r *RoomRequest) Validate() (err error) {
	r.Name, err = parseRoom(r.Name)
	return err
}

// RoomResult is a room's members.
type RoomResult struct {
	Room    string   `json:"room"`
	Members []string `json:"members"`
}

// RoomSet puts the agent in a room, or takes it out. A room exists while anyone is in it.
var RoomSet = write("room", func(s *State, request RoomRequest) (RoomResult, error) {
	s.setRoom(request.Name, !request.Leave)
	return RoomResult{Room: request.Name, Members: s.roomMembers(request.Name)}, nil
})

func (s *State) setRoom(room string, member bool) {
	if slices.Contains(s.roomMembers(room), s.Me.Agent) == member {
		return
	}
	s.changeAgent(func(agent *presence.Agent) {
		if agent.Rooms = slices.DeleteFunc(slices.Clone(agent.Rooms), func(other string) bool { return other == room }); member {
			agent.Rooms = append(agent.Rooms, room)
		}
	})
}

func (s *State) roomMembers(room string) []string {
	members := []string{}
	for _, agent := range s.Roster().Agents {
		if !agent.Left && slices.Contains(agent.Rooms, room) {
			members = append(members, agent.ID)
		}
	}
	return members
}
