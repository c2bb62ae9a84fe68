package codebase

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"collab/gitstate/git"
	"collab/internal/domain/landings"
	"collab/internal/leaf/list"
)

// ReviewTip is the commit to put up for review: the source's own. If there is more to say than its
// commits do, a message or the issue to close, an empty commit on top says it.
func (c Code) ReviewTip(ctx context.Context, hooks git.Hooks, up Upstream, source Source, about landings.Squash) (string, error) {
	if about.Message == "" && landings.Closing(about.Task, "") == "" {
		return source.Head, nil
	}
	delta, err := c.Compare(ctx, up.Tip, source.Head)
	if err != nil || len(delta.Commits) == 0 {
		return source.Head, err
	}
	said := strings.Join(list.Map(delta.Commits, func(commit git.LogEntry) string { return commit.Message }), "\n")
	if about.Message == "" && landings.Closing(about.Task, said) == "" {
		return source.Head, nil
	}
	about.Message = cmp.Or(about.Message, delta.Commits[len(delta.Commits)-1].Subject())
	tip, _, err := c.commitFor(ctx, hooks, about, delta, source.Head+"^{tree}", source.Head)
	return tip, err
}

// Reaches reports whether a commit is, or descends from, another. Of two commits, it is false if this clone lacks either.
func (c Code) Reaches(ctx context.Context, commit, ancestor string) bool {
	if commit == ancestor {
		return true
	}
	base, _ := c.Repo.MergeBase(ctx, ancestor, commit)
	return base == ancestor
}

// fateOfReview looks for a review's content on the base: as the branch has it now, with any
// reviewer's commits, and as it was put up. No message is read, since hosts rewrite them.
func (c Code) fateOfReview(ctx context.Context, up Upstream, landing landings.Landing) (landings.Fate, error) {
	heads, tip := []string{landing.Commit}, up.TaskTip(landing.Task)
	switch {
	case tip == "":
		heads = append(c.pullRequestHeads(ctx, landing.Commit), heads...)
	case tip == landing.Commit:
	// A branch that was reset to the base has nothing of the review left.
	case c.Reaches(ctx, tip, landing.Commit) || !c.Reaches(ctx, up.Tip, tip):
		heads = append([]string{tip}, heads...)
	}
	for _, head := range heads {
		commit, err := c.MergedAs(ctx, up, head, landing.Base)
		if commit != "" || err != nil {
			return landings.Fate{Commit: commit, Merged: c.standsFor(ctx, head, landing.Commit)}, err
		}
	}
	return landings.Fate{}, ctx.Err()
}

// mergedTips are the tips of a landing that has arrived, if it was a review.
func (c Code) mergedTips(ctx context.Context, up Upstream, landing landings.Landing) []string {
	if landing.Stage != landings.InReview {
		return nil
	}
	byContent, _ := c.fateOfReview(ctx, up, landing) // Without it, a reviewer's commits only keep the branch from being removed.
	return list.Union(byContent.Merged, c.standsFor(ctx, landing.Commit))
}

// standsFor adds to some tips the commits that they were made from by ReviewTip.
func (c Code) standsFor(ctx context.Context, tips ...string) []string {
	all := slices.Clone(tips)
	for _, tip := range tips {
		commits, _ := c.Repo.Log(ctx, git.LogQuery{Include: []string{tip}, Exclude: []string{tip + "^"}}) // This clone may lack it.
		for _, commit := range commits {
			all = append(all, list.Keep(landings.TrailerValues(commit.Message, landings.SourceTrailer), landings.IsCommitID)...)
		}
	}
	return list.Union(all)
}

// MergedAs is the commit with which the base, after since, came to have all that head changes,
// whether by merge, rebase or squash. It is empty if there is none, or if this clone lacks head.
func (c Code) MergedAs(ctx context.Context, up Upstream, head, since string) (string, error) {
	const mostPaths, mostTried = 100, 200
	fork, _ := c.Repo.MergeBase(ctx, head, up.Tip)
	if fork == "" || fork == head {
		return fork, ctx.Err()
	}
	changes, err := c.Repo.DiffTrees(ctx, fork, head)
	if err != nil || len(changes) == 0 {
		return "", err
	}
	paths := list.Map(list.First(changes, mostPaths), func(change git.Change) string { return change.Path })
	touching, err := c.Repo.Log(ctx, git.LogQuery{Include: []string{up.Tip}, Exclude: []string{cmp.Or(since, fork), fork}, Touching: paths})
	if err != nil {
		return "", err
	}
	// Later commits may have changed the same lines again, so the tip alone cannot tell.
	slices.Reverse(touching)
	tried := list.Map(list.First(touching, mostTried), func(commit git.LogEntry) string { return commit.ID })
	if !slices.Contains(tried, up.Tip) {
		tried = append(tried, up.Tip)
	}
	for _, commit := range tried {
		if has, err := c.hasContent(ctx, commit, head); has || err != nil {
			return commit, err
		}
	}
	return "", nil
}

// hasContent reports whether merging head into a commit would change nothing.
func (c Code) hasContent(ctx context.Context, commit, head string) (bool, error) {
	merged, err := c.merge(ctx, "the base", commit, Source{Name: landings.Short(head), Head: head})
	if err != nil || !merged.Clean {
		return false, err
	}
	base, err := c.PointAt(ctx, commit)
	return !merged.changes(base.Tree), err
}

// pullRequestHeads finds what became of a review whose branch the host has deleted: most hosts keep
// a ref for each pull request. Only the latest are fetched, and a host without them gives none.
func (c Code) pullRequestHeads(ctx context.Context, commit string) []string {
	const most = 30
	c.Attended = false
	all, _ := c.Repo.ListRefs(ctx, c.Remote, true, "refs/pull/*/head", "refs/merge-requests/*/head")
	number := func(ref string) int {
		n, _ := strconv.Atoi(path.Base(path.Dir(ref)))
		return n
	}
	var tips []string
	latest := map[string]string{}
	for _, ref := range list.First(slices.SortedFunc(maps.Keys(all), func(a, b string) int { return number(b) - number(a) }), most) {
		tips = append(tips, all[ref])
		latest[ref] = all[ref]
	}
	_ = c.obtain(ctx, latest) // What is missing reaches nothing.
	return list.Keep(tips, func(tip string) bool { return tip != commit && c.Reaches(ctx, tip, commit) })
}
