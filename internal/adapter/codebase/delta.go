package codebase

import (
	"context"
	"slices"
	"strings"

	"collab/gitstate/git"
	"collab/internal/domain/landings"
)

// Delta is what a branch has that the default branch has not taken yet.
type Delta struct {
	// Commits are the branch's own, newest first.
	Commits []git.LogEntry
	// Earlier are the landings, newest first, that squashed other commits of this branch.
	Earlier []git.LogEntry

	head string
	// base is the default branch as a merge should see it. A squash leaves no link to the commits
	// it came from, so base adds those as parents: else a branch that goes on after landing would
	// conflict with itself.
	base string
}

// Compare finds what head adds to the default branch's tip.
func (c Code) Compare(ctx context.Context, tip, head string) (Delta, error) {
	delta := Delta{head: head, base: tip}
	if head == tip {
		return delta, nil
	}
	var err error
	if delta.Commits, err = c.Repo.Log(ctx, git.LogQuery{Include: []string{head}, Exclude: []string{tip}}); err != nil || len(delta.Commits) == 0 {
		return delta, err
	}
	const revertMark = "This reverts commit "
	var theirs []git.LogEntry
	// A branch that has the tip has all of the base.
	if !slices.ContainsFunc(delta.Commits, func(commit git.LogEntry) bool { return slices.Contains(commit.Parents, tip) }) {
		if theirs, err = c.Repo.Log(ctx, git.LogQuery{Include: []string{tip}, Exclude: []string{head}, Mentioning: []string{landings.SourceTrailer, revertMark}}); err != nil {
			return delta, err
		}
	}
	// own maps what a landing's trailers may say to the commit of this branch that they mean. The
	// branch has a landing's id if it was put up for review, and the host then squashed it again.
	own, reverted := map[string]string{}, map[string]bool{}
	for _, commit := range delta.Commits {
		for _, name := range append(landings.TrailerValues(commit.Message, landings.LandingTrailer), commit.ID) {
			own[name] = commit.ID
		}
	}
	parents := []string{tip}
	for _, merged := range c.Merged {
		if own[merged] == merged && !slices.Contains(parents, merged) {
			parents = append(parents, merged)
		}
	}
	for _, commit := range theirs {
		if reverted[commit.ID] {
			continue
		}
		for _, rest := range strings.Split(commit.Message, revertMark)[1:] {
			reverted[rest[:min(len(rest), len(commit.ID))]] = true
		}
		for _, name := range append(landings.TrailerValues(commit.Message, landings.SourceTrailer), landings.TrailerValues(commit.Message, landings.LandingTrailer)...) {
			if source := own[name]; source != "" && !slices.Contains(parents, source) {
				parents, delta.Earlier = append(parents, source), append(delta.Earlier, commit)
			}
		}
	}
	if len(parents) == 1 {
		return delta, nil
	}
	if delta.base, err = c.Repo.ScratchCommit(ctx, tip+"^{tree}", parents...); err != nil {
		return delta, err
	}
	delta.Commits, err = c.Repo.Log(ctx, git.LogQuery{Include: []string{head}, Exclude: parents})
	return delta, err
}

// A merge is a branch as it would land. If the branch has no commits of its own, it is clean and has no tree.
type merge struct {
	Delta
	git.Merge
}

// changes reports whether it merges, and gives another tree than the base has.
func (m merge) changes(baseTree string) bool { return m.Clean && m.Tree != "" && m.Tree != baseTree }

// merge merges a source onto a tip, which the user knows as base. It writes objects and nothing else.
func (c Code) merge(ctx context.Context, base, tip string, source Source) (merged merge, err error) {
	merged.Clean = true
	if merged.Delta, err = c.Compare(ctx, tip, source.Head); err != nil || len(merged.Commits) == 0 {
		return merged, err
	}
	merged.Merge, err = c.Repo.MergeTree(ctx, merged.base, source.Head)
	if git.ExitCode(err) > 0 && strings.Contains(err.Error(), "unrelated histories") {
		err = c.unrelated(ctx, base, source.Name)
	}
	return merged, err
}

// LandedAs is the commit that landed the whole of this branch for a task, if there is one.
func (d Delta) LandedAs(task string) string {
	for _, landing := range d.Earlier {
		if len(d.Commits) == 0 && slices.Contains(landings.TrailerValues(landing.Message, landings.TaskTrailer), task) {
			return landing.ID
		}
	}
	return ""
}
