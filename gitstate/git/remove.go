package git

import (
	"context"
	"path/filepath"
	"strings"
)

// DeleteRef deletes a ref, unless it has moved from old.
func (r Repo) DeleteRef(ctx context.Context, ref, old string) error {
	return r.briefly(ctx, "update-ref", "-d", ref, old)
}

// Unsaved names what deleting this worktree would lose, other than ignored files. Its submodules
// are clones of its own, so their unpushed commits and stashes count too.
func (r Repo) Unsaved(ctx context.Context) (paths []string, err error) {
	changes, err := r.names(ctx, "", "--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=none")
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		paths = append(paths, change[len("XY "):])
	}
	// Status does not look at files that it was told to assume unchanged.
	flagged, err := r.names(ctx, "", "ls-files", "-z", "-v")
	for _, entry := range flagged {
		if name := entry[len("H "):]; entry[0] != 'H' && r.differs(ctx, name) {
			paths = append(paths, name)
		}
	}
	if err != nil || !present(filepath.Join(r.GitDir, "modules")) {
		return paths, err
	}
	const unpushed = `test -z "$(git rev-list -1 HEAD --branches --not --remotes --tags; git stash list)" || echo "$displaypath"`
	out, err := Command{Dir: r.Top, Args: []string{"submodule", "--quiet", "foreach", "--recursive", unpushed}, Foreign: true}.Run(ctx)
	return append(paths, strings.FieldsFunc(out, func(c rune) bool { return c == '\n' })...), err
}

// differs reports whether a file is there with other content than HEAD's, or cannot be compared.
func (r Repo) differs(ctx context.Context, name string) bool {
	if !present(filepath.Join(r.Top, name)) {
		return false
	}
	found, unread := r.Run(ctx, "hash-object", "--", name)
	committed, err := r.Resolve(ctx, "HEAD:"+name)
	return unread != nil || err != nil || found != committed[0]
}

// RemoteRefs maps the refs of a remote that match some patterns to their objects.
func (r Repo) RemoteRefs(ctx context.Context, remote string, unattended bool, patterns ...string) (map[string]string, error) {
	command := r.Command(append([]string{"ls-remote", "--refs", "--", remote}, patterns...)...)
	command.Unattended = unattended
	out, err := command.Run(ctx)
	refs := map[string]string{}
	for line := range strings.SplitSeq(out, "\n") {
		if id, ref, found := strings.Cut(line, "\t"); found {
			refs[ref] = id
		}
	}
	return refs, err
}
