package codebase

import (
	"context"
	"errors"
	"os"
	"slices"

	"collab/gitstate/git"
	"collab/internal/domain/landings"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
)

// Description is the part of a squash commit that does not depend on where it lands.
type Description struct {
	Task, Title string
	// Landing is unique to one run of land.
	Landing string
	// Message, if set, is used in place of the commits' own.
	Message string
	// AllowMarkers lets conflict markers through, for files that are meant to have them.
	AllowMarkers bool
	// Trial asks only for the merged result, to verify it: the commit is never pushed.
	Trial bool
}

func (d Description) of(delta Delta) (landings.Squash, git.Person) {
	squash := landings.Squash{Task: d.Task, Title: d.Title, Landing: d.Landing, Message: d.Message, Source: delta.head}
	people := map[string]git.Person{}
	for _, commit := range slices.Backward(delta.Commits) {
		people[commit.Author.String()] = commit.Author
		squash.Commits = append(squash.Commits, landings.Commit{Author: commit.Author.String(), Message: commit.Message, Merge: len(commit.Parents) > 1})
	}
	return squash, people[squash.Author()]
}

// describe writes a squash's message, as the user's commit-msg hook has checked and changed it.
func (c Code) describe(ctx context.Context, hooks git.Hooks, about Description, delta Delta) (author git.Person, message string, err error) {
	squash, author := about.of(delta)
	if other, differs := squash.UnderFirstSubject(); differs && hooks.Has("commit-msg") {
		// A team's rules, such as Conventional Commits, rarely fit a task's title, but its commits have met them.
		quiet := c
		quiet.Output = nil
		if message, err = quiet.commitMsg(ctx, hooks, squash); !fault.Is(err, fault.VerifyFailed) {
			return author, message, err
		}
		squash = other
	}
	message, err = c.commitMsg(ctx, hooks, squash)
	return author, message, err
}

func (c Code) commitMsg(ctx context.Context, hooks git.Hooks, squash landings.Squash) (string, error) {
	if !hooks.Has("commit-msg") {
		return squash.Text(), nil
	}
	file, err := os.CreateTemp("", "collab-message-")
	if err != nil {
		return "", disk.Failure(err)
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.WriteString(squash.Text())
	if err = errors.Join(err, file.Close()); err != nil {
		return "", disk.Failure(err)
	}
	if err := hooks.Run(ctx, "commit-msg", "", c.Output, file.Name()); err != nil {
		return "", hookFault("commit-msg", err, "Give a message that it accepts: "+c.landAgain()+" --message TEXT")
	}
	edited, err := os.ReadFile(file.Name())
	return squash.Sealed(string(edited)), disk.Failure(err)
}
