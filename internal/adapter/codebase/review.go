package codebase

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"collab/gitstate/git"
	"collab/internal/domain/landings"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// ReviewTip is the commit to put up for review: the source's own. If there is more to say than its
// commits do, a message or the issue to close, an empty commit on top says it.
func (c Code) ReviewTip(ctx context.Context, hooks git.Hooks, up Upstream, source Source, about Description) (string, error) {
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
	commit := git.NewCommit{Tree: source.Head + "^{tree}", Parent: source.Head}
	about.Message = cmp.Or(about.Message, delta.Commits[len(delta.Commits)-1].Subject())
	if commit.Author, commit.Message, err = c.describe(ctx, hooks, about, delta); err != nil {
		return "", err
	}
	if commit.Sign, err = c.Repo.SignsCommits(ctx); err != nil {
		return "", err
	}
	commit.Sign = commit.Sign || c.Sign
	return c.Repo.CommitTree(ctx, commit)
}

// InReview reports whether the task's remote branch has all of the source.
func (c Code) InReview(ctx context.Context, source Source, up Upstream, task string) bool {
	return up.TaskTip(task) != "" && c.Reaches(ctx, up.TaskTip(task), source.Head)
}

// Reaches reports whether a commit is, or descends from, another. It is false if this clone lacks either commit.
func (c Code) Reaches(ctx context.Context, commit, ancestor string) bool {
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
	delta, err := c.Compare(ctx, commit, head)
	if err != nil {
		return false, err
	}
	merge, err := c.Repo.MergeTree(ctx, delta.base, head)
	if err != nil || !merge.Clean {
		return false, err
	}
	trees, err := c.Repo.Resolve(ctx, commit+"^{tree}")
	return trees[0] == merge.Tree, err
}

// pullRequestHeads finds what became of a review whose branch the host has deleted: most hosts keep
// a ref for each pull request. Only the latest are fetched, and a host without them gives none.
func (c Code) pullRequestHeads(ctx context.Context, commit string) []string {
	const latest = 30
	command := c.Repo.Command("ls-remote", "--", c.Remote, "refs/pull/*/head", "refs/merge-requests/*/head")
	command.Unattended = true
	out, _ := command.Run(ctx)
	type request struct {
		number   int
		ref, tip string
	}
	var requests []request
	for line := range strings.Lines(out) {
		tip, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if parts := strings.Split(ref, "/"); len(parts) == 4 && landings.IsCommitID(tip) {
			number, _ := strconv.Atoi(parts[2])
			requests = append(requests, request{number, text.Line(ref, len(ref)), tip})
		}
	}
	slices.SortFunc(requests, func(a, b request) int { return b.number - a.number })
	requests = list.First(requests, latest)
	tips := list.Map(requests, func(r request) string { return r.tip })
	if len(tips) > 0 && !c.Repo.HasWhole(ctx, tips) {
		_ = c.Repo.FetchObjects(ctx, c.Remote, list.Map(requests, func(r request) string { return r.ref }), true)
	}
	return list.Keep(tips, func(tip string) bool { return tip != commit && c.Reaches(ctx, tip, commit) })
}
