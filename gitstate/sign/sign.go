// Package sign has system git make a signed commit, since only git knows all the ways that users sign.
package sign

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"collab/gitstate/commits"
	"collab/gitstate/git"
	"collab/gitstate/store"
)

// Commit signs a draft whose tree is in the store, as the repository's configuration says.
func Commit(ctx context.Context, repo git.Repo, objects *store.Store, user git.Person, draft commits.Draft) (store.Object, error) {
	config, err := repo.Config(ctx)
	if err != nil {
		return store.Object{}, err
	}
	scratch, err := objects.Scratch(nil)
	if err != nil {
		return store.Object{}, err
	}
	defer scratch.Remove()
	args, env, err := setup(config, scratch.Dir())
	if err != nil {
		return store.Object{}, err
	}
	args = append(args, "commit-tree", "--gpg-sign", draft.Tree.String())
	if !draft.Parent.IsZero() {
		args = append(args, "-p", draft.Parent.String())
	}
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		env = append(env, role+"NAME="+user.Name, role+"EMAIL="+user.Email, fmt.Sprintf("%sDATE=@%d +0000", role, draft.When.Unix()))
	}
	commit := scratch.Command(args...)
	// The path of a key or a program may be relative to the user's checkout.
	commit.Dir, commit.Env, commit.Stdin = repo.Dir(), append(commit.Env, env...), strings.NewReader(draft.Message)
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

// setup returns the options and variables with which git, in another repository, signs as
// the user's configuration says. It may write a file into dir.
func setup(config git.Config, dir string) (options, env []string, err error) {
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
