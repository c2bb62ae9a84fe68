package codebase

import (
	"context"

	"collab/gitstate/git"
	"collab/gitstate/git/equip"
	"collab/internal/domain/landings"
	"collab/internal/leaf/text"
)

// updateBranch makes a task's branch, or moves it forward unless it has commits that are nowhere else.
func (c Code) updateBranch(ctx context.Context, up Upstream, task string, checkout *git.Repo) (head, warning string, err error) {
	ref, want, theirs := git.Heads+landings.Branch(task), up.Tip, c.Remote+"/"+up.Branch
	if pushed := up.TaskTip(task); pushed != "" {
		unlanded, err := c.Compare(ctx, up.Tip, pushed)
		if err != nil {
			return "", "", err
		}
		if len(unlanded.Commits) > 0 {
			want, theirs = pushed, c.TaskRef(up, task)
		}
	}
	ids, err := c.Repo.Resolve(ctx, ref)
	if head = ids[0]; err != nil || head == want {
		return head, "", err
	}
	behind := "The branch lacks commits that the remote has. To get them: git merge " + text.ShellWord(theirs)
	if head != "" {
		unpushed, err := c.Compare(ctx, up.Tip, head)
		if err == nil && len(unpushed.Commits) > 0 && want != up.Tip {
			unpushed, err = c.Compare(ctx, want, head)
		}
		if err != nil {
			return head, "", err
		}
		if len(unpushed.Commits) > 0 {
			ahead, err := c.Supersedes(ctx, Source{Ref: ref, Head: head}, up, task)
			if ahead {
				behind = ""
			}
			return head, behind, err
		}
	}
	if checkout == nil {
		return want, "", c.Repo.SetRef(ctx, ref, want, "collab: work on "+task)
	}
	if checkout.MoveBranch(ctx, want) != nil {
		return head, behind, ctx.Err()
	}
	if equip.UpdateSubmodules(ctx, *checkout, false) != nil {
		return want, "The branch has moved forward, but its submodules could not. Run `git submodule update` there.", ctx.Err()
	}
	return want, "", nil
}
