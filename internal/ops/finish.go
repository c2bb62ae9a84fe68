package ops

import (
	"context"
	"path/filepath"
	"slices"

	"collab/gitstate"
	"collab/internal/domain/session"
	"collab/internal/leaf/disk"
)

// foundRoots are the Vercel roots as of one stamp of the code.
type foundRoots struct {
	Stamp string   `json:"stamp"`
	Roots []string `json:"roots"`
}

// vercelRoots lists the code's Vercel roots, if the state is in the code's repository. It looks
// again only once the code has changed, and a daemon does so before any write has to.
func (l *link) vercelRoots(ctx context.Context) []string {
	code := codeOf(ctx, l.service, Caller{Repo: l.service.Repo})
	if !l.isAt(ctx, code.Remote) {
		return nil
	}
	path, stamp := filepath.Join(l.dir, "vercel-roots.json"), code.Stamp()
	found, _ := disk.ReadJSON[foundRoots](path) // Without the file, they are looked for.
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

// finishCommit adds to each commit what the branch lacks: its home's address, new Vercel roots, and
// the page. Only a push starts a deploy, so the roots need no push of their own.
func (l *link) finishCommit(tx *gitstate.Tx, base *gitstate.View) {
	record, _, err := session.Read(&tx.View)
	if err != nil {
		return
	}
	if record.LacksHome(l.place()) {
		_ = session.Update(tx, func(record *session.Session) { record.Home = l.endpoint.String() }) // It has just been read.
	}
	session.StopDeploys(tx, l.vercelRoots(l.life))
	writePage(tx, base)
}
