package gitstate

import (
	"context"
	"slices"
	"time"

	"collab/gitstate/commits"
	"collab/gitstate/store"
	"collab/internal/leaf/list"
	"collab/internal/leaf/proc"
)

// lostRaces is one run of lost races, for writes that no teammate carries.
//
// Only one writer can win each tip, so a crowd that retries at once wastes all its pushes but
// one. After a second loss, machines therefore queue in the order of their ids, starting after
// the last winner. The first two in line push, so that the loser learns the next tip from its
// rejection; the others watch the tip until their turn comes or the branch goes still.
type lostRaces struct {
	losses int
	// fetchTook is the quickest fetch, which is about one round trip.
	fetchTook time.Duration
	// queued counts the rounds spent in line, each of which moves this machine up at least one place.
	queued int
	// watched is the tip at the latest round, and waitOver says that this machine waits no more.
	watched  store.Hash
	waitOver bool
	// crowded says that other machines have been seen with offers, and lineAt is the tip at the latest look.
	// yielded says that this machine had no offer in line then.
	crowded, yielded bool
	lineAt           store.Hash
}

// giveWay waits if it is another machine's turn, and then reports that the state must be read again.
func (l *loop) giveWay(ctx context.Context, base *Snapshot, justLost bool) bool {
	const crowdLosses, carryingFailed, pushers, nearFront = 2, 6, 2, 5
	c, pushTook := &l.races, l.writer.pace.Took
	if l.options.Peers == nil || base == nil || c.waitOver || c.crowded && c.losses < carryingFailed {
		return false
	}
	if c.losses == 0 && l.writer.pace.StarvesOthers() && len(l.options.Peers(base.View())) > 1 {
		// A winner needs no fetch, so without a pause it would beat every other machine for ever.
		l.writer.pace.Pause(ctx)
		return true
	}
	if c.losses < crowdLosses || !justLost && c.queued == 0 {
		return false
	}
	peers := l.options.Peers(base.View())
	place := min(l.place(base, peers), len(peers)-c.queued)
	if c.waitOver = place < pushers || base.Tip() == c.watched; c.waitOver {
		return false
	}
	c.queued, c.watched, l.stale = c.queued+1, base.Tip(), true
	// A fetch takes about as long as a round, so once it falls just after a winner's push, it stays there.
	wait := c.fetchTook / 10
	if justLost {
		wait = c.fetchTook / 3
	}
	if place > nearFront {
		wait += pushTook + c.fetchTook
	}
	proc.Sleep(ctx, wait)
	return true
}

// place counts the machines ahead of this one that have not won since the first loss.
func (l *loop) place(base *Snapshot, peers []string) int {
	me, recent := l.options.Author().Machine, l.races.losses+l.races.queued
	won := map[string]bool{}
	l.History(base, func(commit *commits.Commit) bool {
		won[commit.Machine] = true
		recent--
		return recent > 0
	})
	ring := list.Union([]string{me, base.Commit.Machine}, peers)
	start, ahead := slices.Index(ring, base.Commit.Machine), 0
	for i := start + 1; ring[i%len(ring)] != me; i++ {
		if !won[ring[i%len(ring)]] {
			ahead++
		}
	}
	return ahead
}
