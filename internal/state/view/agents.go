package view

import (
	"time"

	"collab/internal/domain/presence"
	"collab/internal/leaf/text"
	"collab/internal/state/team"
)

// Agent is one line of the roster.
type Agent struct {
	Agent string         `json:"agent"`
	Role  string         `json:"role,omitempty"`
	Model string         `json:"model,omitempty"`
	State presence.State `json:"state"`
	// Detail qualifies the state: "40%, 12m left", "over by 5m", "on ben".
	Detail    string    `json:"detail,omitempty"`
	Activity  string    `json:"activity,omitempty"`
	BlockedOn string    `json:"blocked_on,omitempty"`
	LastSeen  time.Time `json:"last_seen"`
	Claims    []string  `json:"claims"`
	Rooms     []string  `json:"rooms,omitempty"`
}

// NewAgent describes an agent.
func NewAgent(r *team.Reader, agent *presence.Agent) Agent {
	line := Agent{Agent: agent.ID, Role: agent.Role, Model: agent.Model, LastSeen: agent.RenewedAt, Claims: []string{}, Rooms: agent.Rooms}
	for _, claim := range r.ClaimsOf(agent) {
		line.Claims = append(line.Claims, claim.Task)
		if claim.RenewedAt.After(line.LastSeen) && claim.HandedBy == "" {
			line.LastSeen = claim.RenewedAt
		}
	}
	line.LastSeen = line.LastSeen.UTC().Truncate(time.Second)
	line.State, line.Detail = agent.Present(r.Now, r.Holdings(agent))
	if agent.Activity != nil {
		line.Activity, line.BlockedOn = string(agent.Activity.Note), agent.Activity.BlockedOn
	}
	return line
}

// Doing is the state, with its detail.
func (a Agent) Doing() string { return string(a.State) + text.Optional(" (%s)", a.Detail) }
