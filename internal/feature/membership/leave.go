package membership

import (
	"context"
	"errors"
	"slices"
	"strings"

	"collab/claims"
	"collab/gitstate"
	"collab/gitstate/transport"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/local"
	"collab/internal/state/team"
	recovery "collab/recover"
)

// Leave releases claims and takes agents out. Offline, one agent's leaving is queued, and a
// clone's stops half done, since nothing is left running that could finish it.
var Leave = ops.Flow(spec.Op{Name: "leave", Summary: "release your claims and leave"}, leave, sayLeft)

var leaveAgent = ops.Queued(spec.Op{Name: "leave agent"}, nil, func(w *team.Writer, _ ops.None) (LeaveResult, error) {
	return LeaveResult{Released: w.TakeOut(w.Roster().Agent(w.Me.Agent))}, nil
}, nil)

// LeaveRequest takes the calling agent out, or all.
type LeaveRequest struct {
	All bool `json:"all,omitempty" cli:"--all" help:"take out every agent of this clone"`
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

// MarkQueued is for the runtime.
func (r *LeaveResult) MarkQueued(string) {
	r.Queued, r.Releasing, r.Released = true, r.Released, []string{}
}

func leave(ctx context.Context, c *ops.Client, request LeaveRequest) (LeaveResult, error) {
	participant, facts := c.Service.Local.Facts()
	diagnosis := recovery.Classify(facts)
	if diagnosis.Class == recovery.Inactive {
		return LeaveResult{}, ops.NotJoined(diagnosis.Finding).WithHint("There is nothing to leave.")
	}
	if participant == nil || facts.Copied {
		return LeaveResult{}, ops.NeedsRecovery(diagnosis)
	}
	call, err := openJoined(ctx, c, participant)
	if err != nil {
		return LeaveResult{}, err
	}
	var others, held []string
	_ = call.Read(ctx, func(r *ops.Reading) error { // With no state to go by, the whole clone leaves.
		others, held = otherAgents(r), cloneClaims(r.Reader)
		return nil
	})
	if len(others) > 0 && !request.All && facts.Enabled {
		result, err := ops.Do(ctx, c, leaveAgent, ops.None{})
		if err == nil {
			result.Remaining = others
			return result, call.ChangeSlot(func(own *local.Slot) { own.Left = true })
		}
		if !fault.Is(err, fault.Ended, fault.NoSession, fault.NeedsRecovery) {
			return result, err
		}
	}
	released, err := withdraw(ctx, c, call, false)
	if fault.ClassOf(err) == fault.Remote {
		err = halfLeft(fault.From(err), held)
	}
	return LeaveResult{Released: released, Remaining: []string{}}, err
}

func halfLeft(cause *fault.Error, held []string) error {
	stands := "the team still sees you in the session"
	if len(held) > 0 {
		stands = "your claims stand until they expire: " + text.List(held, 10)
	}
	return fault.New(cause.Code, "collab has stopped in this clone, but the remote has not confirmed that you left, so %s. %w", stands, cause).
		WithHint("When the remote is back, finish with `collab recover --yes`.")
}

// openJoined opens the session that a participant joined, even if the remote now points elsewhere.
func openJoined(ctx context.Context, c *ops.Client, participant *recovery.Participant) (*ops.Call, error) {
	s := c.Service
	endpoint, err := s.Remotes.Resolve(ctx, s.Remotes.Leading(ctx, participant.URL, participant.Remote))
	if err != nil || transport.Canonical(endpoint.URL) != transport.Canonical(participant.URL) {
		endpoint = transport.At(participant.URL)
	}
	call := &ops.Call{Service: s, Caller: c.Cached().Caller, Link: s.Link(endpoint, participant.Branch)}
	return call, call.Become(participant)
}

// otherAgents lists the agents of this clone, besides the caller, that are live or hold something.
func otherAgents(r *ops.Reading) (others []string) {
	live, slots := r.AgentsIn(r.Call.Service.LiveSlots()), r.Call.Service.Local.Slots()
	for _, agent := range r.Roster().Agents {
		slot := slots.Find(agent.Slot)
		left := agent.Left || slot != nil && slot.Left
		if agent.Clone == r.Me.Clone && agent.ID != r.Me.Agent && !left && (r.Holdings(agent).Any || slices.Contains(live, agent)) {
			others = append(others, agent.ID)
		}
	}
	return others
}

func cloneClaims(r *team.Reader) (tasks []string) {
	for _, claim := range claims.All(r.View) {
		if claim.Clone == r.Me.Clone {
			tasks = append(tasks, claim.Task)
		}
	}
	return tasks
}

func takeOutClone(w *team.Writer) ([]string, error) {
	tasks := cloneClaims(&w.Reader)
	for _, agent := range w.Roster().Agents {
		if agent.Clone == w.Me.Clone {
			w.TakeOut(agent)
		}
	}
	return tasks, nil
}

// withdraw clears the markers around the push that takes the clone out. Unless it may abandon the
// remote, one that cannot be reached stops it with participant.json in place, for `recover` to finish.
func withdraw(ctx context.Context, c *ops.Client, call *ops.Call, abandon bool) (released []string, err error) {
	released = []string{}
	release := func() error {
		tasks, err := ops.Transact(ctx, call, ops.Push{NoAgent: true}, takeOutClone)
		_, refused := errors.AsType[*gitstate.Refusal](err)
		switch {
		case err == nil, fault.Is(err, fault.NoSession, fault.NeedsRecovery):
			released = append(released, tasks...)
			// If this fails, what stays is one small ref.
			_ = call.Link.Engine.DeleteOffers(ctx, func(machine string) bool { return machine == call.Participant.Clone })
		case abandon, refused, fault.Is(err, fault.FormatTooNew):
			c.Tell("The remote could not be told, so this clone's claims there stand until they expire. " + err.Error())
		default:
			return err
		}
		box := c.Service.Local.Outbox()
		err = box.SetAllAside("This clone left the session before it could be delivered.")
		c.Tell(box.Unreported()...)
		return err
	}
	disconnect := func() error {
		if err := c.StopDaemon(ctx); !errors.Is(err, ops.ErrSandboxed) {
			return err
		}
		return nil // Without .enabled it stops by itself.
	}
	if err = c.Service.Local.Markers.Leave(release, disconnect); err != nil {
		_ = disconnect() // Without .enabled the daemon stops by itself too.
	}
	return released, err
}

func sayLeft(p *words.Printer, r LeaveResult) {
	switch {
	case r.Queued:
		p.Line("You have left. The remote is out of reach, so the release of your claims is queued.")
	case len(r.Released) > 0:
		p.Line("You have left. Released %s.", text.List(r.Released, 10))
	default:
		p.Line("You have left. You held no claims.")
	}
	p.Optional("Still here from this clone: %s. `collab leave --all` takes them out too.", strings.Join(r.Remaining, ", "))
}

// End stops every daemon and refuses further writes. It deletes nothing.
var End = ops.Hosted(spec.Op{Name: "end", Summary: "end the session for everyone; nothing is deleted"},
	func(ctx context.Context, call *ops.Call, _ ops.None) (EndResult, error) {
		result, err := ops.Transact(ctx, call, ops.Push{Label: "end", NoAgent: true}, end)
		if err == nil {
			_ = call.Link.Engine.DeleteOffers(ctx, func(string) bool { return true }) // Running it again tries again.
		}
		return result, err
	}, func(p *words.Printer, r EndResult) {
		p.Line("Session %s was ended by %s. Every daemon stops, and everything stays readable.", words.Short(r.Session), words.Short(r.EndedBy))
		p.Advise("`collab start` opens it again.")
	}).ForMembers()

// EndResult says who ended the session.
type EndResult struct {
	Session string `json:"session"`
	EndedBy string `json:"ended_by"`
}

func end(w *team.Writer) (EndResult, error) {
	if w.Session.Ended() {
		return EndResult{w.Session.Code, w.Session.EndedBy}, nil
	}
	w.Event("ended", "", "ended the session")
	return EndResult{w.Session.Code, w.Me.Agent}, session.Update(w.Tx, func(record *session.Session) { record.EndedBy, record.EndedAt = w.Me.Agent, w.Now.Second() })
}
