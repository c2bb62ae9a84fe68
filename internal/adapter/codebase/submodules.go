package codebase

import (
	"context"
	"strings"

	"collab/gitstate/git"
	"collab/gitstate/git/equip"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// requireFetchable refuses a change that moves a submodule to a commit which its repository does not give out.
func (c Code) requireFetchable(ctx context.Context, tree string, change git.Change) error {
	if change.Submodule == "" {
		return nil
	}
	address, err := c.submoduleAddress(ctx, tree, change.Path)
	if err != nil {
		return err
	}
	err = equip.TryFetch(ctx, c.Repo, address, change.Submodule, !c.Attended)
	if git.ExitCode(err) > 0 {
		return fault.New(fault.Invalid, "The submodule %s is at %s, which cannot be fetched from %s. Nothing was changed.%s",
			text.Line(change.Path, 200), landings.Short(change.Submodule), text.Line(text.Redact(address), 200), text.Excerpt(err.Error())).
			WithHint("Push that commit (git -C %s push), then run this again.", text.ShellWord(change.Path))
	}
	return err
}

// submoduleAddress is where a new clone would get a submodule from.
func (c Code) submoduleAddress(ctx context.Context, tree, path string) (string, error) {
	modules := c.Repo.CommittedConfig(ctx, tree, ".gitmodules")
	found := list.Find(modules, func(setting git.Setting) bool {
		return strings.HasSuffix(setting.Key, ".path") && setting.Value == path
	})
	address := modules.Get(strings.TrimSuffix(found.Key, "path") + "url")
	if address == "" {
		return "", fault.New(fault.Invalid, "%s is a repository of its own, and .gitmodules does not say where to fetch it. Nothing was changed.", text.Line(path, 200)).
			WithHint("Add it with `git submodule add URL %s`, or take it out with `git rm --cached %[1]s`, and commit.", text.ShellWord(path))
	}
	parent, err := c.Repo.Run(ctx, "ls-remote", "--get-url", "--", c.Remote)
	return landings.SubmoduleAddress(parent, address), err
}
