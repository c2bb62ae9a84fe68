package transport

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"

	"collab/gitstate/store"
	"collab/internal/leaf/list"
)

// Offers is what a transport can do with the refs under OfferPrefix, one for each machine.
type Offers interface {
	// ListOffers asks where each machine's ref points.
	ListOffers(ctx context.Context) (Listing, error)
	// DeleteOffers removes the refs of some machines, given as a Listing names them.
	DeleteOffers(ctx context.Context, refs map[string]store.Hash) error
}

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

// readListing takes lines of a hash and a ref's name.
func (o Options) readListing(lines []string) Listing {
	listing := Listing{Refs: map[string]store.Hash{}}
	for _, line := range lines {
		fields := strings.Fields(line)
		if len(fields) < 2 || !plumbing.IsHash(fields[0]) {
			continue
		}
		if machine, ok := strings.CutPrefix(fields[1], OfferPrefix(o.Branch)); ok && !strings.Contains(machine, "/") {
			listing.Refs[machine] = plumbing.NewHash(fields[0])
		} else if fields[1] == o.ref() {
			listing.Tip = plumbing.NewHash(fields[0])
		}
	}
	return listing
}

func (t *smartHTTP) ListOffers(ctx context.Context) (listing Listing, err error) {
	request := command("ls-refs", "ref-prefix "+t.ref(), "ref-prefix "+OfferPrefix(t.Branch))
	err = t.call(ctx, uploadPack, request, func(answer io.Reader) error {
		lines, err := readSection(pktline.NewScanner(io.LimitReader(answer, maxAnswer)))
		listing = t.readListing(lines)
		return err
	})
	listing.Load = t.loadOffers
	return listing, err
}

func (t *smartHTTP) loadOffers(ctx context.Context, commits []store.Hash) (objects []store.Object, err error) {
	wants := list.Map(commits, func(commit store.Hash) string { return "want " + commit.String() })
	err = t.call(ctx, uploadPack, command("fetch", append(wants, "ofs-delta", "no-progress", "done")...), func(answer io.Reader) error {
		pack, err := readPack(answer)
		if err == nil {
			objects, err = t.Store.Inflate(io.LimitReader(pack, maxOffersPack))
		}
		return err
	})
	return objects, err
}

func (t *smartHTTP) DeleteOffers(ctx context.Context, refs map[string]store.Hash) error {
	var updates []RefUpdate
	for machine, old := range refs {
		updates = append(updates, RefUpdate{Ref: t.offerRef(machine), Old: old})
	}
	return t.call(ctx, receivePack, updateRequest(updates), func(answer io.Reader) error {
		_, err := readReport(answer, updates[0].Ref)
		return err
	})
}

// ListOffers fetches the offers along with their names: `git ls-remote` would have the host list
// every ref that it has, and loading would then cost a second run.
func (t *systemGit) ListOffers(ctx context.Context) (Listing, error) {
	scratch, err := t.Store.Scratch(nil, nil)
	if err != nil {
		return Listing{}, err
	}
	defer scratch.Remove()
	all := OfferPrefix(t.Branch) + "*"
	err = scratch.Cap(ctx, maxOffersPack, func(ctx context.Context) error {
		_, err := run(ctx, t.command(scratch, nil, append(fetchArgs(), remoteName, "+"+all+":"+all)...))
		return err
	})
	if err != nil {
		return Listing{}, t.failure(err)
	}
	listing := Listing{Refs: map[string]store.Hash{}}
	for machine, hex := range scratch.Refs(OfferPrefix(t.Branch)) {
		listing.Refs[machine] = plumbing.NewHash(hex)
	}
	var objects []store.Object
	var unreadable error
	for _, path := range scratch.Packs() {
		pack, err := os.Open(path)
		if err != nil {
			return Listing{}, err
		}
		some, err := t.Store.Inflate(io.LimitReader(pack, maxOffersPack))
		objects, unreadable = append(objects, some...), errors.Join(unreadable, err, pack.Close())
	}
	listing.Load = func(context.Context, []store.Hash) ([]store.Object, error) { return objects, unreadable }
	return listing, nil
}

func (t *systemGit) DeleteOffers(ctx context.Context, refs map[string]store.Hash) error {
	scratch, err := t.Store.Scratch(nil, nil)
	if err != nil {
		return err
	}
	defer scratch.Remove()
	args := append(pushArgs(), remoteName)
	for machine := range refs {
		args = append(args, ":"+t.offerRef(machine))
	}
	if _, err := run(ctx, t.command(scratch, nil, args...)); err != nil {
		return t.failure(err)
	}
	return nil
}

func (p *preferDirect) ListOffers(ctx context.Context) (listing Listing, err error) {
	err = p.try(func(t Transport) error {
		listing, err = t.(Offers).ListOffers(ctx)
		return err
	})
	return listing, err
}

func (p *preferDirect) DeleteOffers(ctx context.Context, refs map[string]store.Hash) error {
	return p.try(func(t Transport) error { return t.(Offers).DeleteOffers(ctx, refs) })
}
