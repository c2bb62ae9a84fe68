package membership

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"collab/gitstate"
	"collab/internal/domain/presence"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/view"
	recovery "collab/recover"
)

// Start creates the session, or joins it if a teammate was quicker.
var Start = ops.Flow(spec.Op{Name: "start", Summary: "begin a session on this repository's remote"},
	func(ctx context.Context, c *ops.Client, request StartRequest) (JoinResult, error) {
		return joinAsHostWants(ctx, c, joining{StartRequest: request, creates: true})
	}, sayJoined)

// Join makes this clone, and the calling agent, part of the session.
var Join = ops.Flow(spec.Op{Name: "join", Summary: "join your team's session", Tool: spec.Tool{Name: "join", Action: "join"}},
	func(ctx context.Context, c *ops.Client, request JoinRequest) (JoinResult, error) {
		return joinAsHostWants(ctx, c, joining{StartRequest: StartRequest{JoinRequest: request}})
	}, sayJoined)

// Whoami says who the caller is. It asks the remote only if told to.
var Whoami = ops.Hosted(spec.Op{Name: "whoami", Summary: "your agent, and where the state is", ReadOnly: true},
	func(ctx context.Context, call *ops.Call, _ ops.None) (ops.Whereabouts, error) {
		call.Caller.Cached = !call.Caller.Fresh && call.Link.Engine.Known().Tip != ""
		return ops.Look(ctx, call, func(r *ops.Reading) (ops.Whereabouts, error) { return call.Whereabouts(r.Reader), nil })
	}, func(p *words.Printer, r ops.Whereabouts) {
		p.Line("You are %s in session %s, on the branch %s of %s.", r.Agent, words.Short(r.Session), r.Branch, r.URL)
	}).ForMembers()

// StartRequest is a JoinRequest with what only a new session needs.
type StartRequest struct {
	Lease string `json:"lease,omitempty" cli:"--lease DURATION" help:"how long a claim lasts without a renewal (default: 10m)"`
	JoinRequest

	leaseLength time.Duration
}

// Validate reads the lease, and checks the handle.
func (r *StartRequest) Validate() (err error) {
	r.leaseLength, err = session.ParseLease("The lease", r.Lease)
	return cmp.Or(r.JoinRequest.Validate(), err)
}

// JoinRequest says as whom to join.
type JoinRequest struct {
	As      string `json:"as,omitempty"      cli:"--as HANDLE"  help:"the person's handle (default: the first name in git's user.name)"`
	Role    string `json:"role,omitempty"    cli:"--role ROLE"  help:"a role such as developer, tester or reviewer; gives its brief"`
	Model   string `json:"model,omitempty"   cli:"--model NAME" help:"the model behind this agent, for the roster" check:"the model"`
	Polling bool   `json:"polling,omitempty" cli:"--polling"    help:"ignore any doorbell, and only poll" mcp:"-"`
}

// Validate checks the handle.
func (r *JoinRequest) Validate() (err error) {
	if r.As != "" {
		r.As, err = presence.ParseHandle(r.As)
	}
	return err
}

// JoinResult is what a newcomer needs to know.
type JoinResult struct {
	ops.Whereabouts
	StartedAt time.Time `json:"started_at"`
	// Created says that this call made the session.
	Created bool `json:"created"`
	// JoinLine is what teammates run.
	JoinLine string `json:"join_line"`
	// Notes explain anything that did not go as the caller may have assumed.
	Notes   []string       `json:"notes"`
	Brief   *presence.Role `json:"brief,omitempty"`
	Updates []ops.Update   `json:"updates"`
	// TeamBrief is the goal and the conventions; Brief is that of the role.
	TeamBrief string    `json:"team_brief,omitempty"`
	Deadline  time.Time `json:"deadline,omitzero"`
	Workflow  Workflow  `json:"workflow"`
	view.Backlog
}

// Respell has a surface spell the commands in the notes, and in a brief that no teammate wrote.
func (r *JoinResult) Respell(respell func(string) string) {
	r.Notes = list.Map(r.Notes, respell)
	if r.Brief != nil && r.Brief.BuiltIn {
		r.Brief.Brief = respell(r.Brief.Brief)
	}
}

// joinAsHostWants tries again if the host wants the user's own identity on commits, and they agree.
func joinAsHostWants(ctx context.Context, c *ops.Client, j joining) (JoinResult, error) {
	for {
		result, err := join(ctx, c, j)
		refusal, refused := errors.AsType[*gitstate.Refusal](err)
		if !refused {
			return result, err
		}
		wanted, question := gitstate.Wanted(refusal.Words), "Put your git name and address on collab's commits?"
		if wanted == gitstate.AsUserSigned {
			question = "Make collab's commits in your git name and sign them with your key, also in the background?"
		}
		if !c.Service.CommitIdentity().Lacks(wanted) || !isPerson(c) || !c.Agreed(refusal.Fault.Message+"\n"+question) {
			return result, err
		}
		if err := c.Service.Local.SetSetting("commit_as", string(wanted)); err != nil {
			return result, err
		}
	}
}

func join(ctx context.Context, c *ops.Client, j joining) (JoinResult, error) {
	previous, facts := c.Service.Local.Facts()
	switch diagnosis := recovery.Classify(facts); {
	case !slices.Contains([]recovery.Class{recovery.Inactive, recovery.Healthy, recovery.StaleParticipant}, diagnosis.Class):
		return JoinResult{}, ops.NeedsRecovery(diagnosis)
	case previous != nil && (!c.Caller.Means(previous) || cmp.Or(j.As, previous.Handle) != previous.Handle):
		return JoinResult{}, fault.New(fault.Invalid, "This clone is already %s in the session on %s (%s).", previous.Handle, previous.Remote, previous.Branch).
			WithHint("Run `collab leave --all` first. For a second agent of your own, set COLLAB_AGENT=NAME.")
	}
	if j.Polling {
		if err := c.Service.Local.SetSetting("realtime", "polling"); err != nil {
			return JoinResult{}, err
		}
	}
	j.participant = previous
	result, err := j.register(ctx, c)
	if err != nil {
		return result, err
	}
	if call, err := c.Member(ctx); err == nil {
		call.SweepOffers(ctx)
	}
	c.Service.Local.PinCommands()
	if waiting := result.Workflow.unapproved(); len(waiting) > 0 && isPerson(c) && c.Agreed(trustQuestion(waiting)) {
		if err := result.Workflow.approve(c.Service.Local); err != nil {
			result.note("Nothing more was approved. %s", err)
		}
	}
	// Without a daemon everything still works, and `doctor` says why there is none.
	if j.Polling && previous != nil {
		_ = c.StopDaemon(ctx)
	}
	_ = c.StartDaemon(ctx)
	return result, nil
}

func sayJoined(p *words.Printer, r JoinResult) {
	verb := "Joined"
	if r.Created {
		verb = "Started"
	}
	p.Line("%s session %s as %s.", verb, words.Short(r.Session), r.Agent)
	p.Lines(r.Notes)
	p.Line("The state is on the branch %s of %s.", r.Branch, r.URL)
	p.Line("Anyone who can read that repository can read all of it, messages included.")
	if r.Mode == "polling" {
		p.Line("Updates arrive by polling, in about a second.")
	} else {
		p.Line("Updates arrive in real time through %s, with polling behind it.", r.Mode)
	}
	sayWorkflow(p, r.Workflow)
	view.SayBrief(p, r.TeamBrief, r.Deadline)
	if r.Created {
		p.Heading("Teammates run: %s", r.JoinLine)
	}
	if r.Brief != nil {
		p.Heading("Your role: %s", words.Short(r.Brief.Name))
		p.Quote(r.Brief.Brief)
		p.Heading("Latest updates")
		p.Table(list.Map(r.Updates, func(update ops.Update) []string {
			return []string{update.At.Local().Format("15:04"), update.By + " " + update.Text}
		}))
	}
	view.SayBacklog(p, r.Backlog)
}
