package ops

import (
	"context"
	"errors"

	"collab/gitstate"
)

func commitAsSetting() setting {
	return setting{
		Key: "commit_as", Default: string(gitstate.AsCollab), Choices: []string{string(gitstate.AsCollab), string(gitstate.AsUser), string(gitstate.AsUserSigned)},
		About: "me puts your git name and address on state commits; signed also signs them, and what `land` commits",
	}
}

func (s *Service) commitIdentity() gitstate.Identity {
	settings := s.Settings()
	return gitstate.Identity{As: gitstate.CommitAs(settings["commit_as"]), Email: settings["commit_email"]}
}

// enterAsHostWants is enter, tried again if the host wants the user's own identity and they agree.
func enterAsHostWants(ctx context.Context, c *Client, request JoinRequest, creates bool) (JoinResult, error) {
	for {
		result, err := enter(ctx, c, request, creates)
		refusal, refused := errors.AsType[*gitstate.Refusal](err)
		if !refused || c.Confirm == nil {
			return result, err
		}
		wanted, question := gitstate.Wanted(refusal.Words), "Put your git name and address on collab's commits?"
		if wanted == gitstate.AsUserSigned {
			question = "Make collab's commits in your git name and sign them with your key, also in the background?"
		}
		if !c.Service.commitIdentity().Lacks(wanted) || !c.Confirm(refusal.Fault.Message+"\n"+question) {
			return result, err
		}
		if err := c.Service.SetSetting("commit_as", string(wanted)); err != nil {
			return result, err
		}
	}
}
