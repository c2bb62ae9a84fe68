package ops

import (
	"cmp"
	"context"

	"collab/gitstate"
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
		if _, err := s.Remotes.Resolve(ctx, DefaultRemote); forked || fault.Is(err, fault.NoRemote) {
			code.Remote = stateRemote
		}
	}
	return code
}
