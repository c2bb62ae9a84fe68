package ops

import (
	"fmt"
	"slices"
	"time"

	"collab/gitstate/commits"
	"collab/gitstate/tree"
	"collab/internal/leaf/list"
)

// Update is one event from the branch's history.
type Update struct {
	// ID is the commit and the event's place in it.
	ID string `json:"id"`
	tree.Event
	At time.Time `json:"at"`
}

// UpdatesIn returns a commit's events, newest first.
func UpdatesIn(commit *commits.Commit) []Update {
	updates := make([]Update, len(commit.Events))
	for i, event := range commit.Events {
		updates[i] = Update{ID: fmt.Sprintf("%.8s.%d", commit.Hash.String(), i+1), Event: event, At: commit.Time}
	}
	slices.Reverse(updates)
	return updates
}

// History visits the commits that this clone has, newest first, until visit returns false. It
// reports whether the remote has older ones.
func (r *Reading) History(visit func(*commits.Commit) bool) (more bool) {
	return r.Call.Link.Engine.History(r.Snapshot, visit)
}

// MostRecalled is how many commits news and the live views look back through.
const MostRecalled = 2000

// Recall lists the events after a commit, newest first, from what this clone has. partial says
// that the commit was not reached, and that there is older history.
func (r *Reading) Recall(after string) (updates []Update, partial bool) {
	reached, visited := false, 0
	more := r.History(func(commit *commits.Commit) bool {
		reached = commit.Hash.String() == after
		if !reached {
			updates = append(updates, UpdatesIn(commit)...)
		}
		visited++
		return !reached && visited < MostRecalled
	})
	return updates, !reached && (more || visited == MostRecalled)
}

// Updates returns the latest events, at most limit and none before since, oldest first. It fetches
// older history if this clone has too little, unless the remote is out of reach.
func (r *Reading) Updates(limit int, since time.Time) []Update {
	const deepest = 20_000
	for before := -1; ; {
		updates, visited := []Update{}, 0
		more := r.History(func(commit *commits.Commit) bool {
			visited++
			if commit.Time.Before(since) {
				return false
			}
			updates = append(updates, UpdatesIn(commit)...)
			return len(updates) < limit
		})
		worthFetching := more && !r.Age.Stale && visited > before && visited < deepest
		if !worthFetching || r.Call.Link.Engine.Deepen(r.ctx, r.Snapshot, max(4*visited, min(2*limit, 200))) != nil {
			updates = list.First(updates, limit)
			slices.Reverse(updates)
			return updates
		}
		before = visited
	}
}
