package codebase

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"collab/gitstate"
	"collab/gitstate/git"
	"collab/gitstate/store"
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
		return c.Repo.PushRef(ctx, c.Remote, entry.Ref(), git.Anywhere, entry.Commit, !c.Attended)
	}
	err = push()
	if _, answered := errors.AsType[*git.PushRejected](err); err != nil && !answered {
		err = push()
	}
	return entry, err
}

func (c Code) withoutBuilds(ctx context.Context, task string, squash Squash) (string, error) {
	files, err := c.Repo.Run(ctx, "ls-tree", "-r", "-z", "--name-only", "--full-tree", squash.Commit)
	if err != nil {
		return "", err
	}
	tree := gitstate.NewTx()
	session.StopDeploys(tree, session.VercelRoots(strings.SplitSeq(files, "\x00")))
	if err := c.Repo.Unpack(ctx, store.Pack(tree.NewObjects(nil))); err != nil {
		return "", err
	}
	author, err := c.Repo.Committer(ctx, "")
	if err != nil {
		return "", err
	}
	signs, err := c.Repo.SignsCommits(ctx)
	if err != nil {
		return "", err
	}
	message := gitstate.SkipMarks + "Queue " + task + " for landing\n"
	return c.Repo.CommitTree(ctx, git.NewCommit{Tree: tree.Hash().String(), Parent: squash.Commit, Message: message, Author: author, Sign: signs || c.Sign})
}

// Unpublish deletes an entry's ref, unless a later landing of the task has replaced it.
func (c Code) Unpublish(ctx context.Context, entry queue.Entry) error {
	if entry.Commit == "" {
		return nil
	}
	return c.Repo.PushRef(ctx, c.Remote, entry.Ref(), entry.Commit, "", true)
}

// FetchQueued returns those of the entries whose changes are here now. A commit counts only if the
// code's remote has it under the entry's ref: the right to write the state is no right to run code.
func (c Code) FetchQueued(ctx context.Context, entries []queue.Entry) []queue.Entry {
	fetch := func(entries []queue.Entry) bool {
		commits := list.Map(entries, func(entry queue.Entry) string { return entry.Commit })
		if c.Repo.HasWhole(ctx, commits) {
			return true
		}
		return c.Repo.FetchObjects(ctx, c.Remote, list.Map(entries, queue.Entry.Ref), !c.Attended) == nil && c.Repo.HasWhole(ctx, commits)
	}
	var refs map[string]string
	var listing sync.WaitGroup
	listing.Go(func() { refs, _ = c.Repo.ListRefs(ctx, c.Remote, !c.Attended, queue.Refs+"*", queue.Branches+"*") }) // The caller asks again.
	all := fetch(entries)
	listing.Wait()
	listed := list.Keep(entries, func(entry queue.Entry) bool { return refs[entry.Ref()] == entry.Commit })
	// One ref that has just been deleted fails the fetch of all.
	if len(listed) == 0 || all || fetch(listed) {
		return listed
	}
	return nil
}

// HasMoved reports whether a branch of the remote is known to be elsewhere than at a commit.
func (c Code) HasMoved(ctx context.Context, branch, commit string) bool {
	refs, err := c.Repo.ListRefs(ctx, c.Remote, true, git.Heads+branch)
	return err == nil && refs[git.Heads+branch] != commit
}

// Arrival is a commit of a base branch, and the task that it landed, if any.
type Arrival struct {
	queue.Point
	Task, Author, Subject string
}

// Name is the task, or else the commit.
func (a Arrival) Name() string {
	if a.Task != "" {
		return a.Task
	}
	return landings.Short(a.Commit)
}

func (a Arrival) String() string { return fmt.Sprintf("%s (%s: %s)", a.Name(), a.Author, a.Subject) }

// Arrivals lists where a branch has stood since a commit, oldest first, and at most the latest so many.
// since may be empty, or unknown here.
func (c Code) Arrivals(ctx context.Context, tip, since string, most int) ([]Arrival, error) {
	commits, err := c.Repo.Log(ctx, git.LogQuery{Include: []string{"--first-parent", fmt.Sprint("--max-count=", most), tip}, Exclude: list.Without([]string{since}, "")})
	slices.Reverse(commits)
	return list.Map(commits, func(commit git.LogEntry) Arrival {
		arrival := Arrival{Point: queue.Point{Commit: commit.ID, Tree: commit.Tree}, Author: text.Line(commit.Author.Name, 40), Subject: text.Line(commit.Subject(), 72)}
		if tasks := landings.TrailerValues(commit.Message, landings.TaskTrailer); len(tasks) > 0 {
			arrival.Task = text.Line(tasks[0], 64)
		}
		return arrival
	}), err
}
