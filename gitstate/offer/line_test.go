package offer

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/gitstate/tree"
)

// listed is a remote with one teammate's ref, whose commit is the last of the objects.
type listed struct {
	transport.Transport
	objects []store.Object
}

func (l listed) ListOffers(context.Context) (transport.Listing, error) {
	return transport.Listing{
		Refs: map[string]store.Hash{"ben": l.objects[len(l.objects)-1].Hash},
		Load: func(context.Context, []store.Hash) ([]store.Object, error) { return l.objects, nil },
	}, nil
}

func TestWhichOffersAreCarried(t *testing.T) {
	now, latest := time.Unix(1e9, 0), Push{Old: store.Hash{1}, New: store.Hash{2}, Machines: []string{"ana"}, Ops: []string{"won"}}
	for name, c := range map[string]struct {
		change  func(*Offer)
		file    string
		carried bool
	}{
		"a sound one":              {change: func(*Offer) {}, carried: true},
		"not JSON":                 {change: func(*Offer) {}, file: "{"},
		"too large":                {change: func(o *Offer) { o.Observed = json.RawMessage(`"` + strings.Repeat("x", MaxSize) + `"`) }},
		"too old":                  {change: func(o *Offer) { o.Time = now.Add(-MaxAge - time.Second) }},
		"from the future":          {change: func(o *Offer) { o.Time = now.Add(MaxAge + time.Second) }},
		"from another build":       {change: func(o *Offer) { o.Build = "other" }},
		"on another tip":           {change: func(o *Offer) { o.Base = latest.New.String() }},
		"under another's ref":      {change: func(o *Offer) { o.Machine = "cy" }},
		"empty":                    {change: func(o *Offer) { o.Ops = nil }},
		"one operation twice":      {change: func(o *Offer) { o.Ops = []Op{{ID: "add"}, {ID: "add"}} }},
		"an id with a trailer":     {change: func(o *Offer) { o.Ops = []Op{{ID: "a\nCollab-Op: b"}} }},
		"an author with a header":  {change: func(o *Offer) { o.Author = "ben\nparent 0 <b@c>" }},
		"already applied":          {change: func(o *Offer) { o.Ops = []Op{{ID: "take"}, {ID: "won"}} }},
		"a part changes nothing":   {change: func(o *Offer) { o.Ops = []Op{{ID: "add"}, {ID: "free"}} }},
		"parts that need the last": {change: func(o *Offer) { o.Ops = []Op{{ID: "take"}, {ID: "free"}} }, carried: true},
	} {
		o := Offer{Build: "build", Base: latest.Old.String(), Machine: "ben", Author: "ben <ben@example.com>", Time: now, Ops: []Op{{ID: "add"}}}
		c.change(&o)
		// Made by hand, with the right mark, since Seal would refuse most of them.
		data, err := json.Marshal(o)
		if err != nil {
			t.Fatal(err)
		}
		if c.file != "" {
			data = []byte(c.file)
		}
		file := store.NewObject(plumbing.BlobObject, data)
		folder := store.NewObject(plumbing.TreeObject, store.EncodeTree([]store.TreeEntry{{Name: File, Mode: filemode.Regular, Hash: file.Hash}}))
		commit := store.NewObject(plumbing.CommitObject, withMark([]byte("tree "+folder.Hash.String()+"\n\n"), markFor("build", latest.Old.String())))

		line := Line{Remote: listed{objects: []store.Object{file, folder, commit}}, Latest: latest, Build: "build", Machine: "me", Now: now}
		line.Listing = List(t.Context(), line.Remote)()
		if len(line.machines()) != 1 {
			t.Fatalf("%s is not in line", name)
		}
		state := &tree.NewTx().View
		carried := slices.ContainsFunc(line.Collect(t.Context(), false), func(o *Offer) bool {
			_, ok := Carry(locks{}, latest, state, state, o)
			return ok
		})
		if carried != c.carried {
			t.Errorf("%s: carried is %t", name, carried)
		}
	}
}
