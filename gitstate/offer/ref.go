package offer

import (
	"context"
	"maps"
	"path/filepath"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/internal/leaf/disk"
)

// retryAfter is how long a host's refusal of offers is believed.
const retryAfter = 24 * time.Hour

// Ref is what a machine knows of its own ref on the remote. All its processes share it.
type Ref struct {
	// Dir is the branch's private folder.
	Dir     string
	Machine string
}

type refState struct {
	// At is where the ref points. A push must name that, as it skips the host's list of refs.
	At        string    `json:"at"`
	RefusedAt time.Time `json:"refused_at,omitzero"`
}

func (r Ref) path() string { return filepath.Join(r.Dir, "offers.json") }

// read may find nothing, or a wrong value. That costs one offer, and is then mended.
func (r Ref) read() refState { return disk.Load[refState](r.path()) }

func (r Ref) write(state refState) { _ = disk.CacheJSON(r.path(), state) }

// Refused reports whether the host has lately turned out not to take such refs.
func (r Ref) Refused(now time.Time) bool { return now.Sub(r.read().RefusedAt).Abs() < retryAfter }

// NoteRefused is for a host that took a commit, but not the offer that went with it.
func (r Ref) NoteRefused(now time.Time) { r.write(refState{At: r.read().At, RefusedAt: now}) }

// Update points the ref at a sealed offer, or with no objects deletes it.
func (r Ref) Update(objects []store.Object) *transport.OfferUpdate {
	update := &transport.OfferUpdate{Machine: r.Machine, Old: plumbing.NewHash(r.read().At), Objects: objects}
	if len(objects) > 0 {
		update.New = objects[len(objects)-1].Hash
	}
	return update
}

// Fate is what became of an update.
type Fate int

// The fates.
const (
	// Unknown must be treated as if the offer had been stored.
	Unknown Fate = iota
	Taken
	// Missed is an update that never arrived or named the wrong old value, and Declined any other that failed.
	Missed
	Declined
)

// Learn takes in the remote's answer to an update, and the tip if that named one. Hosts word a
// refusal and a wrong old value alike, so it asks where the ref is if the update was not taken.
func (r Ref) Learn(ctx context.Context, remote transport.Transport, update *transport.OfferUpdate, tip store.Hash) Fate {
	if update.Taken {
		r.write(refState{At: update.New.String()})
		return Taken
	}
	listing, err := remote.ListOffers(ctx)
	if err != nil {
		return Unknown
	}
	at := listing.Refs[r.Machine]
	r.write(refState{At: at.String()})
	switch {
	case !tip.IsZero() && !listing.Shows(tip):
		return Unknown // It may come from a lagging replica.
	case at == update.New:
		return Taken // By an earlier copy of the request.
	case at == update.Old:
		return Declined
	default:
		return Missed
	}
}

// Delete removes the refs of the machines that are gone. An offer is scratch, so that is always safe.
func (r Ref) Delete(ctx context.Context, remote transport.Transport, gone func(machine string) bool) error {
	listing, err := remote.ListOffers(ctx)
	maps.DeleteFunc(listing.Refs, func(machine string, _ store.Hash) bool { return !gone(machine) })
	if err != nil || len(listing.Refs) == 0 {
		return err
	}
	if err = remote.DeleteOffers(ctx, listing.Refs); err == nil && gone(r.Machine) {
		r.write(refState{})
	}
	return err
}
