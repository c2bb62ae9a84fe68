package membership

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"collab/gitstate"
	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/domain/presence"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/state/local"
	"collab/internal/state/team"
	"collab/internal/state/view"
	recovery "collab/recover"
)

// joining is one start or join.
type joining struct {
	StartRequest
	// creates allows making the session.
	creates bool
	// participant is nil at first, unless the clone has joined before.
	participant *recovery.Participant
	call        *ops.Call
	// fromFork says that origin was passed over for the home.
	fromFork bool
	// unconfirmed is a session that does not know this address yet.
	unconfirmed *session.Session
}

// register writes the markers around the push that enrols the agent.
func (j *joining) register(ctx context.Context, c *ops.Client) (result JoinResult, err error) {
	markers, isNew := c.Service.Local.Markers, j.participant == nil
	if j.call, err = c.Service.Reach(ctx, c.Caller, j.participant); err != nil {
		return result, err
	}
	if j.call.Repointed {
		return result, ops.NeedsRecovery(recovery.Classify(recovery.Facts{Participant: recovery.Present, Enabled: markers.Enabled(), Repointed: true}))
	}
	if err := j.checkRemote(ctx); err != nil {
		return result, err
	}
	if isNew {
		if j.participant, err = j.newParticipant(ctx); err != nil {
			return result, err
		}
	}
	j.participant.Folder, j.participant.FolderID = c.Service.Repo.Common, proc.FileID(c.Service.Repo.Common)
	if err := j.call.Become(j.participant); err != nil {
		return result, err
	}
	if j.unconfirmed != nil {
		if err := confirmAlias(ctx, j.call, j.unconfirmed, c.Caller.SameAs); err != nil {
			return result, err
		}
	}
	err = markers.Join(j.participant, func() (err error) {
		if result, err = j.push(ctx, j.As == "" && (isNew || !markers.Enabled())); err == nil {
			j.participant.Handle, j.participant.Session, j.participant.StartedAt = result.Handle, result.Session, result.StartedAt
		}
		return err
	})
	switch {
	case err == nil:
		return j.welcome(ctx, result)
	case isNew && !fault.Is(err, fault.UnknownOutcome, fault.LocalDisk):
		return result, errors.Join(err, markers.Leave())
	default:
		return result, err
	}
}

// checkRemote looks at the branch before any marker is written.
func (j *joining) checkRemote(ctx context.Context) error {
	call := j.call
	snapshot, err := call.Link.Engine.Sync(ctx)
	missing := errors.Is(err, gitstate.ErrNoBranch)
	if j.participant == nil && (call.GoHome(snapshot) || missing && goUpstream(ctx, call)) {
		j.fromFork = true
		snapshot, err = call.Link.Engine.Sync(ctx)
		missing = errors.Is(err, gitstate.ErrNoBranch)
	}
	switch {
	case err == nil:
		err = j.checkSession(snapshot.View())
	case missing && call.Service.Local.Markers.Enabled():
		call.Participant = j.participant // A member hears that the branch was deleted.
	case missing && j.creates:
		if err := requireCode(ctx, call); err != nil {
			return err
		}
		return call.Link.Engine.Discard()
	}
	return call.Explain(err)
}

// checkSession refuses a newcomer to a copy, and notes an alias that is to be confirmed.
func (j *joining) checkSession(state *tree.View) error {
	call, place := j.call, j.call.Link.Place()
	record, _, err := session.Read(state)
	if errors.Is(state.Err(), tree.ErrDamaged) {
		return call.Link.Engine.Discard()
	}
	if err != nil {
		return err
	}
	returning := j.participant != nil && record.Continues(j.participant.StartedAt)
	switch {
	case record.LivesAt(place):
	case record.IsCalled(call.Caller.SameAs, place.Branch):
		j.unconfirmed = record
	case call.Caller.SameAs != "":
		err = record.NotHome(place)
	case !returning:
		err = call.CheckHome(record)
	}
	if err != nil || j.participant == nil || returning {
		return err
	}
	j.participant.StartedAt = record.StartedAt
	return call.Service.Local.Outbox().SetAllAside("Its session was deleted.")
}

func (j *joining) newParticipant(ctx context.Context) (*recovery.Participant, error) {
	config, err := j.call.Caller.Repo.Config(ctx)
	if err != nil {
		return nil, err
	}
	email := strings.ToLower(config.Get("user.email"))
	firstName, _, _ := strings.Cut(strings.TrimSpace(config.Get("user.name")), " ")
	mailbox, _, _ := strings.Cut(email, "@")
	l, clone := j.call.Link, gitstate.NewID()[:10]
	return &recovery.Participant{
		Session: l.Key(), Handle: cmp.Or(j.As, presence.DefaultHandle(firstName, mailbox, os.Getenv("USER"), os.Getenv("USERNAME"))), Clone: clone,
		Remote: text.Redact(l.Endpoint.Name), Branch: l.Branch, URL: l.Endpoint.String(), FromFork: j.fromFork,
		JoinedAt: l.Service.Clock().Wall.UTC().Truncate(time.Second),
		// With no address to go by, two people of one name are taken for two people.
		Fingerprint: presence.Fingerprint(cmp.Or(email, clone)),
	}, l.Service.Local.ForgetAgents()
}

// push is no ops.Transact, because the session may not exist yet. mayRename lets a taken handle give way.
func (j *joining) push(ctx context.Context, mayRename bool) (JoinResult, error) {
	job := gitstate.Job{ID: gitstate.NewID(), Creates: j.creates, Run: func(tx *tree.Tx) ([]byte, error) { return ops.Encode(j.enrol(tx, mayRename)) }}
	defer j.call.Link.Engine.Forget(job.ID)
	return ops.Submit[JoinResult](ctx, j.call, job)
}

func (r *JoinResult) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (j *joining) enrol(tx *tree.Tx, mayRename bool) (JoinResult, error) {
	l, me := j.call.Link, j.call.Identity()
	result := JoinResult{Created: len(tx.List("")) == 0, Notes: []string{}}
	if result.Created {
		session.Create(tx, session.Session{Code: l.Key(), StartedBy: me.Handle, StartedAt: l.Now().Second(), Lease: cmp.Or(j.leaseLength, lease.Default)})
	}
	if j.fromFork {
		result.note("origin is not the session's home, so the state and your landings go to %s.", l.Endpoint.Name)
	}
	if mayRename {
		me.Handle = presence.Read(&tx.View).FreeHandle(me.Handle, j.participant.Fingerprint)
		me.Slot.Handle = me.Handle
	}
	if me.Handle != j.participant.Handle {
		result.note("Someone else is %s, so you are %s.", j.participant.Handle, me.Handle)
	}
	r, err := j.call.Reader(&tx.View, me)
	if err != nil {
		return result, err
	}
	w := team.NewWriter(r, tx)
	if err := j.openSession(w, &result); err != nil {
		return result, err
	}
	presence.AddPerson(tx, presence.Person{Handle: me.Handle, Fingerprints: []string{j.participant.Fingerprint}, JoinedAt: w.Now.Second(), FirstMessage: inbox.Last(w.View) + 1})
	w.Enrol(true)
	if me.Slot.Key == "main" && w.Me.Agent != me.Handle {
		result.note("%s was lately active on another clone, so this one is %s. If that clone is gone, take its claims with `collab claim ID --steal`.", me.Handle, w.Me.Agent)
	}
	err = j.describeAgent(w)
	result.Whereabouts, result.StartedAt = j.call.Whereabouts(&w.Reader), w.Session.StartedAt
	return result, err
}

func (j *joining) openSession(w *team.Writer, result *JoinResult) error {
	switch {
	case result.Created:
		w.Event("started", "", "started the session")
	case !j.creates:
		return w.Session.CheckOpen()
	case w.Session.Ended():
		w.Event("started", "", "opened the session again")
		result.note("The session had ended, and is open again.")
		return session.Update(w.Tx, func(record *session.Session) { record.Reopen(j.leaseLength) })
	case j.leaseLength > 0 && j.leaseLength != w.Session.Lease:
		result.note("The session already has a lease of %s. Change it with `collab config lease %s`.", text.Span(w.Session.Lease), j.Lease)
	}
	return nil
}

func (j *joining) describeAgent(w *team.Writer) error {
	stored := w.Roster().Agent(w.Me.Agent)
	role, model := stored.Role, cmp.Or(text.Line(j.Model, 60), stored.Model)
	if j.Role != "" {
		found, err := presence.FindRole(w.View, j.Role)
		if err != nil {
			return err
		}
		role = found.Name
	}
	if role != stored.Role || model != stored.Model || !stored.Around(w.Now) {
		w.ChangeAgent(func(agent *presence.Agent) { agent.Role, agent.Model = role, model })
	}
	return nil
}

// welcome adds what a latecomer wants to see.
func (j *joining) welcome(ctx context.Context, result JoinResult) (JoinResult, error) {
	const updates, ready = 25, 20
	call := j.call.Cached()
	result.JoinLine, result.Updates = joinLine(call.Link), []ops.Update{}
	err := call.Read(ctx, func(r *ops.Reading) error {
		result.Backlog = view.NewBacklog(r.Reader, ready)
		result.TeamBrief, result.Deadline = string(r.Session.Brief), r.Session.Deadline
		// Settings that cannot be read are no reason not to join, and `doctor` names them.
		result.Workflow, _ = workflowOf(r.Session, call.Service.Local, call.Caller.Repo.Top)
		if role := r.Role(); role.Name != "" {
			result.Brief, result.Updates = &role, r.Updates(updates, time.Time{})
		}
		return call.ChangeSlot(func(own *local.Slot) { own.Left, own.FirstTip = false, cmp.Or(own.FirstTip, r.Snapshot.Tip().String()) })
	})
	return result, errors.Join(err, call.Link.Engine.Acknowledge())
}
