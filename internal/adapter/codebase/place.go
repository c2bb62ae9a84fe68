package codebase

import (
	"context"

	"collab/gitstate/git"
	"collab/internal/domain/landings"
	"collab/internal/leaf/text"
)

// Place is where a task's commits are pushed.
type Place struct {
	// Remote is a remote's name, or the address of a teammate's fork.
	Remote, Branch string
}

func (p Place) String() string { return text.Redact(p.Remote) + "/" + p.Branch }

// PlaceOf is the task's own branch on the team's remote, unless Places says otherwise.
func (c Code) PlaceOf(task string) Place {
	if place, elsewhere := c.Places[task]; elsewhere {
		return place
	}
	return Place{c.Remote, landings.Branch(task)}
}

// IsOurs reports whether a place is on a remote of this clone, and not in a teammate's fork.
func (c Code) IsOurs(place Place) bool { return place.Remote == c.Remote || place.Remote == c.Fork }

// TaskRef is what to call a task's remote commits in a git command.
func (c Code) TaskRef(up Upstream, task string) string {
	if place := c.PlaceOf(task); c.IsOurs(place) {
		return place.String()
	}
	return up.TaskTip(task)
}

// lookInFork fetches a task's branch from a fork. One that is private or gone must not stop the team.
func (c Code) lookInFork(ctx context.Context, up *Upstream, task string) {
	place := c.PlaceOf(task)
	fork := c
	fork.Remote, fork.Background = place.Remote, c.Background || !c.IsOurs(place)
	listed, err := fork.list(ctx)
	tip := listed.Tips[place.Branch]
	if err == nil && tip != "" {
		err = fork.fetch(ctx, listed.Tips, place.Branch)
	}
	if err != nil {
		tip, up.Unread = "", append(up.Unread, task)
	}
	up.taskTips[task] = tip
}

// MayRemove reports whether a task has a remote branch that is collab's to delete. One with another
// name, or in a teammate's fork, is its owner's.
func (c Code) MayRemove(up Upstream, task string) bool {
	place := c.PlaceOf(task)
	return up.TaskTip(task) != "" && c.IsOurs(place) && place.Branch == landings.Branch(task)
}

// RemoveTaskBranch deletes such a branch if it is still where it was seen, and otherwise says why it stays.
func (c Code) RemoveTaskBranch(ctx context.Context, up Upstream, task string) (reason string) {
	return c.DeleteRemote(ctx, c.PlaceOf(task).Remote, git.Heads+landings.Branch(task), up.TaskTip(task))
}

// AlsoAt reports whether another remote's default branch shares history with this checkout.
func (c Code) AlsoAt(ctx context.Context, remote string) bool {
	c.Remote, c.Base, c.Background = remote, "", true
	up, err := c.Look(ctx)
	if err != nil {
		return false // It has no code, or none that this repository can hold.
	}
	common, _ := c.Repo.MergeBase(ctx, up.Tip, "HEAD")
	return common != ""
}
