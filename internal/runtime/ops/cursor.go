package ops

import (
	"cmp"

	"collab/internal/domain/inbox"
	"collab/internal/leaf/disk"
	"collab/internal/state/local"
)

// Cursor brings the calling agent's cursor up to date, and returns it.
func (r *Reading) Cursor() local.Cursor {
	cursor, _ := r.MoveCursor(func(*local.Cursor) {}) // If it cannot be stored, the work is only done again.
	return cursor
}

// MoveCursor brings the cursor up to date and changes it, under a lock. The result is of use even
// if it could not be stored.
func (r *Reading) MoveCursor(move func(*local.Cursor)) (result local.Cursor, err error) {
	advance := func(cursor *local.Cursor) error {
		// Another call may have moved the cursor along a newer state than this one.
		if latest, _ := r.Call.Link.Engine.Cached(); cursor.Index.Scanned <= inbox.Last(r.View) || latest.Tip() == r.Snapshot.Tip() {
			cursor.Index.CatchUp(r.View, r.Recipient())
		}
		cursor.NewsTip = cmp.Or(cursor.NewsTip, r.Call.Slot.FirstTip, r.Snapshot.Tip().String())
		move(cursor)
		result = *cursor
		return r.View.Err()
	}
	err = disk.TryUpdate(r.Call.Service.Local.CursorPath(r.Call.Slot.Key), advance)
	if err != nil && result.NewsTip == "" {
		_ = advance(&local.Cursor{})
	}
	return result, err
}
