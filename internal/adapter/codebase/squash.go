package codebase

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"collab/gitstate/git"
	"collab/internal/domain/landings"
	"collab/internal/domain/queue"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// Squash is a branch's work as one commit on top of the default branch.
type Squash struct {
	queue.Point
	Base, Subject string
	// Landing is the id in its trailer.
	Landing string
	// Commits is how many it replaces.
	Commits int
}

// Description is the part of a squash commit that does not depend on where it lands.
type Description struct {
	landings.Squash
	// AllowMarkers lets conflict markers through, for files that are meant to have them.
	AllowMarkers bool
	// Trial asks only for the merged result, to verify it: the commit is never pushed.
	Trial bool
}

// Squash merges the source onto the default branch's tip. It writes objects and nothing else.
func (c Code) Squash(ctx context.Context, hooks git.Hooks, up Upstream, source Source, about Description) (squash Squash, err error) {
	merged, err := c.merge(ctx, up.Branch, up.Tip, source)
	if err != nil {
		return squash, err
	}
	if !merged.Clean {
		return squash, c.conflictFault(ctx, up, source, merged.Conflicts)
	}
	changes, err := c.Repo.DiffTrees(ctx, up.Tip, cmp.Or(merged.Tree, up.Tip))
	if err != nil {
		return squash, err
	}
	if len(changes) == 0 {
		return squash, c.nothingFault(up, source, about.Task)
	}
	marked, err := c.Repo.NewConflictMarkers(ctx, up.Tip, merged.Tree)
	if err != nil {
		return squash, err
	}
	if len(marked) > 0 && !about.AllowMarkers {
		return squash, fault.New(fault.MergeConflict, "%s adds conflict markers (<<<<<<<) to %s. Nothing was changed.", source.Name, text.Line(text.List(marked, 10), 600)).
			WithHint("Resolve them and commit. If they are meant to be there: collab land %s%s --allow-markers", about.Task, c.LandOptions)
	}
	for _, change := range changes {
		if err := c.requireFetchable(ctx, merged.Tree, change); err != nil {
			return squash, err
		}
	}
	var commit git.LogEntry
	if about.Trial {
		commit.ID, err = c.Repo.ScratchCommit(ctx, merged.Tree, up.Tip)
	} else {
		commit.ID, commit.Message, err = c.commitFor(ctx, hooks, about.Squash, merged.Delta, merged.Tree, up.Tip)
	}
	if err != nil {
		return squash, err
	}
	return Squash{Point: queue.Point{Commit: commit.ID, Tree: merged.Tree}, Base: up.Tip, Landing: about.Landing, Subject: commit.Subject(), Commits: len(merged.Commits)}, nil
}

func (c Code) nothingFault(up Upstream, source Source, task string) error {
	nothing := fault.New(fault.Invalid, "%s has no committed change that %s lacks.", source.Name, c.Remote+"/"+up.Branch)
	if up.TaskTip(task) != "" && source.Name != landings.Branch(task) {
		return nothing.WithHint("To land what was checkpointed, get it first: collab work %s", task)
	}
	return nothing.WithHint("Commit your work first, or name the branch that has it with `collab land %s%s --from BRANCH`. If %[1]s needs no more code: collab done %[1]s", task, c.LandOptions)
}

func (c Code) conflictFault(ctx context.Context, up Upstream, source Source, files []string) error {
	const mostFiles = 20
	var named strings.Builder
	for _, file := range list.First(files, mostFiles) {
		fmt.Fprintf(&named, "\n  %s", text.Line(file, 200))
		// The file's name is the point; without its origin the message is still right.
		commits, _ := c.Repo.Log(ctx, git.LogQuery{Include: []string{up.Tip}, Exclude: []string{source.Head}, Touching: []string{file}})
		if origins := slices.Compact(list.Map(list.Map(commits, arrivalOf), Arrival.String)); len(origins) > 0 {
			fmt.Fprintf(&named, ", changed by %s", text.List(origins, 3))
		}
	}
	if len(files) > mostFiles {
		fmt.Fprintf(&named, "\n  and %d more", len(files)-mostFiles)
	}
	return fault.New(fault.MergeConflict, "%s conflicts with %s in %s. Nothing was changed.%s", source.Name, up.Branch, text.Count(len(files), "file"), named.String()).
		WithHint("On that branch, run `git merge %s`, resolve and commit, then `collab land%s` again.", text.ShellWord(c.Remote+"/"+up.Branch), c.LandOptions)
}

// FateOf looks for a landing's trailer on the base, and for a review's content.
func (c Code) FateOf(ctx context.Context, up Upstream, landing landings.Landing) (landings.Fate, error) {
	if up.Tip == landing.Base {
		return landings.Fate{}, nil
	}
	since, err := c.Repo.Log(ctx, git.LogQuery{Include: []string{up.Tip}, Exclude: []string{landing.Base}, Mentioning: []string{landing.ID}})
	if err != nil {
		return landings.Fate{}, err
	}
	for _, commit := range since {
		if slices.Contains(landings.TrailerValues(commit.Message, landings.LandingTrailer), landing.ID) {
			return landings.Fate{Commit: commit.ID, Merged: c.mergedTips(ctx, up, landing)}, nil
		}
	}
	if landing.Stage == landings.InReview {
		return c.fateOfReview(ctx, up, landing)
	}
	// A lagging replica shows a tip from before the base, and git may not know the base at all.
	return landings.Fate{Overtaken: c.Reaches(ctx, up.Tip, landing.Base)}, ctx.Err()
}
