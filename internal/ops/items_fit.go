package ops

import (
	"encoding/json"
	"fmt"

	"collab/internal/domain/inbox"
	"collab/internal/leaf/text"
)

// fitted keeps the first items that fit in one output. An item that is too long even alone is
// cut, and says where the rest is; any other is given whole or not at all.
func (r ItemsResult) fitted() ItemsResult {
	const forNotes = 1 << 10
	room, kept := text.MaxOutput-forNotes, 0
	for ; kept < len(r.Items); kept++ {
		item := &r.Items[kept]
		room -= item.sizeWithoutText()
		start, size := text.Fit(item.Text, room)
		if (start != item.Text || room < 0) && kept > 0 {
			break
		}
		if room -= size; start != item.Text {
			item.cut(start)
		}
	}
	r.Items, r.More = r.Items[:kept], r.More+len(r.Items)-kept
	return r
}

func (item *Item) sizeWithoutText() int {
	rest := *item
	rest.Text = ""
	encoded, _ := json.Marshal(rest) // It holds nothing that JSON cannot.
	return len(encoded) + len(",")
}

func (item *Item) cut(start string) {
	whole := "collab log"
	if _, isMessage := inbox.Number(item.ID); isMessage {
		whole = "collab thread " + item.ID
	}
	item.LeftOut = fmt.Sprintf("%d more bytes: `%s` has all of it.", len(item.Text)-len(start), whole)
	item.Text = start
}

// leavingOut says how to get the items that are not listed.
func (r ItemsResult) leavingOut(how string) ItemsResult {
	if r.More > 0 {
		r.LeftOut = fmt.Sprintf("%d more: %s", r.More, how)
	}
	return r
}
