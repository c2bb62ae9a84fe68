package codebase

import (
	"context"
	"strconv"
	"strings"

	"collab/gitstate/git"
	"collab/internal/domain/landings"
)

// savesPrefix is outside branches and tags, so that no CI builds what is pushed there and no clone
// fetches it unasked. Each claim has a ref of its own, which a former holder thus cannot move.
const savesPrefix = "refs/collab-saves/"

// A save is the commits of one claim, as they were last pushed unasked.
type save struct {
	ref, commit string
	generation  int
}

func (c Code) saves(ctx context.Context, task string) (saves []save, err error) {
	folder := savesPrefix + task + "/"
	command := c.Repo.Command("ls-remote", "--", c.Remote, folder+"*")
	command.Unattended = !c.Attended
	out, err := command.Run(ctx)
	for line := range strings.SplitSeq(out, "\n") {
		commit, ref, _ := strings.Cut(line, "\t")
		if generation, odd := strconv.Atoi(strings.TrimPrefix(ref, folder)); odd == nil && landings.IsCommitID(commit) {
			saves = append(saves, save{ref, commit, generation})
		}
	}
	return saves, c.remoteFault(err)
}

// Save pushes the commit of a task's local branch under one claim's ref, unless the remote's
// branches are known to have it. The user's pre-push hook may refuse, as for any push.
func (c Code) Save(ctx context.Context, task string, generation int, commit string) (pushed bool, err error) {
	fresh, err := c.Repo.Run(ctx, "rev-list", "--max-count=1", commit, "--not", "--remotes="+c.Remote)
	if err != nil || fresh == "" {
		return false, err
	}
	repo := c.Repo
	if checkout, _ := c.checkoutOf(ctx, landings.Branch(task)); checkout != nil { // The hook runs where the work is, if that is anywhere.
		repo = *checkout
	}
	command := repo.Command("push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--", c.Remote, "+"+commit+":"+savesPrefix+task+"/"+strconv.Itoa(generation))
	command.Unattended = true
	_, err = command.Run(ctx)
	return err == nil, err
}

// DropSaves deletes a task's saves, up to a generation.
func (c Code) DropSaves(ctx context.Context, task string, upTo int) error {
	saves, err := c.saves(ctx, task)
	for _, old := range saves {
		if old.generation <= upTo && err == nil {
			err = c.Repo.PushRef(ctx, c.Remote, old.ref, old.commit, "", true)
		}
	}
	return err
}

// RestoreSave moves a task's local branch forward to its latest save after a generation, if there
// is one. A branch with other commits of its own stays as it is.
func (c Code) RestoreSave(ctx context.Context, up Upstream, task string, after int) error {
	saves, err := c.saves(ctx, task)
	latest := save{generation: after}
	for _, found := range saves {
		if found.generation > latest.generation {
			latest = found
		}
	}
	if err != nil || latest.commit == "" {
		return err
	}
	if err := c.Repo.FetchObjects(ctx, c.Remote, []string{latest.ref}, !c.Attended); err != nil {
		return c.remoteFault(err)
	}
	branch := landings.Branch(task)
	ids, err := c.Repo.Resolve(ctx, git.Heads+branch)
	if err != nil || ids[0] == latest.commit {
		return err
	}
	if ids[0] != "" {
		own, err := c.Repo.Log(ctx, git.LogQuery{Include: ids, Exclude: []string{latest.commit, up.Tip}})
		if err != nil || len(own) > 0 {
			return err
		}
	}
	checkout, err := c.checkoutOf(ctx, branch)
	switch {
	case err != nil:
		return err
	case checkout != nil:
		return checkout.MoveBranch(ctx, latest.commit)
	default:
		return c.Repo.SetRef(ctx, git.Heads+branch, latest.commit, "collab: take over "+task)
	}
}
