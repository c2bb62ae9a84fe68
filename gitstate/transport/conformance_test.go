package transport_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/internal/testkit/testhost"
)

var none store.Hash

// conformance is what the engine relies on from any transport, to any remote.
var conformance = []struct {
	name string
	test func(*testing.T, site)
}{
	{"absent-branch", absentBranch},
	{"compare-and-swap", compareAndSwap},
	{"one-winner", oneWinner},
	{"shallow-history", shallowHistory},
	{"rewritten-or-deleted", rewrittenOrDeleted},
	{"large-write", largeWrite},
	{"code-along", codeAlong},
}

func TestConformance(t *testing.T) {
	for _, setup := range testhost.Setups() {
		t.Run(setup.Name, func(t *testing.T) {
			s := newSite(setup.Team(t), false)
			ran := s.machine.Path("hook-ran")
			for _, hook := range []string{"pre-push", "reference-transaction", "pre-auto-gc"} {
				s.machine.WriteFile(".git/hooks/"+hook, fmt.Sprintf("#!/bin/sh\ntouch '%s'\nexit 1\n", ran))
			}
			refs := s.machine.Git("for-each-ref")

			if setup.Direct {
				t.Run("http", func(t *testing.T) { conform(t, s, "http") })
				s.systemGit = true
			}
			t.Run("git", func(t *testing.T) { conform(t, s, "git") })

			if _, err := os.Stat(ran); err == nil {
				t.Error("one of the user's hooks ran")
			}
			if now := s.machine.Git("for-each-ref"); now != refs {
				t.Errorf("the user's refs were\n%s\nand are\n%s", refs, now)
			}
			s.team.Git("fsck", "--strict", "--no-dangling")
		})
	}
}

func conform(t *testing.T, s site, name string) {
	for _, clause := range conformance {
		t.Run(name+"-"+clause.name, func(t *testing.T) { clause.test(t, s) })
	}
	c := s.client(t)
	must(t, c.CheckWrite(t.Context(), c.write(none, "one").New))
	if c.Name() != name {
		t.Errorf("the transport in use is %s, want %s", c.Name(), name)
	}
}

func absentBranch(t *testing.T, s site) {
	c := s.client(t)
	s.team.Git("update-ref", c.ref()+"-longer", "main")
	s.team.Git("update-ref", "refs/tags/"+c.options.Branch, "main")
	c.fetches(transport.Fetch{Depth: 1}, transport.Push{})
}

func compareAndSwap(t *testing.T, s site) {
	ana, ben := s.client(t), s.client(t)
	root := ana.write(none, "one")
	rejection(t, ben.push(ben.commit(none, "another root")))
	ben.fetches(transport.Fetch{Depth: 1}, root)

	second := ana.write(root.New, "two")
	lost := rejection(t, ben.push(ben.commit(root.New, "late")))
	if !lost.Tip.IsZero() && lost.Tip != second.New {
		t.Errorf("the rejection names the tip %s, want %s", lost.Tip, second.New)
	}
	// A repeat of a push that landed may be reported either way, but must change nothing.
	if err := ana.push(second); err != nil {
		rejection(t, err)
	}
	ana.remoteHas(ana.ref(), second.New)
	ben.fetches(transport.Fetch{Want: lost.Tip, Have: root.New}, second)
	ben.fetches(transport.Fetch{Have: second.New}, second)
}

func oneWinner(t *testing.T, s site) {
	c := s.client(t)
	root := c.write(none, "free").New
	pushes := []transport.Push{c.commit(root, "ana"), c.commit(root, "ben"), c.commit(root, "cy")}
	outcomes := make([]error, len(pushes))
	var racers sync.WaitGroup
	for i, push := range pushes {
		racers.Go(func() { outcomes[i] = c.push(push) })
	}
	racers.Wait()
	winner := slices.Index(outcomes, nil)
	if winner < 0 {
		t.Fatalf("nobody won: %v", outcomes)
	}
	c.remoteHas(c.ref(), pushes[winner].New)
	for _, err := range slices.Delete(outcomes, winner, winner+1) {
		rejection(t, err)
	}
}

func shallowHistory(t *testing.T, s site) {
	ana, ben := s.client(t), s.client(t)
	first := ana.write(none, "comes back later")
	second := ana.write(first.New, "two")
	ben.fetches(transport.Fetch{Depth: 1}, second)
	if ben.options.Store.Has(first.New) {
		t.Error("a fetch of the tip alone brought its parent")
	}

	// The host knows that an ancestor of ben's tip had this file, but ben never got it.
	third := ben.write(second.New, "three")
	ana.fetches(transport.Fetch{Have: second.New}, third)
	fourth := ana.write(third.New, "four")
	fifth := ana.write(fourth.New, "comes back later")
	ben.fetches(transport.Fetch{Have: third.New}, fifth)
	ben.holds(fourth)

	ben.fetches(transport.Fetch{Have: fifth.New, Depth: 10}, fifth)
	ben.holds(first)
}

func rewrittenOrDeleted(t *testing.T, s site) {
	ana, ben := s.client(t), s.client(t)
	first := ana.write(none, "one")
	second := ana.write(first.New, "a secret")
	ben.fetches(transport.Fetch{Depth: 1}, second)

	// This push is a fast-forward from where the branch stands, and would bring the secret back.
	s.team.Git("update-ref", ana.ref(), first.New.String())
	rejection(t, ana.push(ana.commit(second.New, "three")))
	ben.fetches(transport.Fetch{Have: second.New}, first)

	unknownToTheHost := ben.commit(none, "never pushed")
	other := ana.write(first.New, "another line")
	ben.fetches(transport.Fetch{Have: unknownToTheHost.New}, other)

	s.team.Git("update-ref", "-d", ana.ref())
	rejection(t, ana.push(ana.commit(other.New, "four")))
	ana.remoteHas(ana.ref(), none)
	ben.fetches(transport.Fetch{Have: other.New}, transport.Push{})
}

// largeWrite is past the size at which git probes first and sends in chunks, and at which the store keeps a pack.
func largeWrite(t *testing.T, s site) {
	ana, ben := s.client(t), s.client(t)
	contents := make([]string, 120)
	for i := range contents {
		noise := make([]byte, 10<<10)
		rand.Read(noise)
		contents[i] = string(noise)
	}
	ben.fetches(transport.Fetch{Depth: 1}, ana.write(none, contents...))
}

func codeAlong(t *testing.T, s site) {
	c := s.client(t)
	main := plumbing.NewHash(s.machine.Git("rev-parse", "HEAD"))
	code := plumbing.NewHash(s.machine.Git("commit-tree", "-p", "HEAD", "-m", t.Name(), "HEAD^{tree}"))
	root, codeRef := c.write(none, "one").New, c.ref()+"-code"

	push := c.commit(root, "landed")
	push.Along = []transport.RefUpdate{{Ref: codeRef, Old: main, New: code}}
	if stale := rejection(t, c.push(push)).Stale; !slices.Contains(stale, codeRef) {
		t.Errorf("the stale refs are %v, want %s", stale, codeRef)
	}
	c.remoteHas(c.ref(), root)

	push.Along[0].Old = none
	must(t, c.push(push))
	c.remoteHas(c.ref(), push.New)
	c.remoteHas(codeRef, code)
}
