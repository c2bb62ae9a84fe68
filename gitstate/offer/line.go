package offer

import (
	"bytes"
	"context"
	"maps"
	"math/bits"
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
	Remote transport.Transport
	Latest Push
	// Build and Machine are this machine's, and Now is its time.
	Build, Machine string
	Now            time.Time
	// Listing is the remote's latest answer.
	Listing transport.Listing
}

// List starts asking the remote for its offers, and returns a function that waits for the answer.
// After a failure there are none.
func List(ctx context.Context, remote transport.Transport) func() transport.Listing {
	answer := sync.OnceValue(func() transport.Listing {
		listing, err := remote.ListOffers(ctx)
		if err != nil {
			return transport.Listing{}
		}
		return listing
	})
	go answer()
	return answer
}

// Ahead counts the machines before this one. One with no offer in this line stands at its end: if
// it pushed at once it would beat the carrier, and end all the others' offers.
func (l *Line) Ahead() int {
	line := l.machines()
	if place := slices.Index(line, l.Machine); place >= 0 {
		return place
	}
	return len(line)
}

// Others counts the machines in line besides this one.
func (l *Line) Others() int { return len(list.Without(l.machines(), l.Machine)) }

// Patience is how long to wait for those ahead, given how long a push and a read take. Behind a
// carrier that has died, the next takes over after one round, and twice as many after each further one.
func (l *Line) Patience(push, read time.Duration) time.Duration {
	const perOffer = 30 * time.Millisecond
	return time.Duration(bits.Len(uint(l.Ahead()))) * (2*push + 4*read + time.Duration(l.Others())*perOffer)
}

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
