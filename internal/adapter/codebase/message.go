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

// describe adds the branch's commits to a squash, and says who its author is.
func (d Delta) describe(squash landings.Squash) (landings.Squash, git.Person) {
	squash.Source = d.head
	people := map[string]git.Person{}
	for _, commit := range slices.Backward(d.Commits) {
		people[commit.Author.String()] = commit.Author
		squash.Commits = append(squash.Commits, landings.Commit{Author: commit.Author.String(), Message: commit.Message, Merge: len(commit.Parents) > 1})
	}
	return squash, people[squash.Author()]
}

// commitFor writes a commit that stands for a branch's own, with their author and a message made of theirs.
func (c Code) commitFor(ctx context.Context, hooks git.Hooks, about landings.Squash, delta Delta, tree, parent string) (id, message string, err error) {
	about, author := delta.describe(about)
	if message, err = c.message(ctx, hooks, about); err != nil {
		return "", "", err
	}
	id, err = c.Repo.CommitTree(ctx, git.NewCommit{Tree: tree, Parent: parent, Message: message, Author: author, Sign: c.Sign})
	if git.ExitCode(err) > 0 {
		err = fault.New(fault.Invalid, "Cannot make the squash commit: %w", err).WithHint("Get `git commit` to work here (name, e-mail, signing key), then run this again.")
	}
	return id, message, err
}

// message writes a squash's message, as the user's commit-msg hook has checked and changed it.
func (c Code) message(ctx context.Context, hooks git.Hooks, squash landings.Squash) (string, error) {
	if !hooks.Has("commit-msg") {
		return squash.Text(), nil
	}
	if other, differs := squash.UnderFirstSubject(); differs {
		// A team's rules, such as Conventional Commits, rarely fit a task's title, but its commits have met them.
		quiet := c
		quiet.Output = nil
		if message, err := quiet.commitMsg(ctx, hooks, squash); !fault.Is(err, fault.VerifyFailed) {
			return message, err
		}
		squash = other
	}
	return c.commitMsg(ctx, hooks, squash)
}

func (c Code) commitMsg(ctx context.Context, hooks git.Hooks, squash landings.Squash) (string, error) {
	file, err := os.CreateTemp("", "collab-message-")
	if err != nil {
		return "", disk.Failure(err)
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.WriteString(squash.Text())
	if err = errors.Join(err, file.Close()); err != nil {
		return "", disk.Failure(err)
	}
	if err := c.runHook(ctx, hooks, "commit-msg", "", file.Name()); err != nil {
		return "", hookFault("commit-msg", err, "Give a message that it accepts: collab land"+c.LandOptions+" --message TEXT")
	}
	edited, err := os.ReadFile(file.Name())
	return squash.Sealed(string(edited)), disk.Failure(err)
}
