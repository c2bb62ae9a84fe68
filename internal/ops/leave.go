package ops

import (
	"context"
	"errors"
	"slices"

	"collab/claims"
	"collab/gitstate"
	"collab/gitstate/transport"
	"collab/internal/domain/presence"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	recovery "collab/recover"
)

// LeaveRequest takes the calling agent out, or with All every agent of this clone.
type LeaveRequest struct {
	All bool `json:"all,omitempty" jsonschema:"take out every agent of this clone"`
}

// LeaveResult says what was given back.
type LeaveResult struct {
	Released []string `json:"released"`
	// Queued says that the remote could not be told yet. Releasing are the claims that are still on it.
	Queued    bool     `json:"queued"`
	Releasing []string `json:"releasing,omitempty"`
	// Remaining are this clone's agents that stay in the session.
	Remaining []string `json:"remaining"`
}

func (r *LeaveResult) markQueued(string) {
	r.Queued, r.Releasing, r.Released = true, r.Released, []string{}
}

// Leave releases claims and takes agents out. Offline, one agent's leaving is queued, and a
// clone's stops half done, since nothing is left running that could finish it.
var Leave = flow("leave", func(ctx context.Context, c *Client, request LeaveRequest) (LeaveResult, error) {
	result := LeaveResult{Released: []string{}, Remaining: []string{}}
	participant, facts := c.Service.facts()
	diagnosis := recovery.Classify(facts)
	if diagnosis.Class == recovery.Inactive {
		return result, notJoined(diagnosis.Finding).WithHint("There is nothing to leave.")
	}
	if participant == nil || facts.Copied {
		return result, needsRecovery(diagnosis)
	}
	call, err := c.Service.rejoin(ctx, c.Caller, participant)
	if err != nil {
		return result, err
	}
	_ = call.Read(ctx, func(s *State) error { // With no state to go by, the whole clone leaves.
		result.Remaining, result.Released = s.otherAgents(), s.cloneClaims()
		return nil
	})
	if remaining := result.Remaining; len(remaining) > 0 && !request.All && facts.Enabled {
		if result, err = Do(ctx, c, leaveAgent, None{}); !fault.Is(err, fault.Ended, fault.NoSession, fault.NeedsRecovery) {
			result.Remaining = remaining
			return result, errors.Join(err, call.changeSeat(func(own *seat) { own.Left = own.Left || err == nil }))
		}
	}
	released, err := withdraw(ctx, c, call, false)
	if known := fault.From(err); known != nil && known.Code.Exit() == fault.Unreachable.Exit() {
		return LeaveResult{}, halfLeft(known, result.Released)
	}
	return LeaveResult{Released: released, Remaining: []string{}}, err
})

func halfLeft(cause *fault.Error, held []string) error {
	stands := "the team still sees you in the session"
	if len(held) > 0 {
		stands = "your claims stand until they expire: " + text.List(held, 10)
	}
	return fault.New(cause.Code, "collab has stopped in this clone, but the remote has not confirmed that you left, so %s. %w", stands, cause).
		WithHint("When the remote is back, finish with `collab recover --yes`.")
}

// rejoin opens the session that a participant joined, even if the remote now points elsewhere.
func (s *Service) rejoin(ctx context.Context, caller Caller, participant *recovery.Participant) (*Call, error) {
	endpoint, err := s.endpoint(ctx, s.remotes.Leading(ctx, participant.URL, participant.Remote))
	if err != nil || repointed(participant, endpoint) {
		endpoint = transport.At(participant.URL)
	}
	caller.Cached, caller.Fresh = true, false
	call := &Call{Service: s, Caller: caller, link: s.link(endpoint, participant.Branch)}
	return call, call.become(participant)
}

// otherAgents lists the agents of this clone, besides the caller, that are live or hold something.
func (s *State) otherAgents() []string {
	others := []string{}
	live, seated := s.liveAgents(), s.call.Service.seats()
	for _, agent := range s.Roster().Agents {
		holding, _ := s.holdings(agent)
		left := agent.Left || seated.find(func(place *seat) bool { return place.Key == agent.Seat && place.Left }) != nil
		if agent.Clone == s.Me.Clone && agent.ID != s.Me.Agent && !left && (holding || slices.Contains(live, agent)) {
			others = append(others, agent.ID)
		}
	}
	return others
}

func (s *State) cloneClaims() []string {
	tasks := []string{}
	for _, claim := range claims.All(s.View) {
		if claim.Clone == s.Me.Clone {
			tasks = append(tasks, claim.Task)
		}
	}
	return tasks
}

// withdraw runs the markers' sequence for leaving. Unless it may abandon the remote, a remote
// that cannot be reached stops it with participant.json in place, for `recover` to finish.
func withdraw(ctx context.Context, c *Client, call *Call, abandon bool) (released []string, err error) {
	released = []string{}
	release := func() error {
		tasks, err := Transact(ctx, call, Terms{anonymous: true}, func(s *State) ([]string, error) {
			tasks := s.cloneClaims()
			for _, agent := range s.Roster().Agents {
				if agent.Clone == s.Me.Clone {
					s.takeOut(agent)
				}
			}
			return tasks, nil
		})
		_, refused := errors.AsType[*gitstate.Refusal](err)
		if err != nil && !abandon && !refused && !fault.Is(err, fault.NoSession, fault.FormatTooNew, fault.NeedsRecovery) {
			return err
		}
		released = append(released, tasks...)
		if err != nil && !fault.Is(err, fault.NoSession, fault.NeedsRecovery) {
			c.alert("The remote could not be told, so this clone's claims there stand until they expire. " + err.Error())
		}
		box := c.Service.outbox()
		err = box.setAllAside("This clone left the session before it could be delivered.")
		c.alert(box.unreported()...)
		return err
	}
	disconnect := func() error {
		if c.Daemon == nil {
			return nil
		}
		if err := c.Daemon.Stop(ctx); !errors.Is(err, ErrSandboxed) {
			return err
		}
		return nil // Without .enabled it stops by itself.
	}
	if err = c.Service.markers.Leave(release, disconnect); err != nil {
		_ = disconnect() // Without .enabled the daemon stops by itself too.
	}
	return released, err
}

// takeOut releases all that an agent holds, and marks it as gone.
func (s *State) takeOut(agent *presence.Agent) (released []string) {
	acting := *s
	acting.Me.Agent, released = agent.ID, []string{}
	for _, claim := range claims.HeldBy(s.View, acting.Me.Actor) {
		if task := s.Board().Find(claim.Task); task != nil {
			acting.EndTask(task, claims.Ending{})
		} else {
			claims.Drop(s.Tx, claim)
		}
		released = append(released, claim.Task)
	}
	if agentLeft(&acting); !agent.Left {
		gone := *agent
		gone.Left, gone.Activity = true, nil
		gone.Save(s.Tx)
		acting.Event("left", "", "left")
	}
	return released
}

var leaveAgent = queued("leave.agent", func(s *State, _ None) (LeaveResult, error) {
	return LeaveResult{Released: s.takeOut(s.Roster().Agent(s.Me.Agent))}, nil
})

// EndResult says who ended the session.
type EndResult struct {
	Session string `json:"session"`
	EndedBy string `json:"ended_by"`
}

// End stops every daemon and refuses further writes. It deletes nothing.
var End = hosted("end", func(ctx context.Context, c *Call, _ None) (EndResult, error) {
	if err := c.Member(); err != nil {
		return EndResult{}, err
	}
	return Transact(ctx, c, Terms{ID: c.request.ID, Label: "end", anonymous: true}, func(s *State) (EndResult, error) {
		if s.Session.Ended() {
			return EndResult{s.Session.Code, s.Session.EndedBy}, nil
		}
		s.Event("ended", "", "ended the session")
		return EndResult{s.Session.Code, s.Me.Agent}, session.Update(s.Tx, func(record *session.Session) { record.EndedBy, record.EndedAt = s.Me.Agent, s.Now.Second() })
	})
})
