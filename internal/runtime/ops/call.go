package ops

import (
	"cmp"
	"context"
	"errors"

	"github.com/go-git/go-git/v5/plumbing"

	"collab/claims"
	"collab/gitstate"
	"collab/gitstate/tree"
	"collab/internal/domain/presence"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/state/local"
	"collab/internal/state/team"
	recovery "collab/recover"
)

// Call is one caller's access to the state, for the length of one operation.
type Call struct {
	Service *Service
	Caller  Caller
	Link    *Link
	// Participant is nil for someone who only reads; outsider then says why.
	Participant *recovery.Participant
	Slot        local.Slot
	// Repointed says that the remote of the session that this clone joined now leads to another repository.
	Repointed bool

	outsider error
	request  Request
	// wrote says that the journal has an entry under the request's id.
	wrote bool
}

// NeedsRecovery refuses a clone that is in a bad way.
func NeedsRecovery(diagnosis recovery.Diagnosis) *fault.Error {
	return fault.New(fault.NeedsRecovery, "%s", diagnosis.Finding).WithHint("Run `collab recover`: it shows its remedy before it acts.")
}

// NotJoined refuses someone who is not in the session.
func NotJoined(why string) *fault.Error {
	return fault.New(fault.NotJoined, "%s", why).WithHint("Run `collab join`, or `collab start` if your team has no session yet.")
}

func (s *Service) open(ctx context.Context, request Request) (*Call, error) {
	caller := request.Caller
	participant, facts := s.Local.Facts()
	call, err := s.Reach(ctx, caller, participant)
	if err != nil {
		return nil, err
	}
	call.request = request
	facts.Repointed = call.Repointed
	switch diagnosis := recovery.Classify(facts); {
	case diagnosis.Class == recovery.Inactive:
	case diagnosis.Class == recovery.StaleParticipant:
		call.outsider = NotJoined(diagnosis.Finding).WithHint("Run `collab recover` to tidy up, or `collab join` to be in the session.")
	case diagnosis.Class == recovery.SessionMismatch:
		return nil, NeedsRecovery(diagnosis)
	case diagnosis.Class != recovery.Healthy:
		call.outsider = NeedsRecovery(diagnosis)
	case !caller.Means(participant):
		call.outsider = NotJoined("This clone has joined another session.").WithHint("Drop --remote and --branch, or run `collab leave` first.")
	default:
		return call, call.Become(participant)
	}
	cached, _ := call.Link.Engine.Cached() // A read reports a damaged store.
	call.GoHome(cached)
	return call, nil
}

// Reach opens, as an outsider, the branch that the caller names, or else the one that the
// participant joined, or else the default. The participant may be nil.
func (s *Service) Reach(ctx context.Context, caller Caller, participant *recovery.Participant) (*Call, error) {
	remote, branch := s.locate(ctx, caller, participant)
	if plumbing.NewBranchReferenceName(branch).Validate() != nil || len(branch) > 200 {
		return nil, fault.New(fault.Invalid, "%q cannot be a branch's name.", text.Line(branch, 60)).WithHint("Use letters, digits and dashes, like %s.", session.DefaultBranch)
	}
	endpoint, err := s.Remotes.Resolve(ctx, remote)
	if err != nil {
		return nil, err
	}
	call := &Call{Service: s, Caller: caller, Link: s.Link(endpoint, branch), outsider: NotJoined("This clone is not in a session.")}
	call.Repointed = participant != nil && caller.Means(participant) && !call.Link.Leads(participant.URL)
	return call, nil
}

// Become makes the call a member's.
func (c *Call) Become(participant *recovery.Participant) (err error) {
	c.Participant, c.outsider = participant, nil
	c.Link.writeAs(participant)
	user := local.User{PID: c.Caller.PID, Repo: c.Caller.Repo}
	if c.Caller.Agent != "" {
		if user.Agent, err = presence.ParseName("the value of COLLAB_AGENT", c.Caller.Agent); err != nil {
			return err
		}
	}
	if c.Caller.Background {
		c.Slot = c.Service.Local.PeekSlot(user)
		return nil
	}
	now := c.Service.Clock()
	c.Slot = c.Service.Local.TakeSlot(user, now.Wall)
	c.Service.activeAt.Store(int64(now.Uptime))
	c.Link.poller.Nudge()
	return nil
}

// Member returns why the caller may not write, if there is a reason.
func (c *Call) Member() error {
	if c.outsider == nil && c.Slot.Left && !c.Caller.Background {
		return NotJoined("This agent has left the session.").WithHint("Run `collab join` to come back.")
	}
	return c.outsider
}

// Cached returns a call whose reads never wait for the network.
func (c *Call) Cached() *Call {
	cached := *c
	cached.Caller.Cached, cached.Caller.Fresh = true, false
	return &cached
}

// Fresh returns a call whose reads ask the remote.
func (c *Call) Fresh() *Call {
	fresh := *c
	fresh.Caller.Cached, fresh.Caller.Fresh = false, true
	return &fresh
}

// ChangeSlot updates the caller's own slot.
func (c *Call) ChangeSlot(change func(*local.Slot)) error {
	return c.Service.Local.ChangeSlots(func(all *local.Slots) {
		if own := all.Find(c.Slot.Key); own != nil {
			change(own)
			c.Slot = *own
		}
	})
}

// Identity is who calls, but for the agent's name, which only the state can tell.
func (c *Call) Identity() team.Identity {
	if c.Participant == nil {
		return team.Identity{}
	}
	handle, clone := c.Participant.Handle, c.Participant.Clone
	return team.Identity{
		Actor: claims.Actor{Clone: clone}, Handle: handle, ByModel: c.Caller.PID != 0 || c.Caller.ModelShell, Named: c.Caller.Agent != "",
		Slot: presence.Slot{Handle: handle, Clone: clone, Key: c.Slot.Key, Name: c.Slot.Name, Nth: c.Slot.Nth},
	}
}

// Reader opens a state, and refuses one that is not the session that the caller means.
func (c *Call) Reader(state *tree.View, me team.Identity) (*team.Reader, error) {
	c.Link.noteRenewals(state)
	r, err := team.NewReader(state, c.Link.Now(), me)
	if err != nil {
		return nil, err
	}
	if c.Participant != nil && !r.Session.Continues(c.Participant.StartedAt) {
		return nil, NeedsRecovery(recovery.Classify(recovery.Facts{Participant: recovery.Present, Enabled: true, Replaced: true})).
			WithHint("`collab recover` offers to bring the old one back; `collab join` lets it go.")
	}
	return r, c.CheckHome(r.Session)
}

// Whereabouts is who the caller is, and where the state is.
type Whereabouts struct {
	Session string `json:"session"`
	Handle  string `json:"handle"`
	Agent   string `json:"agent"`
	Role    string `json:"role,omitempty"`
	Remote  string `json:"remote"`
	Branch  string `json:"branch"`
	URL     string `json:"url"`
	// Mode is "polling", or the doorbell's name.
	Mode string `json:"mode"`
}

// Whereabouts describes the call, in a state.
func (c *Call) Whereabouts(r *team.Reader) Whereabouts {
	l := c.Link
	where := Whereabouts{
		Session: cmp.Or(r.Session.Code, l.Key()), Handle: r.Me.Handle, Agent: r.Me.Agent,
		Remote: text.Redact(l.Endpoint.Name), Branch: l.Branch, URL: l.Endpoint.String(), Mode: "polling",
	}
	if bell, _ := l.Bell(); bell != nil {
		where.Mode = bell.Name()
	}
	if agent := r.Roster().Agent(r.Me.Agent); agent != nil {
		where.Role = agent.Role
	}
	return where
}

// Explain puts the engine's errors into words that name the next step.
func (c *Call) Explain(err error) error {
	switch {
	case errors.Is(err, gitstate.ErrNoBranch) && c.Participant != nil:
		return fault.New(fault.NoSession, "The state branch is gone: %s has been deleted.", c.Link).
			WithHint("Run `collab recover` to restore it from this clone, or `collab leave` to let it go.")
	case errors.Is(err, gitstate.ErrNoBranch):
		return fault.New(fault.NoSession, "There is no session: %s does not exist.", c.Link).
			WithHint("If your team keeps its state elsewhere, add --remote NAME or --branch NAME. If it was deleted, a member can restore it with `collab recover`. Otherwise begin one with `collab start`.")
	case errors.Is(err, session.ErrNotASession):
		return fault.New(fault.NoSession, "There is no session: %s has no %s.", c.Link, session.File).
			WithHint("Choose another branch with --branch NAME, or bring that file back with plain git.")
	case errors.Is(err, tree.ErrDamaged):
		return NeedsRecovery(recovery.Classify(recovery.Facts{Participant: recovery.Present, Enabled: true, StoreDamaged: true}))
	default:
		return err
	}
}
