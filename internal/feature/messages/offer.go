package messages

import (
	"strings"

	"collab/internal/domain/inbox"
	"collab/internal/leaf/disk"
	"collab/internal/runtime/ops"
	"collab/internal/state/team"
)

// offerID begins the id of the item that says there is work. Like any news, it needs no acknowledging.
const offerID = "ready."

func isOffer(id string) bool { return strings.HasPrefix(id, offerID) }

// offer returns an item if there is work that the caller has not been told of. told notes that it now has.
func offer(r *ops.Reading, told bool) (items []Item) {
	// Apart from the cursor, which every hook reads, since it grows with the backlog. If it cannot
	// be stored, the agent is only told again.
	_ = disk.TryUpdate(r.Call.Service.Local.CursorPath("offers "+r.Call.Slot.Key), func(known *team.Offers) error {
		found, ifUntold, ifTold := r.Offer(*known)
		*known = ifUntold
		if told {
			*known = ifTold
		}
		if found != nil {
			items = []Item{{
				ID: offerID + found.Task, Kind: team.UnblockedEvent, From: "collab", Text: found.Text, At: r.Now.Second(), Subject: found.Task,
				Wakes: true, rank: inbox.RankUnblocked,
			}}
		}
		return r.View.Err()
	})
	return items
}
