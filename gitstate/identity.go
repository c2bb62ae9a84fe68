package gitstate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"collab/gitstate/commits"
	"collab/gitstate/git"
	"collab/gitstate/sign"
	"collab/gitstate/store"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// CommitAs says whose commits are.
type CommitAs string

// Only the default, which the empty value means too, starts no process.
const (
	// AsCollab is the engine's Author, whose address may be made up.
	AsCollab CommitAs = "collab"
	// AsUser is the name and address of the user's own commits.
	AsUser CommitAs = "me"
	// AsUserSigned adds the user's signature.
	AsUserSigned CommitAs = "signed"
)

// Author is who a commit is written as.
type Author struct {
	git.Person
	Machine string
	// Identity may put the user's own name and address in place of these.
	Identity Identity
}

// Identity is how much of themselves the user has agreed to put into commits.
type Identity struct {
	As CommitAs
	// Email, if set, replaces the address in git's configuration.
	Email string
}

func (id Identity) isUser() bool { return id.As == AsUser || id.As == AsUserSigned }

// author is who commits are written as: the user, if they have agreed to that.
func (e *Engine) author(ctx context.Context) (Author, error) {
	author := e.options.Author()
	identity := author.Identity
	if identity.isUser() {
		user, err := e.options.Repo.Committer(ctx, identity.Email)
		if err != nil {
			return Author{}, fault.New(fault.Denied, "commit_as is %s, but git does not know who you are: %s", identity.As, text.Line(err.Error(), 400)).
				WithHint("Set user.name and user.email with `git config`, then run this again.")
		}
		author.Person = user
	}
	return author, nil
}

// makeCommit writes a commit, and signs it if the user has agreed to that. objects are those of its
// tree that the store may lack.
func (e *Engine) makeCommit(ctx context.Context, author Author, draft commits.Draft, objects []store.Object) (store.Object, error) {
	if author.Identity.As != AsUserSigned {
		return draft.Encode(author.String(), author.String()), nil
	}
	if err := e.store.Put(ctx, objects); err != nil {
		return store.Object{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, signingPatience)
	defer cancel()
	signed, err := sign.Commit(ctx, e.options.Repo, e.store, author.Person, draft)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the signing program did not answer within %s", signingPatience)
	}
	if err != nil && !fault.Is(err, fault.LocalDisk) {
		// Denied keeps queued writes queued, and has a command try again with its own environment's keys.
		err = fault.New(fault.Denied, "Cannot sign the commit, so nothing was changed: %s", text.Line(err.Error(), 400)).
			WithHint("collab never asks for a passphrase. Get `git commit -S` to work without one: load your key with `ssh-add`, or unlock it with `echo | gpg --clearsign`.")
	}
	return signed, err
}

// signingPatience ends a signer that waits for a touch or a dialog of its own.
const signingPatience = 15 * time.Second
