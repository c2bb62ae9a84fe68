package presence

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
)

// Slot is a place in a clone from which one agent acts.
type Slot struct {
	Handle, Clone string
	// Key is unique in the clone, and Name is what its agent would like to be called after the slash.
	Key, Name string
	// Nth is above one for further processes in the same place.
	Nth int
}

// agentID is the nth name that the slot's agent may have.
func (s Slot) agentID(n int) string {
	switch {
	case n == 1:
		return path.Join(s.Handle, s.Name)
	case s.Name == "":
		return fmt.Sprintf("%s/%d", s.Handle, n)
	default:
		return fmt.Sprintf("%s/%s-%d", s.Handle, s.Name[:min(len(s.Name), maxName-4)], n)
	}
}

// Holdings says whether an agent has claims, and whether it has let all of them expire.
type Holdings struct{ Any, Lapsed bool }

// Enrolment is a slot's request for an agent.
type Enrolment struct {
	Slot
	Now      lease.Now
	Holdings func(*Agent) Holdings
	// Rejoin takes back an agent that has left, or that was resumed away from this clone.
	Rejoin bool
}

// Place finds a slot's agent. If the slot has none, it names one: a dormant agent of that name is
// resumed, and returned as it stands; a live one is left alone, and a number is added.
func (r Roster) Place(e Enrolment) (id string, existing *Agent) {
	if agent := r.InSlot(e.Handle, e.Clone, e.Key); agent != nil {
		return agent.ID, agent
	}
	for n := cmp.Or(e.Nth, 1); ; n++ {
		id = e.agentID(n)
		if agent := r.Agent(id); agent == nil || agent.Left || e.mayResume(agent) {
			return id, agent
		}
	}
}

func (e Enrolment) mayResume(agent *Agent) bool {
	if agent.Clone == e.Clone || slices.Contains(agent.Fenced, e.Clone) && !e.Rejoin {
		return false
	}
	held := e.Holdings(agent)
	return held.Lapsed || !held.Any && !agent.Around(e.Now)
}

// Enrol returns the record that puts an agent from Place into the slot, or nil if it is there.
func (e Enrolment) Enrol(id string, existing *Agent, firstMessage int) *Agent {
	agent := Agent{ID: id, FirstMessage: firstMessage}
	if existing != nil {
		inSlot := existing.Clone == e.Clone && existing.Slot == e.Key
		if inSlot && !(existing.Left && e.Rejoin) {
			return nil
		}
		agent = *existing
		if existing.Clone != e.Clone {
			agent.Fenced = append(list.Without(agent.Fenced, e.Clone), existing.Clone)
		}
	}
	agent.Clone, agent.Slot, agent.Left, agent.Activity = e.Clone, e.Key, false, nil
	return &agent
}
