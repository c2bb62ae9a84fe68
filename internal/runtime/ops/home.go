package ops

import (
	"cmp"
	"context"

	"collab/gitstate"
	"collab/gitstate/transport"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	recovery "collab/recover"
)

// DefaultRemote holds the state and the code, unless something says otherwise.
const DefaultRemote = "origin"

// Means reports whether the caller asks about the session that a participant joined.
func (c Caller) Means(participant *recovery.Participant) bool {
	return cmp.Or(text.Redact(c.Remote), participant.Remote) == participant.Remote && cmp.Or(c.Branch, participant.Branch) == participant.Branch
}

// locate says where the state is. A member's remote is whichever one leads to what the clone joined.
func (s *Service) locate(ctx context.Context, caller Caller, participant *recovery.Participant) (remote, branch string) {
	if participant == nil {
		return cmp.Or(caller.Remote, DefaultRemote), cmp.Or(caller.Branch, session.DefaultBranch)
	}
	remote, branch = cmp.Or(caller.Remote, participant.Remote), cmp.Or(caller.Branch, participant.Branch)
	if caller.Means(participant) {
		remote = s.Remotes.Leading(ctx, participant.URL, remote)
	}
	return remote, branch
}

// homeRemote is the configured remote that is the session's home, if there is one.
func (c *Call) homeRemote(record *session.Session) (transport.Endpoint, bool) {
	remotes, _ := c.Service.Remotes.All(c.Service.life) // Remotes that cannot be read lead nowhere.
	return record.HomeAmong(remotes, c.Link.Branch)
}

// CheckHome refuses a copy of the session. A member at an unknown address joined before addresses
// were checked, perhaps through an alias, and goes on unless the clone has a remote for the home too.
func (c *Call) CheckHome(record *session.Session) error {
	if record.LivesAt(c.Link.Place()) || c.Participant == nil && record.IsCalled(c.Caller.SameAs, c.Link.Branch) {
		return nil
	}
	home, configured := c.homeRemote(record)
	refusal := record.NotHome(c.Link.Place())
	switch {
	case !configured && c.Participant != nil:
		return nil
	case !configured:
		return refusal
	case c.Participant != nil:
		return fault.New(fault.NeedsRecovery, "%s", refusal.Message).
			WithHint("Run `collab leave --all`, then `collab join`, which uses the remote %s. Only if both are one repository: `collab join --same-as %s`.", home.Name, text.ShellWord(home.String()))
	default:
		return refusal.WithHint("Use --remote %s.", text.ShellWord(home.Name))
	}
}

// GoHome turns a call that is not a member's from a copy to the configured remote that is the
// home, and reports whether it did. A remote that the caller named stands.
func (c *Call) GoHome(seen *gitstate.Snapshot) bool {
	if c.Participant != nil || c.Caller.Remote != "" || c.Caller.SameAs != "" || seen == nil {
		return false
	}
	record, _, err := session.Read(seen.View())
	if err != nil || record.LivesAt(c.Link.Place()) {
		return false
	}
	home, configured := c.homeRemote(record)
	if configured {
		c.Link, c.Caller.Remote = c.Service.Link(home, c.Link.Branch), home.Name
	}
	return configured
}
