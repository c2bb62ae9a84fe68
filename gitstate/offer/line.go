package offer

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/internal/leaf/list"
)

// Line is the machines that lost the race against one push, in the order of their offers' hashes.
// The first carries the others.
//
// The listing must be asked for only once the branch is known to have left Latest.Old. An owner that has deleted its
// offer, and then seen the branch unmoved, relies on that.
type Line struct {
	Remote transport.Offers
	Latest Push
	// Build and Machine are this machine's, and Now is its time.
	Build, Machine string
	Now            time.Time
	// Listing is the remote's latest answer.
	Listing transport.Listing
}

// List starts asking the remote for its offers, and returns a function that waits for the answer.
// After a failure there are none.
func List(ctx context.Context, remote transport.Offers) func() transport.Listing {
	answer := make(chan transport.Listing, 1)
	go func() {
		listing, err := remote.ListOffers(ctx)
		if err != nil {
			listing = transport.Listing{}
		}
		answer <- listing
	}()
	return sync.OnceValue(func() transport.Listing { return <-answer })
}

// Ahead counts the machines before this one. One whose own offer is missing has nothing to wait for.
func (l *Line) Ahead() int { return max(slices.Index(l.machines(), l.Machine), 0) }

// Overtaken reports whether the listing was for another tip: a later one, or a lagging replica's.
func (l *Line) Overtaken() bool { return !l.Listing.Shows(l.Latest.New) }

func (l *Line) machines() []string {
	refs, wanted := l.Listing.Refs, markFor(l.Build, l.Latest.Old.String())
	line := list.Keep(slices.Collect(maps.Keys(refs)), func(machine string) bool {
		return markOf(refs[machine]) == wanted && !slices.Contains(l.Latest.Machines, machine)
	})
	slices.SortFunc(line, func(a, b string) int {
		first, second := refs[a], refs[b]
		return bytes.Compare(first[:], second[:])
	})
	return line
}

// Collect loads the others' offers, but for those that are to be ignored. It lists again while it
// loads, for as long as more arrive: whoever is left out needs two further rounds. If polite, it
// stops once another machine turns out to be ahead.
func (l *Line) Collect(ctx context.Context, polite bool) (offers []*Offer) {
	const mostListings, mostOffers = 5, 200
	seen := map[string]bool{l.Machine: true}
	for range mostListings {
		machines := list.First(list.Keep(l.machines(), func(machine string) bool { return !seen[machine] }), mostOffers-len(offers))
		if len(machines) == 0 || l.Overtaken() || polite && l.Ahead() > 0 {
			break
		}
		for _, machine := range machines {
			seen[machine] = true
		}
		next := List(ctx, l.Remote)
		offers = append(offers, l.load(ctx, machines)...)
		l.Listing = next()
	}
	return offers
}

func (l *Line) load(ctx context.Context, machines []string) (offers []*Offer) {
	listing := l.Listing
	// What cannot be loaded is left to its owner.
	all, _ := listing.Load(ctx, list.Map(machines, func(machine string) store.Hash { return listing.Refs[machine] }))
	objects := map[store.Hash]store.Object{}
	for _, object := range all {
		objects[object.Hash] = object
	}
	for _, machine := range machines {
		o, err := find(objects, listing.Refs[machine])
		if err == nil && o.Machine == machine && l.Now.Sub(o.Time).Abs() <= MaxAge {
			offers = append(offers, o)
		}
	}
	return offers
}
