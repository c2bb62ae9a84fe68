package ops

import (
	"bytes"
	"slices"

	"collab/claims"
	"collab/gitstate"
	"collab/internal/domain/overview"
	"collab/internal/domain/page"
	"collab/internal/domain/session"
)

// writePage runs once for each commit, after its operations. A commit that changes nothing that
// the page shows, such as a renewal or a message, leaves it alone and reads no task for it.
func writePage(tx *gitstate.Tx, base *gitstate.View) {
	g, o := pageWithoutTasks(&tx.View)
	if o == nil {
		return
	}
	if base.Exists(page.Path) && claims.Unchanged(&tx.View, base) {
		if _, before := pageWithoutTasks(base); before != nil && bytes.Equal(page.Render(before), page.Render(o)) {
			return
		}
	}
	o.Columns = g.columns(claims.Outline(&tx.View, base, g.Now))
	tx.Put(page.Path, page.Render(o))
}

// pageWithoutTasks looks at the state as nobody, and at the zero time, when no lease has lapsed.
func pageWithoutTasks(v *gitstate.View) (glance, *overview.Overview) {
	record, _, err := session.Read(v)
	if err != nil {
		return glance{}, nil
	}
	g := glance{State: &State{View: v, Session: record}, rows: page.Rows}
	o := g.shared()
	o.Needs = g.waits()
	// Newest first: ranking them would walk the task graph in every commit.
	for _, flag := range slices.Backward(g.openFlags()) {
		o.Flags.Add(g.rows, func() overview.Item { return g.decision(flag) })
	}
	return g, o
}
