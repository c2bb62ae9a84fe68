package membership

import (
	"context"
	"path/filepath"
	"slices"

	"collab/gitstate/tree"
	"collab/internal/domain/session"
	"collab/internal/leaf/disk"
	"collab/internal/runtime/ops"
)

// finishCommit adds to each commit what the branch lacks: its home's address, and new Vercel
// roots. Only a push starts a deploy, so the roots need no push of their own.
func finishCommit(l *ops.Link, tx *tree.Tx, _ *tree.View) {
	record, _, err := session.Read(&tx.View)
	if err != nil {
		return
	}
	if record.LacksHome(l.Place()) {
		_ = session.Update(tx, func(record *session.Session) { record.Home = l.Endpoint.String() }) // It has just been read.
	}
	session.StopDeploys(tx, vercelRoots(l.Life, l))
}

// findVercelRoots has the daemon search, so that no write waits for that.
func findVercelRoots(ctx context.Context, call *ops.Call) error {
	vercelRoots(ctx, call.Link)
	return nil
}

// foundRoots are the Vercel roots as of one stamp of the code.
type foundRoots struct {
	Stamp string   `json:"stamp"`
	Roots []string `json:"roots"`
}

// vercelRoots lists the code's Vercel roots, if the state is in the code's repository. It looks
// again only once the code has changed.
func vercelRoots(ctx context.Context, l *ops.Link) []string {
	code := l.Service.Code(ctx, ops.Caller{Repo: l.Service.Repo})
	if !l.IsAt(ctx, code.Remote) {
		return nil
	}
	path, stamp := filepath.Join(l.Dir, "vercel-roots.json"), code.Stamp()
	found := disk.Load[foundRoots](path)
	if found.Stamp == stamp {
		return found.Roots
	}
	if files, err := code.Files(ctx); err == nil {
		found.Roots = session.VercelRoots(slices.Values(files))
	} else if ctx.Err() != nil {
		return found.Roots
	}
	// Code that cannot be listed is tried again at its next change. A lost cache only costs time.
	_ = disk.CacheJSON(path, foundRoots{stamp, found.Roots})
	return found.Roots
}
