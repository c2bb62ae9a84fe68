package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"collab/internal/leaf/disk"
)

// DeleteRef deletes a ref, unless it has moved from old.
func (r Repo) DeleteRef(ctx context.Context, ref, old string) error {
	return r.briefly(ctx, "update-ref", "-d", ref, old)
}

// Unsaved names what deleting this worktree would lose, other than ignored files. Its submodules
// are clones of its own, so their unpushed commits and stashes count too.
func (r Repo) Unsaved(ctx context.Context) (paths []string, err error) {
	work, err := r.status(ctx, "none")
	if err != nil {
		return nil, err
	}
	paths = slices.Concat(work.Modified, work.Untracked)
	// Status does not look at files that it was told to assume unchanged.
	flagged, err := r.Command("ls-files", "-z", "-v").names(ctx)
	for _, entry := range flagged {
		if name := entry[len("H "):]; entry[0] != 'H' && r.differs(ctx, name) {
			paths = append(paths, name)
		}
	}
	if err != nil || !disk.Exists(filepath.Join(r.GitDir, "modules")) {
		return paths, err
	}
	const unpushed = `test -z "$(git rev-list -1 HEAD --branches --not --remotes --tags; git stash list)" || echo "$displaypath"`
	out, err := Command{Dir: r.Top, Args: []string{"submodule", "--quiet", "foreach", "--recursive", unpushed}, Foreign: true}.Run(ctx)
	return append(paths, strings.FieldsFunc(out, func(c rune) bool { return c == '\n' })...), err
}

// differs reports whether a file is there with other content than HEAD's, or cannot be compared.
func (r Repo) differs(ctx context.Context, name string) bool {
	if !disk.Exists(filepath.Join(r.Top, name)) {
		return false
	}
	found, unread := r.Run(ctx, "hash-object", "--", name)
	committed, err := r.Resolve(ctx, "HEAD:"+name)
	return unread != nil || err != nil || found != committed[0]
}
