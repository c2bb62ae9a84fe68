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
	"collab/gitstate/transport"
	"collab/gitstate/tree"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
)

// goUpstream is Call.GoHome for a fork that was made without the state branch.
func goUpstream(ctx context.Context, call *ops.Call) bool {
	endpoint, err := call.Service.Remotes.Resolve(ctx, ops.UpstreamRemote)
	if err != nil || call.Caller.Remote != "" || call.Link.Leads(endpoint.URL) {
		return false
	}
	upstream := call.Service.Link(endpoint, call.Link.Branch)
	record, _ := fetchOpenSession(ctx, upstream) // An upstream that cannot be read is not this team's.
	if record == nil || !record.LivesAt(upstream.Place()) {
		return false
	}
	call.Link, call.Caller.Remote = upstream, ops.UpstreamRemote
	return true
}

// fetchOpenSession returns nil if the branch has no session, or one that has ended.
func fetchOpenSession(ctx context.Context, l *ops.Link) (record *session.Session, err error) {
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	snapshot, err := l.Engine.Sync(ctx)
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
func confirmAlias(ctx context.Context, call *ops.Call, record *session.Session, former string) error {
	if former != record.Code {
		other, err := stillOpenAt(ctx, call.Link, record, former)
		if other != nil {
			err = requireSameRepository(ctx, call, other)
		} else if call.Caller.SameAs != "" {
			err = nil
		}
		if err != nil {
			return err
		}
	}
	here := call.Link.Place()
	moved := record.MovedTo(here, former)
	return changeRecord(ctx, call, "confirmed another address of the session's home", func(record *session.Session) { record.AddAlias(here, moved) })
}

// stillOpenAt returns the link by which the session is found open at a former address, or nil. The
// error says that the address gave no answer either way.
func stillOpenAt(ctx context.Context, here *ops.Link, record *session.Session, former string) (_ *ops.Link, silence error) {
	for _, address := range []string{former, transport.WithPathOf(here.Endpoint.URL, former)} {
		_, statErr := os.Stat(address)
		if here.Leads(address) || transport.IsPath(address) && os.IsNotExist(statErr) {
			continue
		}
		other := here.Service.Link(transport.At(address), here.Branch)
		found, err := fetchOpenSession(ctx, other)
		if found != nil && found.Code == record.Code {
			return other, nil
		}
		if err != nil && !fault.Is(err, fault.Denied) {
			silence = fault.New(fault.NotHome, "%s does not answer, so %s may be a fork of it.", text.Redact(former), here.Endpoint).
				WithHint("Try again once it answers. Only if the repository has moved for good, add --same-as %s.", text.ShellWord(text.Redact(former)))
		}
	}
	return nil, silence
}

// requireSameRepository writes by one address and reads by the other: a new fork has even the same tip.
func requireSameRepository(ctx context.Context, call *ops.Call, other *ops.Link) error {
	probe := gitstate.NewID()
	if err := changeRecord(ctx, call, "checked whether this is the session's home", func(record *session.Session) { record.Probe = probe }); err != nil {
		return err
	}
	found, err := fetchOpenSession(ctx, other)
	if err != nil || found != nil && found.Probe == probe {
		return err
	}
	return fault.New(fault.NotHome, "%s is a copy: the session goes on at %s, which does not show what is written here.", call.Link.Endpoint, other.Endpoint).
		WithHint("Add your team's repository, and collab uses that: `git remote add upstream %s`. To move the whole team here, run `collab end` there first.", text.ShellWord(other.Endpoint.String()))
}

// changeRecord changes session.yaml alone, even at an address that the session does not know.
func changeRecord(ctx context.Context, call *ops.Call, did string, change func(*session.Session)) error {
	return writeUnchecked(ctx, call, false, func(tx *tree.Tx) error {
		tx.Record(tree.Event{Kind: "config", By: call.Participant.Handle, Text: did})
		return session.Update(tx, change)
	})
}

// requireCode refuses to make the state the first branch of the code's remote, as hosts make that the default.
func requireCode(ctx context.Context, call *ops.Call) error {
	l, repo, name := call.Link, call.Caller.Repo, cmp.Or(call.Service.Local.Settings()["code_remote"], ops.DefaultRemote)
	if !l.IsAt(ctx, name) {
		return nil
	}
	branches, err := repo.ListRemote(ctx, l.Endpoint.Name, true)
	if err != nil {
		return fault.New(fault.Unreachable, "Cannot list the branches of %s: %w", l.Endpoint, err).WithHint("Check your network, then try again.")
	}
	if len(branches.Tips) > 0 {
		return nil
	}
	refusal := fault.New(fault.EmptyRemote, "%s has no branch yet, so its host would make %s the default one.", l.Endpoint, l.Branch)
	push := "git push -u " + text.ShellWord(name) + " HEAD"
	switch head, err := repo.Resolve(ctx, "HEAD"); {
	case err != nil:
		return err
	case head[0] != "":
		return refusal.WithHint("Push your code first, then run this again: %s", push)
	case call.Caller.Remote != "":
		return nil // With no code on either side, a remote that was named is only for the state.
	default:
		return refusal.WithHint("Run `git commit --allow-empty -m Start && %s`, then this again. If it will never hold code, add --remote %s.", push, text.ShellWord(name))
	}
}

// joinLine is the command that takes a teammate to the same branch.
func joinLine(l *ops.Link) string {
	line := "collab join"
	if l.Endpoint.Name != ops.DefaultRemote {
		name := text.ShellWord(text.Redact(l.Endpoint.Name))
		line += " --remote " + name
		if isAddress := strings.ContainsAny(l.Endpoint.Name, `:/\`); !isAddress {
			line = fmt.Sprintf("git remote add %s %s && %s", name, text.ShellWord(l.Endpoint.String()), line)
		}
	}
	if l.Branch != session.DefaultBranch {
		line += " --branch " + text.ShellWord(l.Branch)
	}
	return line
}
