package codebase

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strconv"

	"collab/gitstate/git"
	"collab/internal/domain/landings"
)

// savesPrefix is outside branches and tags, so that no CI builds what is pushed there and no clone
// fetches it unasked. Each claim has a ref of its own, which a former holder thus cannot move.
const savesPrefix = "refs/collab-saves/"

func saveRef(task string, generation int) string {
	return savesPrefix + task + "/" + strconv.Itoa(generation)
}

// saves maps the generation of each claim on a task to its commit, as that was last pushed unasked.
func (c Code) saves(ctx context.Context, task string) (map[int]string, error) {
	refs, err := c.Repo.ListRefs(ctx, c.Remote, !c.Attended, savesPrefix+task+"/*")
	saves := map[int]string{}
	for ref, commit := range refs {
		if generation, _ := strconv.Atoi(path.Base(ref)); ref == saveRef(task, generation) {
			saves[generation] = commit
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
	err = repo.Contact(true, "push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--", c.Remote, "+"+commit+":"+saveRef(task, generation)).Do(ctx)
	return err == nil, err
}

// DropSaves deletes a task's saves, up to a generation.
func (c Code) DropSaves(ctx context.Context, task string, upTo int) error {
	saves, err := c.saves(ctx, task)
	for generation, commit := range saves {
		if generation <= upTo {
			// An earlier holder may be deleting the same one, so a failure must not spare the rest.
			_, failure := c.Repo.PushRef(ctx, c.Remote, saveRef(task, generation), commit, "", true)
			err = errors.Join(err, failure)
		}
	}
	return err
}

// RestoreSave moves a task's local branch forward to its latest save after a generation, if there
// is one. A branch with other commits of its own stays as it is.
func (c Code) RestoreSave(ctx context.Context, up Upstream, task string, after int) error {
	saves, err := c.saves(ctx, task)
	generation := slices.Max(append(slices.Collect(maps.Keys(saves)), after))
	if err != nil || generation == after {
		return err
	}
	latest := saves[generation]
	if err := c.Repo.FetchObjects(ctx, c.Remote, []string{saveRef(task, generation)}, !c.Attended); err != nil {
		return c.remoteFault(err)
	}
	branch := landings.Branch(task)
	ids, err := c.Repo.Resolve(ctx, git.Heads+branch)
	if err != nil || ids[0] == latest {
		return err
	}
	if ids[0] != "" {
		own, err := c.Repo.Log(ctx, git.LogQuery{Include: ids, Exclude: []string{latest, up.Tip}})
		if err != nil || len(own) > 0 {
			return err
		}
	}
	checkout, err := c.checkoutOf(ctx, branch)
	switch {
	case err != nil:
		return err
	case checkout != nil:
		return checkout.MoveBranch(ctx, latest)
	default:
		return c.Repo.SetRef(ctx, git.Heads+branch, latest, "collab: take over "+task)
	}
}
