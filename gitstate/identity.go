package gitstate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"collab/gitstate/commits"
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
	Name, Email, Machine string
	// Identity may put the user's own name and address in place of these.
	Identity Identity
}

func (a Author) String() string { return fmt.Sprintf("%s <%s>", a.Name, a.Email) }

// Identity is how much of themselves the user has agreed to put into commits.
type Identity struct {
	As CommitAs
	// Email, if set, replaces the address in git's configuration.
	Email string
}

func (id Identity) isUser() bool { return id.As == AsUser || id.As == AsUserSigned }

// draftCommit is a commit that has no author yet.
type draftCommit struct {
	tree, parent store.Hash
	when         time.Time
	message      string
	// objects are those of the tree that the store may lack.
	objects []store.Object
}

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
		author.Name, author.Email = user.Name, user.Email
	}
	return author, nil
}

// makeCommit writes a commit, and signs it if the user has agreed to that.
func (e *Engine) makeCommit(ctx context.Context, author Author, draft draftCommit) (store.Object, error) {
	if author.Identity.As != AsUserSigned {
		return commits.Encode(draft.tree, draft.parent, author.String(), author.String(), draft.when, draft.message), nil
	}
	if err := e.store.Put(ctx, draft.objects); err != nil {
		return store.Object{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, signingPatience)
	defer cancel()
	signed, err := sign.Commit(ctx, e.options.Repo, e.store, sign.Draft{
		Tree: draft.tree, Parent: draft.parent, Name: author.Name, Email: author.Email, When: draft.when, Message: draft.message,
	})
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
