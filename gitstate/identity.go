package gitstate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"collab/gitstate/git"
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

// makeCommit writes a commit as author, or as the user if they have agreed to that.
func (e *Engine) makeCommit(ctx context.Context, author Author, draft draftCommit) (store.Object, error) {
	identity := author.Identity
	if identity.isUser() {
		user, err := e.options.Repo.Committer(ctx, identity.Email)
		if err != nil {
			return store.Object{}, fault.New(fault.Denied, "commit_as is %s, but git does not know who you are: %s", identity.As, text.Line(err.Error(), 400)).
				WithHint("Set user.name and user.email with `git config`, then run this again.")
		}
		author.Name, author.Email = user.Name, user.Email
	}
	if identity.As != AsUserSigned {
		return encodeCommit(draft.tree, draft.parent, author, draft.when, draft.message), nil
	}
	if err := e.store.Put(ctx, draft.objects); err != nil {
		return store.Object{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, signingPatience)
	defer cancel()
	signed, err := e.sign(ctx, author, draft)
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

// sign has system git make the commit, since only git knows all the ways that users sign.
func (e *Engine) sign(ctx context.Context, author Author, draft draftCommit) (store.Object, error) {
	config, err := e.options.Repo.Config(ctx)
	if err != nil {
		return store.Object{}, err
	}
	scratch, err := e.store.Scratch(nil, nil)
	if err != nil {
		return store.Object{}, err
	}
	defer scratch.Remove()
	args, env, err := signingSetup(config, scratch.Dir())
	if err != nil {
		return store.Object{}, err
	}
	args = append(args, "commit-tree", "--gpg-sign", draft.tree.String())
	if !draft.parent.IsZero() {
		args = append(args, "-p", draft.parent.String())
	}
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		env = append(env, role+"NAME="+author.Name, role+"EMAIL="+author.Email, fmt.Sprintf("%sDATE=@%d +0000", role, draft.when.Unix()))
	}
	commit := scratch.Command(args...)
	// The path of a key or a program may be relative to the user's checkout.
	commit.Dir, commit.Env, commit.Stdin = e.options.Repo.Dir(), append(commit.Env, env...), strings.NewReader(draft.message)
	id, err := commit.Run(ctx)
	if err != nil {
		return store.Object{}, err
	}
	var data strings.Builder
	read := scratch.Command("cat-file", "commit", id)
	read.Stdout = &data
	_, err = read.Run(ctx)
	return store.NewObject(plumbing.CommitObject, []byte(data.String())), err
}

// quietGPG stands in for GnuPG, to which git passes no options. Its agent would otherwise ask for
// the passphrase on the user's desktop, or in a terminal that is in use.
const quietGPG = "#!/bin/sh\nexec \"$COLLAB_GPG\" --batch --pinentry-mode error \"$@\"\n"

// signingSetup returns the options and variables with which git, in another repository, signs as
// the user's configuration says. It may write a file into dir.
func signingSetup(config git.Config, dir string) (options, env []string, err error) {
	options = []string{"-c", "i18n.commitEncoding=UTF-8"}
	format := cmp.Or(config.Get("gpg.format"), "openpgp")
	programKey := "gpg." + format + ".program"
	program := map[string]string{"openpgp": "gpg", "x509": "gpgsm"}[format]
	for _, setting := range config {
		if setting.Key == "user.signingkey" || strings.HasPrefix(setting.Key, "gpg.") {
			options = append(options, "-c", setting.Key+"="+setting.Value)
		}
		if setting.Key == programKey || setting.Key == "gpg.program" && format == "openpgp" {
			program = setting.Value
		}
	}
	if !strings.HasPrefix(filepath.Base(program), "gpg") {
		return options, nil, nil
	}
	if rest, inHome := strings.CutPrefix(program, "~/"); inHome {
		home, _ := os.UserHomeDir() // Without one, the error names the program.
		program = filepath.Join(home, rest)
	}
	script := filepath.Join(dir, "quiet-gpg")
	return append(options, "-c", programKey+"="+script), []string{"COLLAB_GPG=" + program}, os.WriteFile(script, []byte(quietGPG), 0o700)
}
