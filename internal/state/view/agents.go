package view

import (
	"time"

	"collab/internal/domain/overview"
	"collab/internal/domain/presence"
	"collab/internal/state/team"
)

// NewAgent describes an agent.
func NewAgent(r *team.Reader, agent *presence.Agent) overview.Agent {
	line := overview.Agent{Agent: agent.ID, Role: agent.Role, Model: agent.Model, LastSeen: agent.RenewedAt, Claims: []string{}, Rooms: agent.Rooms}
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
