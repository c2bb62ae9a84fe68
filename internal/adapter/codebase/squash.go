package codebase

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"collab/gitstate/git"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Squash is a branch's work as one commit on top of the default branch.
type Squash struct {
	Commit, Base string
	Subject      string
	// Landing is the id in its trailer.
	Landing string
	// Commits is how many it replaces.
	Commits int
}

// Squash merges the source onto the default branch's tip. It writes objects and nothing else.
func (c Code) Squash(ctx context.Context, hooks git.Hooks, up Upstream, source Source, about Description) (Squash, error) {
	delta, err := c.Compare(ctx, up.Tip, source.Head)
	if err != nil {
		return Squash{}, err
	}
	nothing := fault.New(fault.Invalid, "%s has no committed change that %s lacks.", source.Name, c.Remote+"/"+up.Branch).
		WithHint("Commit your work first, or name the branch that has it with `collab land %s%s --from BRANCH`. If %[1]s needs no more code: collab done %[1]s", about.Task, c.LandOptions)
	if pushed := up.TaskTip(about.Task); pushed != "" && source.Name != landings.Branch(about.Task) {
		nothing = nothing.WithHint("To land what was checkpointed, get it first: collab work %s", about.Task)
	}
	if len(delta.Commits) == 0 {
		return Squash{}, nothing
	}
	merge, err := c.merge(ctx, delta, up.Branch, source.Name)
	if err != nil {
		return Squash{}, err
	}
	if !merge.Clean {
		return Squash{}, c.conflictFault(ctx, up, source, merge.Conflicts)
	}
	before, err := c.Repo.Resolve(ctx, up.Tip+"^{tree}")
	if err != nil {
		return Squash{}, err
	}
	if before[0] == merge.Tree {
		return Squash{}, nothing
	}

	if marked, err := c.Repo.NewConflictMarkers(ctx, up.Tip, merge.Tree); err != nil {
		return Squash{}, err
	} else if len(marked) > 0 && !about.AllowMarkers {
		return Squash{}, fault.New(fault.MergeConflict, "%s adds conflict markers (<<<<<<<) to %s. Nothing was changed.", source.Name, text.Line(text.List(marked, 10), 600)).
			WithHint("Resolve them and commit. If they are meant to be there: collab land %s%s --allow-markers", about.Task, c.LandOptions)
	}

	if err := c.requireSubmodules(ctx, up, merge.Tree); err != nil {
		return Squash{}, err
	}
	if about.Trial {
		id, err := c.Repo.ScratchCommit(ctx, merge.Tree, up.Tip)
		return Squash{Commit: id, Base: up.Tip, Commits: len(delta.Commits)}, err
	}

	commit := git.NewCommit{Tree: merge.Tree, Parent: up.Tip}
	if commit.Author, commit.Message, err = c.describe(ctx, hooks, about, delta); err != nil {
		return Squash{}, err
	}
	if commit.Sign, err = c.Repo.SignsCommits(ctx); err != nil {
		return Squash{}, err
	}
	commit.Sign = commit.Sign || c.Sign
	id, err := c.Repo.CommitTree(ctx, commit)
	if git.ExitCode(err) > 0 {
		err = fault.New(fault.Invalid, "Cannot make the squash commit: %w", err).WithHint("Get `git commit` to work here (name, e-mail, signing key), then run this again.")
	}
	return Squash{Commit: id, Base: up.Tip, Landing: about.Landing, Subject: git.LogEntry{Message: commit.Message}.Subject(), Commits: len(delta.Commits)}, err
}

func (c Code) merge(ctx context.Context, delta Delta, ours, theirs string) (git.Merge, error) {
	merge, err := c.Repo.MergeTree(ctx, delta.base, delta.head)
	if git.ExitCode(err) > 0 && strings.Contains(err.Error(), "unrelated histories") {
		err = c.unrelated(ctx, ours, theirs)
	}
	return merge, err
}

// landAgain is the `land` at work, for a hint that does not know its task.
func (c Code) landAgain() string {
	return strings.TrimSpace("collab land " + strings.TrimSpace(c.LandOptions))
}

func (c Code) conflictFault(ctx context.Context, up Upstream, source Source, files []string) error {
	const mostFiles = 20
	var list strings.Builder
	for _, file := range files[:min(len(files), mostFiles)] {
		fmt.Fprintf(&list, "\n  %s", text.Line(file, 200))
		// The file's name is the point; without its origin the message is still right.
		commits, _ := c.Repo.Log(ctx, git.LogQuery{Include: []string{up.Tip}, Exclude: []string{source.Head}, Touching: []string{file}})
		if origins := origins(commits); len(origins) > 0 {
			fmt.Fprintf(&list, ", changed by %s", text.List(origins, 3))
		}
	}
	if len(files) > mostFiles {
		fmt.Fprintf(&list, "\n  and %d more", len(files)-mostFiles)
	}
	return fault.New(fault.MergeConflict, "%s conflicts with %s in %s. Nothing was changed.%s", source.Name, up.Branch, text.Count(len(files), "file"), list.String()).
		WithHint("On that branch, run `git merge %s`, resolve and commit, then `%s` again.", text.ShellWord(c.Remote+"/"+up.Branch), c.landAgain())
}

// origins names each commit by its task, or by its id if it was not landed for one.
func origins(commits []git.LogEntry) []string {
	var names []string
	for _, commit := range commits {
		name := landings.Short(commit.ID)
		if tasks := landings.TrailerValues(commit.Message, landings.TaskTrailer); len(tasks) > 0 {
			name = text.Line(tasks[0], 64)
		}
		names = append(names, fmt.Sprintf("%s (%s: %s)", name, text.Line(commit.Author.Name, 40), text.Line(commit.Subject(), 50)))
	}
	return slices.Compact(names)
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
	base, _ := c.Repo.MergeBase(ctx, landing.Base, up.Tip)
	return landings.Fate{Overtaken: base == landing.Base}, ctx.Err()
}
