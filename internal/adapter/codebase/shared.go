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
	"collab/internal/leaf/list"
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
	names := list.Keep(slices.Sorted(maps.Keys(up.tips)), func(name string) bool {
		return name != up.Branch && name != c.StateBranch && landings.TaskOf(name) == ""
	})
	if len(names) == 0 {
		return nil, nil
	}
	delta, err := c.Compare(ctx, up.Tip, source.Head)
	if err != nil {
		return nil, err
	}
	within := func(names []string) ([]git.LogEntry, error) {
		// A branch may have moved on to a commit that is not here, so where it was last seen counts too.
		tips := append(list.Map(names, c.tracking), up.Tip)
		for _, name := range names {
			tips = append(tips, up.tips[name])
		}
		beyond, err := c.Repo.Log(ctx, git.LogQuery{Include: []string{source.Head}, Exclude: tips})
		outside := map[string]bool{}
		for _, commit := range beyond {
			outside[commit.ID] = true
		}
		return list.Keep(delta.Commits, func(commit git.LogEntry) bool { return !outside[commit.ID] }), err
	}
	// Halving finds the few branches that matter among many, and usually the first run rules out all.
	var found []Shared
	var search func(names []string) error
	search = func(names []string) error {
		commits, err := within(names)
		if err != nil || len(commits) == 0 {
			return err
		}
		if half := len(names) / 2; half > 0 {
			if err := search(names[:half]); err != nil {
				return err
			}
			return search(names[half:])
		}
		shared := Shared{Branch: names[0], Commits: len(commits), Newest: commits[0].ID, Whole: len(commits) == len(delta.Commits)}
		shared.Mine, shared.Began, err = c.authorship(ctx, commits[len(commits)-1])
		found = append(found, shared)
		return err
	}
	err = search(names)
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
