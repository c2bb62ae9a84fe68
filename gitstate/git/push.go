package git

import (
	"context"
	"strings"

	"collab/internal/leaf/text"
)

// PushRejected is a remote's answer that it did not move the ref.
type PushRejected struct {
	// Stale means that the ref was not where it was expected.
	Stale bool
	Words string
}

func (r *PushRejected) Error() string { return r.Words }

// Anywhere, as the old value of a ref, has a push replace whatever is there.
const Anywhere = "*"

// PushRef moves one ref of a remote from old to commit, or fails. An empty old means that the ref must not
// exist, and an empty commit deletes it. It returns the lines that the host sent. The pre-push hook is the caller's to run.
func (r Repo) PushRef(ctx context.Context, remote, ref, old, commit string, unattended bool) (heard []string, _ error) {
	var said strings.Builder
	force := "--force-with-lease=" + ref + ":" + old
	if old == Anywhere {
		force = "--force"
	}
	command := r.Contact(unattended, "push", "--porcelain", "--no-verify", "--no-follow-tags", force, "--", remote, commit+":"+ref)
	command.Stderr = &said
	out, err := command.Run(ctx)
	for line := range strings.SplitSeq(out, "\n") {
		if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 && fields[0] == "!" && strings.Contains(fields[2], "rejected]") {
			words, _, _ := strings.Cut(strings.ReplaceAll(said.String(), "remote: ", ""), "error: failed to push")
			return nil, &PushRejected{Stale: strings.Contains(fields[2], "(stale info)") || strings.Contains(words, "but expected"), Words: words + fields[2]}
		}
	}
	if ExitCode(err) > 0 && out == "" && deniesPush(said.String()) {
		return nil, &PushRejected{Words: strings.ReplaceAll(said.String(), "remote: ", "")}
	}
	for line := range strings.Lines(said.String()) {
		if words, fromHost := strings.CutPrefix(line, "remote:"); fromHost {
			heard = append(heard, strings.TrimSpace(words))
		}
	}
	return heard, err
}

// deniesPush recognises a host that turns away a user who may only read, before any ref is named.
func deniesPush(said string) bool {
	return text.Mentions(said, "error: 403", "denied to ", "permission denied for writing", "not allowed to push", "not authorized to write", "write access")
}
