package codebase

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"collab/gitstate/git"
	"collab/internal/domain/landings"
)

// Shared is a remote branch, other than the base or a task's, that has commits of the source.
type Shared struct {
	Branch string
	// Commits is how many of them it has, and Newest the last of those.
	Commits int
	Newest  string
	// Whole says that it has all of them.
	Whole bool
	// Mine says that this clone's user wrote the oldest of them, and Began when.
	Mine  bool
	Began time.Time
}

// SharedWith lists the shared branches that have commits which the source would land, those with most first.
func (c Code) SharedWith(ctx context.Context, up Upstream, source Source) ([]Shared, error) {
	var names, all []string
	// A branch may have moved on to a commit that is not here, so where it was last seen counts too.
	seenAt := func(name string) []string { return []string{up.tips[name], c.tracking(name)} }
	for _, name := range slices.Sorted(maps.Keys(up.tips)) {
		if name != up.Branch && name != c.StateBranch && landings.TaskOf(name) == "" {
			names, all = append(names, name), append(all, seenAt(name)...)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	delta, err := c.Compare(ctx, up.Tip, source.Head)
	if err != nil {
		return nil, err
	}
	within := func(tips []string) ([]git.LogEntry, error) {
		beyond, err := c.Repo.Log(ctx, git.LogQuery{Include: []string{source.Head}, Exclude: append(tips, up.Tip)})
		outside := map[string]bool{}
		for _, commit := range beyond {
			outside[commit.ID] = true
		}
		return slices.DeleteFunc(slices.Clone(delta.Commits), func(commit git.LogEntry) bool { return outside[commit.ID] }), err
	}
	// Halving finds the few branches that matter among many, and usually the first run rules out all.
	var found []Shared
	var search func(names, tips []string) error
	search = func(names, tips []string) error {
		commits, err := within(slices.Clone(tips))
		if err != nil || len(commits) == 0 {
			return err
		}
		if half := len(names) / 2; half > 0 {
			if err := search(names[:half], tips[:2*half]); err != nil {
				return err
			}
			return search(names[half:], tips[2*half:])
		}
		shared := Shared{Branch: names[0], Commits: len(commits), Newest: commits[0].ID, Whole: len(commits) == len(delta.Commits)}
		shared.Mine, shared.Began, err = c.authorship(ctx, commits[len(commits)-1])
		found = append(found, shared)
		return err
	}
	err = search(names, all)
	slices.SortStableFunc(found, func(a, b Shared) int { return b.Commits - a.Commits })
	return found, err
}

func (c Code) authorship(ctx context.Context, commit git.LogEntry) (mine bool, at time.Time, err error) {
	out, err := c.Repo.Run(ctx, "rev-list", "-1", "--no-commit-header", "--format=%at %ae", commit.ID, "--")
	stamp, email, _ := strings.Cut(out, " ")
	seconds, _ := strconv.ParseInt(stamp, 10, 64)
	me, _ := c.Repo.Committer(ctx, "") // Someone whom git cannot name wrote nothing.
	return me.Email != "" && strings.EqualFold(me.Email, email), time.Unix(seconds, 0), err
}

// Has reports whether the remote has a branch.
func (u Upstream) Has(branch string) bool { return u.tips[branch] != "" }
