package ops

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"collab/gitstate"
	"collab/gitstate/transport"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	recovery "collab/recover"
)

// upstreamRemote is the usual name, in a fork's clone, of the repository that was forked.
const upstreamRemote = "upstream"

func (l *link) place() session.Place { return session.Place{Address: l.endpoint.URL, Branch: l.branch} }

// locate is stateLocation, but a member's remote is whichever one leads to what the clone joined.
func (s *Service) locate(ctx context.Context, caller Caller, participant *recovery.Participant) (remote, branch string) {
	remote, branch = stateLocation(caller, participant)
	if participant != nil && caller.means(participant) {
		remote = s.remotes.Leading(ctx, participant.URL, remote)
	}
	return remote, branch
}

// reachJoined opens the branch that a participant joined, by the remote that leads to it.
func (s *Service) reachJoined(ctx context.Context, caller Caller, participant *recovery.Participant) (*Call, error) {
	return s.reach(ctx, caller, s.remotes.Leading(ctx, participant.URL, participant.Remote), participant.Branch)
}

// homeRemote is the configured remote that is the session's home, if there is one.
func (c *Call) homeRemote(record *session.Session) (transport.Endpoint, bool) {
	remotes, _ := c.Service.remotes.All(c.Service.life) // Remotes that cannot be read lead nowhere.
	return record.HomeAmong(remotes, c.link.branch)
}

// checkHome refuses a copy of the session. A member at an unknown address joined before addresses
// were checked, perhaps through an alias, and goes on unless the clone has a remote for the home too.
func (c *Call) checkHome(record *session.Session) error {
	if record.LivesAt(c.link.place()) || c.participant == nil && record.IsCalled(c.Caller.SameAs, c.link.branch) {
		return nil
	}
	home, configured := c.homeRemote(record)
	switch refusal := record.NotHome(c.link.place()); {
	case !configured && c.participant != nil:
		return nil
	case !configured:
		return refusal
	case c.participant != nil:
		return fault.New(fault.NeedsRecovery, "%s", refusal.Message).
			WithHint("Run `collab leave --all`, then `collab join`, which uses the remote %s. Only if both are one repository: `collab join --same-as %s`.", home.Name, text.ShellWord(home.String()))
	default:
		return refusal.WithHint("Use --remote %s.", text.ShellWord(home.Name))
	}
}

// goHome turns a call that is not a member's from a copy to the configured remote that is the
// home, and reports whether it did. A remote that the caller named stands.
func (c *Call) goHome(seen *gitstate.Snapshot) bool {
	if c.participant != nil || c.Caller.Remote != "" || c.Caller.SameAs != "" || seen == nil {
		return false
	}
	record, _, err := session.Read(seen.View())
	if err != nil || record.LivesAt(c.link.place()) {
		return false
	}
	home, configured := c.homeRemote(record)
	if configured {
		c.link, c.Caller.Remote = c.Service.link(home, c.link.branch), home.Name
	}
	return configured
}

// goUpstream is goHome for a fork that was made without the state branch.
func (c *Call) goUpstream(ctx context.Context) bool {
	endpoint, err := c.Service.endpoint(ctx, upstreamRemote)
	if err != nil || c.Caller.Remote != "" || c.link.isAt(ctx, upstreamRemote) {
		return false
	}
	upstream := c.Service.link(endpoint, c.link.branch)
	record, _ := upstream.openSession(ctx) // An upstream that cannot be read is not this team's.
	if record == nil || !record.LivesAt(upstream.place()) {
		return false
	}
	c.link, c.Caller.Remote = upstream, upstreamRemote
	return true
}

// openSession fetches the record, or nil if the branch has no session, or one that has ended.
func (l *link) openSession(ctx context.Context) (*session.Session, error) {
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	snapshot, err := l.engine.Sync(ctx)
	var record *session.Session
	if err == nil {
		record, _, err = session.Read(snapshot.View())
	}
	if errors.Is(err, gitstate.ErrNoBranch) || errors.Is(err, session.ErrNotASession) || err == nil && record.Ended() {
		return nil, nil
	}
	return record, err
}

// confirmAlias records the call's address as another one of the home, which the user says is at
// former. If the session is still open there, it must show what is written here. If nothing answers
// there, only --same-as will do.
func (c *Call) confirmAlias(ctx context.Context, record *session.Session, former string) error {
	here, moved := c.link.place(), false
	if former != record.Code {
		other, err := c.stillOpenAt(ctx, record, former)
		if other != nil {
			err = c.requireSameRepository(ctx, other)
		} else if c.Caller.SameAs != "" {
			err = nil
		}
		if err != nil {
			return err
		}
		// An alias differs only in its host, and is of no use to anyone else.
		moved = transport.Canonical(transport.WithPathOf(here.Address, former)) != transport.Canonical(here.Address)
	}
	return c.changeRecord(ctx, "confirmed another address of the session's home", func(record *session.Session) { record.AddAlias(here, moved) })
}

// stillOpenAt returns the link by which the session is found open at a former address, or nil. The
// error says that the address gave no answer either way.
func (c *Call) stillOpenAt(ctx context.Context, record *session.Session, former string) (_ *link, silence error) {
	own := c.link.endpoint.URL
	for _, address := range []string{former, transport.WithPathOf(own, former)} {
		_, statErr := os.Stat(address)
		if transport.Canonical(address) == transport.Canonical(own) || transport.IsPath(address) && os.IsNotExist(statErr) {
			continue
		}
		other := c.Service.link(transport.At(address), c.link.branch)
		found, err := other.openSession(ctx)
		if found != nil && found.Code == record.Code {
			return other, nil
		}
		if err != nil && !fault.Is(err, fault.Denied) {
			silence = fault.New(fault.NotHome, "%s does not answer, so %s may be a fork of it.", text.Redact(former), c.link.endpoint).
				WithHint("Try again once it answers. Only if the repository has moved for good, add --same-as %s.", text.ShellWord(text.Redact(former)))
		}
	}
	return nil, silence
}

// requireSameRepository writes by one address and reads by the other: a new fork has even the same tip.
func (c *Call) requireSameRepository(ctx context.Context, other *link) error {
	probe := gitstate.NewID()
	if err := c.changeRecord(ctx, "checked whether this is the session's home", func(record *session.Session) { record.Probe = probe }); err != nil {
		return err
	}
	found, err := other.openSession(ctx)
	if err != nil || found != nil && found.Probe == probe {
		return err
	}
	return fault.New(fault.NotHome, "%s is a copy: the session goes on at %s, which does not show what is written here.", c.link.endpoint, other.endpoint).
		WithHint("Add your team's repository, and collab uses that: `git remote add upstream %s`. To move the whole team here, run `collab end` there first.", text.ShellWord(other.endpoint.String()))
}

// changeRecord changes session.yaml alone, even at an address that the session does not know.
func (c *Call) changeRecord(ctx context.Context, did string, change func(*session.Session)) error {
	job := gitstate.Job{ID: gitstate.NewID(), Run: func(tx *gitstate.Tx) ([]byte, error) {
		tx.Record(gitstate.Event{Kind: "config", By: c.participant.Handle, Text: did})
		return []byte("{}"), session.Update(tx, change)
	}}
	defer c.link.engine.Forget(job.ID)
	return c.explain(c.link.engine.Write(ctx, job)[0].Err)
}

// seekHome is a start's or join's first fetch, from the home if the remote turns out to be a fork.
func (e *entry) seekHome(ctx context.Context) (*gitstate.Snapshot, error) {
	c := e.call
	snapshot, err := c.link.engine.Sync(ctx)
	if e.participant == nil && (c.goHome(snapshot) || errors.Is(err, gitstate.ErrNoBranch) && c.goUpstream(ctx)) {
		e.fromFork = true
		return c.link.engine.Sync(ctx)
	}
	return snapshot, err
}

// admit refuses a newcomer to a copy, and notes an alias that is to be confirmed.
func (e *entry) admit(record *session.Session) error {
	c := e.call
	switch {
	case record.LivesAt(c.link.place()):
		return nil
	case record.IsCalled(c.Caller.SameAs, c.link.branch):
		e.unconfirmed = record
		return nil
	case c.Caller.SameAs != "":
		return record.NotHome(c.link.place())
	case e.participant != nil && record.Continues(e.participant.StartedAt):
		return nil
	default:
		return c.checkHome(record)
	}
}

// requireCode refuses to make the state the first branch of the code's remote, as hosts make that the default.
func (c *Call) requireCode(ctx context.Context) error {
	name, repo := cmp.Or(c.Service.Settings()["code_remote"], defaultRemote), c.Caller.Repo
	if !c.link.isAt(ctx, name) {
		return nil
	}
	branches, err := repo.ListRemote(ctx, c.link.endpoint.Name, true)
	if err != nil {
		return fault.New(fault.Unreachable, "Cannot list the branches of %s: %w", c.link.endpoint, err).WithHint("Check your network, then try again.")
	}
	if len(branches.Tips) > 0 {
		return nil
	}
	refusal := fault.New(fault.EmptyRemote, "%s has no branch yet, so its host would make %s the default one.", c.link.endpoint, c.link.branch)
	push := "git push -u " + text.ShellWord(name) + " HEAD"
	switch head, err := repo.Resolve(ctx, "HEAD"); {
	case err != nil:
		return err
	case head[0] != "":
		return refusal.WithHint("Push your code first, then run this again: %s", push)
	case c.Caller.Remote != "":
		return nil // With no code on either side, a remote that was named is only for the state.
	default:
		return refusal.WithHint("Run `git commit --allow-empty -m Start && %s`, then this again. If it will never hold code, add --remote %s.", push, text.ShellWord(name))
	}
}

// isAt reports whether a remote is the repository that holds the state.
func (l *link) isAt(ctx context.Context, remote string) bool {
	endpoint, err := l.service.endpoint(ctx, remote)
	return err == nil && transport.Canonical(endpoint.URL) == transport.Canonical(l.endpoint.URL)
}
