package git

import (
	"context"
	"strings"
)

// Person is a commit's author.
type Person struct {
	Name, Email string
}

func (p Person) String() string { return p.Name + " <" + p.Email + ">" }

// NewCommit describes a commit that the user makes.
type NewCommit struct {
	Tree, Parent, Message string
	Author                Person
	// Sign has it signed even if the user's configuration does not sign every commit.
	Sign bool
}

// CommitTree writes a commit and moves no ref.
func (r Repo) CommitTree(ctx context.Context, commit NewCommit) (string, error) {
	signsAll, err := r.Run(ctx, "config", "--type=bool", "--default=false", "commit.gpgSign")
	if err != nil {
		return "", err
	}
	command := r.Command("commit-tree", "-p", commit.Parent, commit.Tree).Given(commit.Message)
	if commit.Sign || signsAll == "true" {
		command.Args = append(command.Args, "--gpg-sign")
	}
	return command.With("GIT_AUTHOR_NAME="+commit.Author.Name, "GIT_AUTHOR_EMAIL="+commit.Author.Email).Run(ctx)
}

// ScratchCommit writes a commit that only serves as input to a merge. It needs no identity, and
// the same arguments give the same object.
func (r Repo) ScratchCommit(ctx context.Context, tree string, parents ...string) (string, error) {
	command := r.Command("commit-tree", "-m", "scratch", tree)
	for _, parent := range parents {
		command.Args = append(command.Args, "-p", parent)
	}
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		command = command.With(role+"NAME=collab", role+"EMAIL=collab@invalid", role+"DATE=@4000000000 +0000")
	}
	return command.Run(ctx)
}

// Committer is who the user's own commits are by, with another address if email is set. It fails
// where git would guess from the machine's name.
func (r Repo) Committer(ctx context.Context, email string) (Person, error) {
	command := r.Command("-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT")
	if email != "" {
		command = command.With("GIT_COMMITTER_EMAIL=" + email)
	}
	ident, err := command.Run(ctx)
	name, rest, _ := strings.Cut(ident, " <")
	email, _, _ = strings.Cut(rest, ">")
	return Person{Name: name, Email: email}, err
}
