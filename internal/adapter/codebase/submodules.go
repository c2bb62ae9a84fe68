package codebase

import (
	"context"
	"strings"

	"collab/gitstate/git"
	"collab/gitstate/git/equip"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// requireSubmodules refuses a tree that moves a submodule to a commit which its repository does not give out.
func (c Code) requireSubmodules(ctx context.Context, up Upstream, tree string) error {
	const submoduleMode = "160000"
	out, err := c.Repo.Run(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", up.Tip, tree, "--")
	if err != nil {
		return err
	}
	for fields := strings.Split(out, "\x00"); len(fields) > 2; fields = fields[2:] {
		// Each change is ":old-mode new-mode old-id new-id status", and then its path.
		change, path := strings.Fields(fields[0]), fields[1]
		if change[1] != submoduleMode {
			continue
		}
		address, err := c.submoduleAddress(ctx, tree, path)
		if err != nil {
			return err
		}
		if err := equip.TryFetch(ctx, c.Repo, address, change[3], !c.Attended); git.ExitCode(err) > 0 {
			return fault.New(fault.Invalid, "The submodule %s is at %s, which cannot be fetched from %s. Nothing was changed.%s",
				text.Line(path, 200), landings.Short(change[3]), text.Line(text.Redact(address), 200), lastLines(err.Error())).
				WithHint("Push that commit (git -C %s push), then run this again.", text.ShellWord(path))
		} else if err != nil {
			return err
		}
	}
	return nil
}

// submoduleAddress is where a new clone would get a submodule from.
func (c Code) submoduleAddress(ctx context.Context, tree, path string) (string, error) {
	out, _ := c.Repo.Run(ctx, "config", "-z", "--blob", tree+":.gitmodules", "--list") // Without the file it has no address.
	values, name := map[string]string{}, ""
	for entry := range strings.SplitSeq(out, "\x00") {
		key, value, _ := strings.Cut(entry, "\n")
		values[key] = value
		if section, isPath := strings.CutSuffix(key, ".path"); isPath && value == path {
			name = section
		}
	}
	address := values[name+".url"]
	if address == "" {
		return "", fault.New(fault.Invalid, "%s is a repository of its own, and .gitmodules does not say where to fetch it. Nothing was changed.", text.Line(path, 200)).
			WithHint("Add it with `git submodule add URL %s`, or take it out with `git rm --cached %[1]s`, and commit.", text.ShellWord(path))
	}
	parent, err := c.Repo.Run(ctx, "ls-remote", "--get-url", "--", c.Remote)
	return landings.SubmoduleAddress(parent, address), err
}
