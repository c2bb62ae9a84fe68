package codebase

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"collab/gitstate/git"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
)

// Candidate is an in-flight task's commits.
type Candidate struct {
	Task, Head string
}

// A trial is a candidate as it would land. Merging two of these, and not the branches as they are,
// keeps one's conflict with the default branch from being blamed on the other.
type trial struct {
	task, commit string
	conflicts    []string
	landings.Footprint
}

// Predict trial-merges the candidates with the default branch and with each other. If focus is
// set, only the pairs that include that task are tried.
func (c Code) Predict(ctx context.Context, up Upstream, candidates []Candidate, focus string) ([]landings.Collision, error) {
	trials := make([]trial, len(candidates))
	if err := inParallel(len(candidates), func(i int) (err error) {
		trials[i], err = c.try(ctx, up, candidates[i])
		return err
	}); err != nil {
		return nil, err
	}
	var collisions []landings.Collision
	var pairs [][2]trial
	for i, a := range trials {
		if len(a.conflicts) > 0 && (focus == "" || a.task == focus) {
			collisions = append(collisions, landings.NewCollision(a.task, "", a.conflicts))
		}
		for _, b := range trials[i+1:] {
			if (focus == "" || a.task == focus || b.task == focus) && a.MayCollide(b.Footprint) {
				pairs = append(pairs, [2]trial{a, b})
			}
		}
	}
	merges := make([]git.Merge, len(pairs))
	if err := inParallel(len(pairs), func(i int) (err error) {
		merges[i], err = c.Repo.MergeTree(ctx, pairs[i][0].commit, pairs[i][1].commit)
		return err
	}); err != nil {
		return nil, err
	}
	for i, merge := range merges {
		if !merge.Clean {
			collisions = append(collisions, landings.NewCollision(pairs[i][0].task, pairs[i][1].task, merge.Conflicts))
		}
	}
	slices.SortFunc(collisions, landings.CompareCollisions)
	return collisions, nil
}

func inParallel(jobs int, do func(int) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range jobs {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

func (c Code) try(ctx context.Context, up Upstream, candidate Candidate) (trial, error) {
	result := trial{task: candidate.Task}
	merge, err := c.merge(ctx, up.Branch, up.Tip, Source{Name: landings.Branch(candidate.Task), Head: candidate.Head})
	if fault.Is(err, fault.Invalid) && !c.Repo.Shallow(ctx) {
		return result, nil // A branch of unrelated history cannot land, so it collides with nothing.
	}
	if err != nil || len(merge.Commits) == 0 {
		return result, err
	}
	result.conflicts = merge.Conflicts
	changes, err := c.Repo.DiffTrees(ctx, up.Tip, merge.Tree)
	if err != nil {
		return result, err
	}
	for _, change := range changes {
		result.Add(change.Path, change.Deleted)
	}
	result.commit, err = c.Repo.ScratchCommit(ctx, merge.Tree, up.Tip)
	return result, err
}
