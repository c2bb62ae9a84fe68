package codebase

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"collab/gitstate/commits"
	"collab/gitstate/git"
	"collab/gitstate/store"
	"collab/gitstate/tree"
	"collab/internal/domain/landings"
	"collab/internal/domain/queue"
	"collab/internal/domain/session"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// Publish puts a squash commit where those behind it in the queue can fetch it, and returns the entry
// with its commit. On a host that takes only branches, that is a child of the squash with no code in
// it, whose message and files keep builds and deploys from starting.
func (c Code) Publish(ctx context.Context, entry queue.Entry, squash Squash) (_ queue.Entry, err error) {
	entry.Commit = squash.Commit
	if entry.OnBranch {
		if entry.Commit, err = c.withoutBuilds(ctx, entry.Task, squash); err != nil {
			return entry, err
		}
	}
	push := func() error {
		_, err := c.Repo.PushRef(ctx, c.Remote, entry.Ref(), git.Anywhere, entry.Commit, !c.Attended)
		return err
	}
	err = push()
	if _, answered := errors.AsType[*git.PushRejected](err); err != nil && !answered {
		err = push()
	}
	return entry, err
}

func (c Code) withoutBuilds(ctx context.Context, task string, squash Squash) (string, error) {
	files, err := c.Repo.Files(ctx, squash.Commit)
	if err != nil {
		return "", err
	}
	tree := tree.NewTx()
	session.StopDeploys(tree, session.VercelRoots(slices.Values(files)))
	if err := c.Repo.Unpack(ctx, store.Pack(tree.NewObjects(nil))); err != nil {
		return "", err
	}
	author, err := c.Repo.Committer(ctx, "")
	if err != nil {
		return "", err
	}
	message := commits.SkipMarks + "Queue " + task + " for landing\n"
	return c.Repo.CommitTree(ctx, git.NewCommit{Tree: tree.Hash().String(), Parent: squash.Commit, Message: message, Author: author, Sign: c.Sign})
}

// FetchQueued returns those of the entries whose changes are here now. A commit counts only if the
// code's remote has it under the entry's ref: the right to write the state is no right to run code.
func (c Code) FetchQueued(ctx context.Context, entries []queue.Entry) []queue.Entry {
	fetch := func(entries []queue.Entry) bool {
		refs := map[string]string{}
		for _, entry := range entries {
			refs[entry.Ref()] = entry.Commit
		}
		return c.obtain(ctx, refs) == nil
	}
	var refs map[string]string
	var listing sync.WaitGroup
	listing.Go(func() { refs, _ = c.Repo.ListRefs(ctx, c.Remote, !c.Attended, queue.Refs+"*", queue.Branches+"*") }) // The caller asks again.
	all := fetch(entries)
	listing.Wait()
	listed := list.Keep(entries, func(entry queue.Entry) bool { return refs[entry.Ref()] == entry.Commit })
	// One ref that has just been deleted fails the fetch of all.
	if all || fetch(listed) {
		return listed
	}
	return nil
}

// HasMoved reports whether a branch of the remote is known to be elsewhere than at a commit.
func (c Code) HasMoved(ctx context.Context, branch, commit string) bool {
	refs, err := c.Repo.ListRefs(ctx, c.Remote, true, git.Heads+branch)
	return err == nil && refs[git.Heads+branch] != commit
}

// Arrival is a commit of a base branch. Its name is that of the task that it landed, or else its id.
type Arrival struct {
	queue.Point
	Name, Author, Subject string
}

func (a Arrival) String() string { return fmt.Sprintf("%s (%s: %s)", a.Name, a.Author, a.Subject) }

// Arrivals lists where a branch has stood since a commit, oldest first, and at most the latest so many.
// since may be empty, or unknown here.
func (c Code) Arrivals(ctx context.Context, tip, since string, most int) ([]Arrival, error) {
	commits, err := c.Repo.Log(ctx, git.LogQuery{Include: []string{"--first-parent", fmt.Sprint("--max-count=", most), tip}, Exclude: list.Without([]string{since}, "")})
	slices.Reverse(commits)
	return list.Map(commits, arrivalOf), err
}

func arrivalOf(commit git.LogEntry) Arrival {
	arrival := Arrival{Point: queue.Point{Commit: commit.ID, Tree: commit.Tree}, Name: landings.Short(commit.ID), Author: text.Line(commit.Author.Name, 40), Subject: text.Line(commit.Subject(), 72)}
	if tasks := landings.TrailerValues(commit.Message, landings.TaskTrailer); len(tasks) > 0 {
		arrival.Name = text.Line(tasks[0], 64)
	}
	return arrival
}
