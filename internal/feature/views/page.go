package views

import (
	"bytes"
	"slices"

	"collab/claims"
	"collab/flags"
	"collab/gitstate/tree"
	"collab/internal/domain/overview"
	"collab/internal/domain/page"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
	"collab/internal/runtime/ops"
	"collab/internal/state/team"
)

// writePage runs once for each commit, after its operations. A commit that changes nothing that
// the page shows, such as a renewal or a message, leaves it alone and reads no task for it.
func writePage(_ *ops.Link, tx *tree.Tx, base *tree.View) {
	b, o := pageWithoutTasks(&tx.View)
	if o == nil {
		return
	}
	if base.Exists(page.Path) && claims.Unchanged(&tx.View, base) {
		if _, before := pageWithoutTasks(base); before != nil && bytes.Equal(page.Render(before), page.Render(o)) {
			return
		}
	}
	o.Columns = b.columns(claims.Outline(&tx.View, base, b.Now))
	tx.Put(page.Path, page.Render(o))
}

// pageWithoutTasks looks at the state as nobody, and at the zero time, when no lease has lapsed.
func pageWithoutTasks(v *tree.View) (builder, *overview.Overview) {
	nobody, err := team.NewReader(v, lease.Now{}, team.Identity{})
	if err != nil {
		return builder{}, nil
	}
	b := builder{Reader: nobody, rows: page.Rows}
	o := b.shared()
	o.Needs = overview.FirstAs(waiting(nobody), b.rows, shorten)
	// Newest first: ranking them would walk the task graph in every commit.
	open := list.Keep(b.Flags().All, isOpen)
	slices.Reverse(open)
	o.Flags = overview.FirstAs(open, b.rows, func(flag *flags.Flag) overview.Item { return shorten(b.decision(flag)) })
	return b, o
}
