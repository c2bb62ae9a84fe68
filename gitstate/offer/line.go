package offer

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"time"

	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/internal/leaf/list"
)

// Line is the machines that lost the race against one push, in the order of their offers' hashes.
// The first carries the others.
//
// It must be read only after that push is known to have happened. An owner that has deleted its
// offer, and then seen the branch unmoved, relies on that.
type Line struct {
	Remote transport.Offers
	Latest Push
	// Build and Machine are this machine's, and Now is its time.
	Build, Machine string
	Now            time.Time

	listing transport.Listing
}

// Read asks the remote who is in line. It returns how many are ahead of this machine, and how many
// there are besides it. A machine whose own offer is missing has nothing to wait for.
func (l *Line) Read(ctx context.Context) (ahead, others int, err error) {
	if l.listing, err = l.Remote.ListOffers(ctx); err != nil {
		return 0, 0, err
	}
	line := l.machines()
	return max(slices.Index(line, l.Machine), 0), len(list.Without(line, l.Machine)), nil
}

// Overtaken reports whether the listing was for another tip: a later one, or a lagging replica's.
func (l *Line) Overtaken() bool { return !l.listing.Shows(l.Latest.New) }

func (l *Line) machines() []string {
	refs, wanted := l.listing.Refs, markFor(l.Build, l.Latest.Old.String())
	line := list.Keep(slices.Collect(maps.Keys(refs)), func(machine string) bool {
		return markOf(refs[machine]) == wanted && !slices.Contains(l.Latest.Machines, machine)
	})
	slices.SortFunc(line, func(a, b string) int {
		first, second := refs[a], refs[b]
		return bytes.Compare(first[:], second[:])
	})
	return line
}

// Collect loads the others' offers, but for those that are to be ignored. In a crowd it lists again
// while it loads, for as long as more arrive: whoever is left out needs two further rounds.
func (l *Line) Collect(ctx context.Context) (offers []*Offer) {
	const mostListings, crowd, mostOffers = 5, 2, 200
	seen := map[string]bool{l.Machine: true}
	for range mostListings {
		listing := l.listing
		machines := list.First(list.Keep(l.machines(), func(machine string) bool { return !seen[machine] }), mostOffers-len(offers))
		if len(machines) == 0 || l.Overtaken() {
			break
		}
		for _, machine := range machines {
			seen[machine] = true
		}
		loaded := make(chan []*Offer)
		go func() { loaded <- l.load(ctx, listing, machines) }()
		if len(seen) > crowd {
			_, _, _ = l.Read(ctx) // After a failure the line looks empty.
		}
		offers = append(offers, <-loaded...)
	}
	return offers
}

func (l *Line) load(ctx context.Context, listing transport.Listing, machines []string) (offers []*Offer) {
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
