package membership

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"collab/gitstate/git"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/queue"
	"collab/internal/domain/session"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
)

// Remove takes the clone out of its session and deletes its private folder. With consent it also
// deletes a session that has ended from the remote. It is the second half of `clean --all`.
func Remove(ctx context.Context, c *ops.Client, yes bool) (remnants []codebase.Remnant, err error) {
	call, err := c.Open(ctx)
	if err != nil {
		return nil, err
	}
	if call.Participant != nil {
		if _, err := leave(ctx, c, LeaveRequest{All: true}); err != nil {
			return nil, err
		}
	}
	if remnants, err = removeFromRemote(ctx, c, call, yes); err != nil {
		return nil, err
	}
	clone := c.Service.Local
	if clone.Member() != nil { // The caller named another session than the clone's.
		return append(remnants, codebase.Remnant{Path: clone.Dir, Reason: "this clone is still in a session"}), nil
	}
	c.Service.Close() // Nothing may write there afterwards.
	if len(clone.Outbox().Waiting())+len(clone.Outbox().Aside()) == 0 {
		return append(remnants, codebase.Remnant{Path: clone.Dir}), disk.Failure(os.RemoveAll(clone.Dir))
	}
	entries, err := os.ReadDir(clone.Dir)
	for _, entry := range entries {
		if entry.Name() != "outbox" {
			err = errors.Join(err, os.RemoveAll(clone.Path(entry.Name())))
		}
	}
	return append(remnants, codebase.Remnant{Path: clone.Path("outbox"), Reason: "it has writes that never reached the team, which `collab outbox` lists"}), disk.Failure(err)
}

func removeFromRemote(ctx context.Context, c *ops.Client, call *ops.Call, yes bool) ([]codebase.Remnant, error) {
	var ended bool
	var tip string
	call.Caller.Fresh, call.Participant = true, nil
	err := call.Read(ctx, func(r *ops.Reading) error {
		ended, tip = r.Session.Ended(), r.Snapshot.Tip().String()
		return nil
	})
	if fault.Is(err, fault.NoSession) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	state := codebase.Remnant{Branch: call.Link.Branch, Remote: call.Link.Endpoint.String()}
	elsewhere := ""
	if state.Branch != session.DefaultBranch || !call.Link.IsAt(ctx, ops.DefaultRemote) {
		elsewhere = " with --remote " + text.ShellWord(state.Remote) + " --branch " + text.ShellWord(state.Branch)
	}
	code, url := c.Service.Code(ctx, c.Caller), call.Link.Endpoint.PushURL
	code.Attended = c.Confirm != nil
	switch {
	case !ended:
		state.Reason = "the session goes on until a member runs `collab end`"
	case !yes && !c.Agreed("Delete "+state.Branch+" from "+state.Remote+", with all the team's tasks, messages and decisions?"):
		state.Reason = "to delete it for everyone, run `collab clean --all --yes`" + elsewhere
	default:
		// It stays if someone has started the session again since.
		state.Reason = code.DeleteRemote(ctx, url, git.Heads+state.Branch, tip)
	}
	if state.Reason != "" {
		return []codebase.Remnant{state}, ctx.Err()
	}
	return removeScratchRefs(ctx, code, state, url)
}

// removeScratchRefs deletes the refs that only served a session, unless the remote has another.
func removeScratchRefs(ctx context.Context, code codebase.Code, state codebase.Remnant, url string) ([]codebase.Remnant, error) {
	remnants := []codebase.Remnant{state}
	code.Track(ctx, state.Branch, "")
	refs, err := code.Repo.ListRefs(ctx, url, !code.Attended, "refs/collab/*", queue.Branches+"*", git.Heads+session.DefaultBranch)
	if err != nil || refs[git.Heads+session.DefaultBranch] != "" {
		return remnants, err
	}
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		remnants = append(remnants, codebase.Remnant{Branch: strings.TrimPrefix(ref, git.Heads), Remote: state.Remote, Reason: code.DeleteRemote(ctx, url, ref, refs[ref])})
	}
	return remnants, ctx.Err()
}
