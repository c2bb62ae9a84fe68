package git

import (
	"context"
	"os"
	"strings"
)

// Heads is the prefix of every branch's ref.
const Heads = "refs/heads/"

// Resolve returns the object id of each revision, or an empty string where there is none.
func (r Repo) Resolve(ctx context.Context, revisions ...string) ([]string, error) {
	out, err := r.Command("cat-file", "--batch-check=%(objectname)").Given(lines("", revisions)).Run(ctx)
	ids := make([]string, len(revisions))
	for i, line := range strings.Split(out, "\n") {
		if i < len(ids) && !strings.Contains(line, " ") {
			ids[i] = line
		}
	}
	return ids, err
}

// SymbolicRef returns the ref that name points at, or an empty string if it points at none.
func (r Repo) SymbolicRef(ctx context.Context, name string) (string, error) {
	return r.lookUp(ctx, "symbolic-ref", "--quiet", name)
}

// SetRef points a ref at an object; an empty id deletes it.
func (r Repo) SetRef(ctx context.Context, ref, id, reason string) error {
	args := []string{"update-ref", "-m", reason, ref, id}
	if id == "" {
		args = []string{"update-ref", "-d", ref}
	}
	return r.briefly(ctx, args...)
}

// ListRefs asks a remote where the refs that match some patterns point.
func (r Repo) ListRefs(ctx context.Context, remote string, unattended bool, patterns ...string) (map[string]string, error) {
	out, err := r.Contact(unattended, append([]string{"ls-remote", "--refs", "--", remote}, patterns...)...).Run(ctx)
	refs := map[string]string{}
	for line := range strings.SplitSeq(out, "\n") {
		if id, ref, found := strings.Cut(line, "\t"); found {
			refs[ref] = id
		}
	}
	return refs, err
}

// RemoteBranches is what a remote advertises.
type RemoteBranches struct {
	// Default is the branch that the remote's HEAD names, and empty if that has no commits.
	Default string
	Tips    map[string]string
}

// ListRemote asks a remote for its default branch and the tips of its branches.
func (r Repo) ListRemote(ctx context.Context, remote string, unattended bool) (RemoteBranches, error) {
	command := r.Contact(unattended, "ls-remote", "--symref", "--", remote, "HEAD", Heads+"*")
	out, err := command.Run(ctx)
	if err != nil && strings.Contains(err.Error(), "info/refs not valid") {
		err = ErrNotAServer
	} else if err == nil && out == "" {
		if url, _ := r.Run(ctx, "ls-remote", "--get-url", "--", remote); strings.HasPrefix(url, "http://") || strings.HasPrefix(url, "https://") {
			out, err = command.RunOverHTTP(ctx, os.TempDir())
		}
	}
	branches := RemoteBranches{Tips: map[string]string{}}
	for line := range strings.SplitSeq(out, "\n") {
		value, ref, _ := strings.Cut(line, "\t")
		if target, symbolic := strings.CutPrefix(value, "ref: "+Heads); symbolic && ref == "HEAD" {
			branches.Default = target
		} else if name, isBranch := strings.CutPrefix(ref, Heads); isBranch && !symbolic {
			branches.Tips[name] = value
		}
	}
	return branches, err
}

// FetchObjects fetches the history of some refs and moves none here, so that any number of
// worktrees can do it at once.
func (r Repo) FetchObjects(ctx context.Context, remote string, refs []string, unattended bool) error {
	return r.Contact(unattended, "-c", noHooks, "fetch", "--quiet", "--refmap=", "--no-tags", "--no-prune", "--no-write-fetch-head",
		"--no-auto-gc", "--no-recurse-submodules", "--stdin", "--", remote).Given(lines("", refs)).Do(ctx)
}
