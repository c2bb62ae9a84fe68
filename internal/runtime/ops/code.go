package ops

import (
	"cmp"
	"context"

	"collab/gitstate"
	"collab/gitstate/transport"
	"collab/internal/adapter/codebase"
	"collab/internal/leaf/fault"
)

// Code is the caller's code. It lives on origin, wherever the state does, unless origin is a fork
// or there is none.
func (s *Service) Code(ctx context.Context, caller Caller) codebase.Code {
	settings := s.Local.Settings()
	participant, _ := s.Local.Markers.Participant()
	stateRemote, stateBranch := s.locate(ctx, caller, participant)
	code := codebase.Code{
		Repo: caller.Repo, Remote: cmp.Or(settings["code_remote"], DefaultRemote), Worktrees: settings["worktrees"], StateBranch: stateBranch,
		Background: caller.Background, Sign: s.CommitIdentity().As == gitstate.AsUserSigned,
	}
	if settings["code_remote"] == "" && stateRemote != DefaultRemote {
		forked := participant != nil && caller.Means(participant) && (participant.FromFork || participant.Remote == DefaultRemote)
		forked = forked || stateRemote == UpstreamRemote
		if _, err := s.Remotes.Resolve(ctx, DefaultRemote); forked || fault.Is(err, fault.NoRemote) {
			code.Remote = stateRemote
		}
	}
	if code.Remote != DefaultRemote {
		code.Fork = s.forkOf(ctx, code.Remote)
	}
	return code
}

// UpstreamRemote is the usual name, in a fork's clone, of the repository that was forked.
const UpstreamRemote = "upstream"

// forkOf is origin, if that is another repository on the same host as the team's remote.
func (s *Service) forkOf(ctx context.Context, remote string) string {
	origin, err := s.Remotes.Resolve(ctx, DefaultRemote)
	if err != nil {
		return ""
	}
	team, err := s.Remotes.Resolve(ctx, remote)
	if err != nil || !transport.Neighbours(origin.URL, team.URL) {
		return ""
	}
	return DefaultRemote
}
