package transport

import (
	"context"
	"io"
	"strings"

	"collab/gitstate/store"
	"collab/internal/leaf/list"
)

// Listing is one answer about the branch and its offers.
type Listing struct {
	// Tip is zero if the transport did not ask for it.
	Tip  store.Hash
	Refs map[string]store.Hash
	// Load brings some of the listed commits and their files into memory. Nobody has checked them,
	// so they stay out of the store.
	Load func(ctx context.Context, commits []store.Hash) ([]store.Object, error)
}

// Shows reports whether the listing may be from when the branch stood at tip.
func (l Listing) Shows(tip store.Hash) bool { return l.Tip.IsZero() || l.Tip == tip }

// OfferUpdate moves a machine's ref in the same request as the branch, but not atomically: either
// may succeed without the other. A zero New deletes it.
type OfferUpdate struct {
	Machine  string
	Old, New store.Hash
	Objects  []store.Object
	// Taken is set by the transport once the remote has said that it made this update.
	Taken bool
}

// OfferPrefix starts the name of each machine's ref for a branch. It is outside refs/heads and
// refs/tags, which is all that hosts build and that git fetches.
func OfferPrefix(branch string) string { return offerRefs + branch + "/" }

const offerRefs = "refs/collab/offers/"

func (o Options) offerRef(machine string) string { return OfferPrefix(o.Branch) + machine }

// maxOffersPack bounds one download of offers.
const maxOffersPack = 4 << 20

// inflateInto returns a reader of packs of offers, which adds to objects.
func (o Options) inflateInto(objects *[]store.Object) func(pack io.Reader) error {
	return func(pack io.Reader) error {
		some, err := o.Store.Inflate(io.LimitReader(pack, maxOffersPack))
		*objects = append(*objects, some...)
		return err
	}
}

func (t *smartHTTP) ListOffers(ctx context.Context) (Listing, error) {
	refs, err := t.listRefs(ctx, t.ref(), OfferPrefix(t.Branch))
	listing := Listing{Tip: refs[t.ref()], Refs: map[string]store.Hash{}, Load: t.loadOffers}
	for ref, hash := range refs {
		if machine, ok := strings.CutPrefix(ref, OfferPrefix(t.Branch)); ok && !strings.Contains(machine, "/") {
			listing.Refs[machine] = hash
		}
	}
	return listing, err
}

func (t *smartHTTP) loadOffers(ctx context.Context, commits []store.Hash) (objects []store.Object, err error) {
	wants := list.Map(commits, func(commit store.Hash) string { return "want " + commit.String() })
	err = t.fetchPack(ctx, command("fetch", append(wants, "ofs-delta", "no-progress", "done")...), t.inflateInto(&objects))
	return objects, err
}

func (t *smartHTTP) DeleteOffers(ctx context.Context, refs map[string]store.Hash) error {
	var updates []RefUpdate
	for machine, old := range refs {
		updates = append(updates, RefUpdate{Ref: t.offerRef(machine), Old: old})
	}
	_, err := t.update(ctx, updates, nil)
	return err
}

// ListOffers fetches the offers along with their names: `git ls-remote` would have the host list
// every ref that it has, and loading would then cost a second run.
func (t *systemGit) ListOffers(ctx context.Context) (Listing, error) {
	scratch, err := t.Store.Scratch(nil)
	if err != nil {
		return Listing{}, err
	}
	defer scratch.Remove()
	all := OfferPrefix(t.Branch) + "*"
	if err := t.runFetch(ctx, scratch, nil, maxOffersPack, remoteName, "+"+all+":"+all); err != nil {
		return Listing{}, t.failure(err)
	}
	var objects []store.Object
	unreadable := scratch.ReadPacks(t.inflateInto(&objects))
	load := func(context.Context, []store.Hash) ([]store.Object, error) { return objects, unreadable }
	return Listing{Refs: scratch.Refs(OfferPrefix(t.Branch)), Load: load}, nil
}

func (t *systemGit) DeleteOffers(ctx context.Context, refs map[string]store.Hash) error {
	args := []string{remoteName}
	for machine := range refs {
		args = append(args, ":"+t.offerRef(machine))
	}
	_, err := t.runPush(ctx, args, nil)
	return t.failure(err)
}
