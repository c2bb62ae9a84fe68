package ops

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"collab/gitstate"
	"collab/internal/domain/inbox"
	"collab/internal/domain/presence"
	"collab/internal/domain/session"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
	recovery "collab/recover"
)

// JoinRequest says as whom to start or join.
type JoinRequest struct {
	As    string `json:"as,omitempty"    jsonschema:"the person's handle; by default from git's user.name"`
	Role  string `json:"role,omitempty"  jsonschema:"a role such as developer, tester or reviewer"`
	Model string `json:"model,omitempty" jsonschema:"the model behind this agent, for the roster"`
	// Lease is used only by the start that creates the session.
	Lease   string `json:"lease,omitempty"   jsonschema:"how long a claim lasts without a renewal, like 10m"`
	Polling bool   `json:"polling,omitempty" jsonschema:"ignore any doorbell"`
}

// Validate checks the names and the lease.
func (r *JoinRequest) Validate() (err error) {
	if r.As != "" {
		if r.As, err = presence.ParseHandle(r.As); err != nil {
			return err
		}
	}
	length, err := parseDuration("The lease", r.Lease)
	if err == nil && r.Lease != "" {
		err = session.CheckLease(length)
	}
	return cmp.Or(err, text.Check("the model", r.Model))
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

// JoinResult is what a newcomer needs to know.
type JoinResult struct {
	Whereabouts
	StartedAt time.Time `json:"started_at"`
	// Created says that this call made the session.
	Created bool `json:"created"`
	// JoinLine is what teammates run.
	JoinLine string `json:"join_line"`
	// Notes explain anything that did not go as the caller may have assumed.
	Notes   []string       `json:"notes"`
	Brief   *presence.Role `json:"brief,omitempty"`
	Updates []Update       `json:"updates"`
	Claims  []ClaimView    `json:"claims"`
	Ready   []TaskView     `json:"ready"`
	Counts  Counts         `json:"counts"`
}

// Start creates the session, or joins it if a teammate was quicker.
var Start = flow("start", func(ctx context.Context, c *Client, request JoinRequest) (JoinResult, error) {
	return enterAsHostWants(ctx, c, request, true)
})

// Join makes this clone, and the calling agent, part of the session.
var Join = flow("join", func(ctx context.Context, c *Client, request JoinRequest) (JoinResult, error) {
	return enterAsHostWants(ctx, c, request, false)
})

// Whoami says who the caller is.
var Whoami = hosted("whoami", func(ctx context.Context, c *Call, _ None) (result Whereabouts, err error) {
	if err := c.Member(); err != nil {
		return result, err
	}
	c.Caller.Cached = !c.Caller.Fresh && c.link.engine.Standing().Tip != ""
	err = c.Read(ctx, func(s *State) error {
		result = s.whereabouts()
		return nil
	})
	return result, err
}).reading()

func (s *State) whereabouts() Whereabouts {
	l := s.call.link
	where := Whereabouts{
		Session: cmp.Or(s.Session.Code, sessionKey(l.endpoint.URL, l.branch)), Handle: s.Me.Handle, Agent: s.Me.Agent,
		Remote: text.Redact(l.endpoint.Name), Branch: l.branch, URL: l.endpoint.String(), Mode: l.mode(),
	}
	if agent := s.Roster().Agent(s.Me.Agent); agent != nil {
		where.Role = agent.Role
	}
	return where
}

// entry is one start or join.
type entry struct {
	JoinRequest
	call        *Call
	participant *recovery.Participant
	creates     bool
	// fromFork says that origin was passed over for the home. unconfirmed is a session that does not know this address yet.
	fromFork    bool
	unconfirmed *session.Session
}

func enter(ctx context.Context, c *Client, request JoinRequest, creates bool) (JoinResult, error) {
	previous, facts := c.Service.facts()
	switch diagnosis := recovery.Classify(facts); {
	case !slices.Contains([]recovery.Class{recovery.Inactive, recovery.Healthy, recovery.StaleParticipant}, diagnosis.Class):
		return JoinResult{}, needsRecovery(diagnosis)
	case previous != nil && (!c.Caller.means(previous) || cmp.Or(request.As, previous.Handle) != previous.Handle):
		joined := fault.New(fault.Invalid, "This clone is already %s in the session on %s (%s).", previous.Handle, previous.Remote, previous.Branch)
		return JoinResult{}, joined.WithHint("Run `collab leave --all` first. For a second agent of your own, set COLLAB_AGENT=NAME.")
	}
	if request.Polling {
		if err := c.Service.SetSetting("realtime", "polling"); err != nil {
			return JoinResult{}, err
		}
	}
	result, err := register(ctx, c, entry{JoinRequest: request, creates: creates, participant: previous})
	if err != nil {
		return JoinResult{}, err
	}
	// Without a daemon everything still works, and `doctor` says why there is none.
	if c.Daemon != nil && request.Polling && previous != nil {
		_ = c.RestartDaemon(ctx)
	} else if c.Daemon != nil {
		_ = c.Daemon.Start(ctx)
	}
	return result, nil
}

// register runs the markers' sequence around the write that enrols the agent.
func register(ctx context.Context, c *Client, e entry) (result JoinResult, err error) {
	s, fresh := c.Service, e.participant == nil
	remote, branch := s.locate(ctx, c.Caller, e.participant)
	if e.call, err = s.reach(ctx, c.Caller, remote, branch); err != nil {
		return result, err
	}
	if !fresh && repointed(e.participant, e.call.link.endpoint) {
		return result, needsRecovery(recovery.Classify(recovery.Facts{Participant: recovery.Present, Enabled: s.markers.Enabled(), Repointed: true}))
	}
	if err := e.survey(ctx, s.markers.Enabled()); err != nil {
		return result, err
	}
	if fresh {
		if e.participant, err = newParticipant(ctx, e.call, e.As); err != nil {
			return result, err
		}
		e.participant.FromFork = e.fromFork
	}
	e.participant.Folder, e.participant.FolderID = s.Repo.Common, proc.FileID(s.Repo.Common)
	if err := e.call.become(e.participant); err != nil {
		return result, err
	}
	if e.unconfirmed != nil {
		if err := e.call.confirmAlias(ctx, e.unconfirmed, c.Caller.SameAs); err != nil {
			return result, err
		}
	}
	err = s.markers.Join(e.participant, func() (err error) {
		if result, err = e.push(ctx, fresh); err == nil {
			e.participant.Handle, e.participant.Session, e.participant.StartedAt = result.Handle, result.Session, result.StartedAt
		}
		return err
	})
	if err != nil {
		if fresh && !fault.Is(err, fault.UnknownOutcome, fault.LocalDisk) {
			err = errors.Join(err, s.markers.Leave())
		}
		return result, err
	}
	return e.welcome(ctx, result)
}

// survey looks at the remote before any marker is written.
func (e *entry) survey(ctx context.Context, joined bool) error {
	snapshot, err := e.seekHome(ctx)
	if err == nil {
		view := snapshot.View()
		var record *session.Session
		if record, _, err = session.Read(view); errors.Is(view.Err(), gitstate.ErrDamaged) {
			return e.call.link.engine.Discard()
		}
		if err == nil {
			err = e.admit(record)
		}
		if err == nil && e.participant != nil && !record.Continues(e.participant.StartedAt) {
			e.participant.StartedAt = record.StartedAt
			return e.call.Service.outbox().setAllAside("Its session was deleted.")
		}
	}
	if errors.Is(err, gitstate.ErrNoBranch) && joined {
		e.call.participant = e.participant
	} else if errors.Is(err, gitstate.ErrNoBranch) && e.creates {
		if err := e.call.requireCode(ctx); err != nil {
			return err
		}
		return e.call.link.engine.Discard()
	}
	return e.call.explain(err)
}

func newParticipant(ctx context.Context, call *Call, handle string) (*recovery.Participant, error) {
	config, err := call.Caller.Repo.Config(ctx)
	if err != nil {
		return nil, err
	}
	name, email := config.Get("user.name"), strings.ToLower(config.Get("user.email"))
	firstName, _, _ := strings.Cut(strings.TrimSpace(name), " ")
	mailbox, _, _ := strings.Cut(email, "@")
	l, clone := call.link, gitstate.NewID()[:10]
	// A new membership starts with no memory of an earlier one's agents.
	if err := errors.Join(disk.Remove(call.Service.seatsPath()), disk.Failure(os.RemoveAll(filepath.Join(call.Service.Dir, cursorsDir)))); err != nil {
		return nil, err
	}
	key := sessionKey(l.endpoint.URL, l.branch)
	return &recovery.Participant{
		Session: key, Handle: cmp.Or(handle, presence.DefaultHandle(firstName, mailbox, os.Getenv("USER"), os.Getenv("USERNAME"))), Clone: clone,
		Remote: text.Redact(l.endpoint.Name), Branch: l.branch, URL: l.endpoint.String(), JoinedAt: call.Service.Clock().Wall.UTC().Truncate(time.Second),
		// With no address to go by, two people of one name are taken for two people.
		Fingerprint: fingerprintOf(cmp.Or(email, clone)),
	}, nil
}

func (e *entry) push(ctx context.Context, fresh bool) (result JoinResult, err error) {
	c := e.call
	job := gitstate.Job{ID: gitstate.NewID(), Creates: e.creates, Run: func(tx *gitstate.Tx) ([]byte, error) {
		result, err := e.apply(tx, fresh || !c.Service.markers.Enabled())
		if err != nil {
			return nil, err
		}
		return json.Marshal(result)
	}}
	defer c.link.engine.Forget(job.ID)
	outcome := c.submit(ctx, job)
	if outcome.Err != nil {
		return result, c.explain(outcome.Err)
	}
	return result, json.Unmarshal(outcome.Result, &result)
}

func (e *entry) apply(tx *gitstate.Tx, handleOpen bool) (JoinResult, error) {
	c, me := e.call, e.call.identity()
	result := JoinResult{Created: len(tx.List("")) == 0, Notes: []string{}}
	length, _ := parseDuration("", e.Lease) // Validated with the request.
	if result.Created {
		record := session.Session{Code: sessionKey(c.link.endpoint.URL, c.link.branch), StartedBy: me.Handle, StartedAt: c.link.now().Second(), Lease: cmp.Or(length, lease.Default)}
		session.Create(tx, record)
	}
	if e.fromFork {
		result.Notes = append(result.Notes, fmt.Sprintf("origin is not the session's home, so the state and your landings go to %s.", c.link.endpoint.Name))
	}
	if handleOpen && e.As == "" {
		me.Handle = presence.Read(&tx.View).FreeHandle(me.Handle, e.participant.Fingerprint)
		if me.Seat.Handle = me.Handle; me.Handle != e.participant.Handle {
			result.Notes = append(result.Notes, fmt.Sprintf("Someone else is %s, so you are %s.", e.participant.Handle, me.Handle))
		}
	}
	c.link.sight(&tx.View)
	s, err := c.state(&tx.View, me)
	if err != nil {
		return result, err
	}
	s.Tx = tx
	if err := e.openSession(s, &result, length); err != nil {
		return result, err
	}
	presence.AddPerson(tx, presence.Person{Handle: me.Handle, Fingerprints: []string{e.participant.Fingerprint}, JoinedAt: s.Now.Second(), FirstMessage: inbox.Last(s.View) + 1})
	s.enrol(true)
	if me.Seat.Key == "main" && s.Me.Agent != me.Handle {
		result.Notes = append(result.Notes, fmt.Sprintf("%s was lately active on another clone, so this one is %s. If that clone is gone, take its claims with --steal.", me.Handle, s.Me.Agent))
	}
	if err := e.describeAgent(s); err != nil {
		return result, err
	}
	result.Whereabouts, result.StartedAt = s.whereabouts(), s.Session.StartedAt
	return result, nil
}

func (e *entry) openSession(s *State, result *JoinResult, length time.Duration) error {
	switch {
	case result.Created:
		s.Event("started", "", "started the session")
	case s.Session.Ended() && !e.creates:
		return sessionEnded(s.Session)
	case s.Session.Ended():
		s.Event("started", "", "opened the session again")
		result.Notes = append(result.Notes, "The session had ended, and is open again.")
		return session.Update(s.Tx, func(record *session.Session) {
			record.EndedBy, record.EndedAt, record.Lease = "", time.Time{}, cmp.Or(length, record.Lease)
		})
	case length > 0 && length != s.Session.Lease:
		result.Notes = append(result.Notes, fmt.Sprintf("The session already has a lease of %s. Change it with `collab config lease %s`.", text.Span(s.Session.Lease), e.Lease))
	}
	return nil
}

func (e *entry) describeAgent(s *State) error {
	stored := s.Roster().Agent(s.Me.Agent)
	role, model := stored.Role, cmp.Or(text.Line(e.Model, 60), stored.Model)
	if e.Role != "" {
		found, err := presence.FindRole(s.View, e.Role)
		if err != nil {
			return err
		}
		role = found.Name
	}
	if role != stored.Role || model != stored.Model || !stored.Around(s.Now) {
		s.changeAgent(func(agent *presence.Agent) { agent.Role, agent.Model = role, model })
	}
	return nil
}

// welcome adds what a latecomer wants to see.
func (e *entry) welcome(ctx context.Context, result JoinResult) (JoinResult, error) {
	const updates, readyShown = 25, 20
	c := e.call
	c.Caller.Cached, c.Caller.Fresh = true, false
	result.JoinLine, result.Updates = joinLine(c.link), []Update{}
	err := c.Read(ctx, func(s *State) error {
		result.Claims, result.Ready, result.Counts = s.claimViews(), s.readyViews(readyShown), s.Board().Counts()
		if role, err := presence.FindRole(s.View, result.Role); err == nil {
			result.Brief, result.Updates = &role, s.Updates(ctx, updates, time.Time{})
		}
		return c.changeSeat(func(own *seat) { own.Left, own.FirstTip = false, cmp.Or(own.FirstTip, s.Snapshot.Tip().String()) })
	})
	return result, errors.Join(err, c.link.engine.Acknowledge())
}

func joinLine(l *link) string {
	line := "collab join"
	name, address := text.ShellWord(text.Redact(l.endpoint.Name)), text.ShellWord(l.endpoint.String())
	if named := !strings.ContainsAny(l.endpoint.Name, `:/\`); l.endpoint.Name != defaultRemote && named {
		line = fmt.Sprintf("git remote add %s %s && %s", name, address, line)
	}
	if l.endpoint.Name != defaultRemote {
		line += " --remote " + name
	}
	if l.branch != session.DefaultBranch {
		line += " --branch " + text.ShellWord(l.branch)
	}
	return line
}
