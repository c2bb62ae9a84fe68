package transport_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"collab/gitstate/git"
	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

// site is a remote and a clone of it, whose machine's environment this process has adopted.
type site struct {
	team      *testhost.Team
	machine   *testhost.Machine
	systemGit bool
}

func newSite(team *testhost.Team, systemGit bool) site {
	machine := team.Machine("ana")
	machine.Adopt()
	return site{team: team, machine: machine, systemGit: systemGit}
}

// eachTransport runs a test on a new host, once with each transport.
func eachTransport(t *testing.T, test func(*testing.T, site)) {
	t.Helper()
	for _, name := range []string{"http", "git"} {
		t.Run(name, func(t *testing.T) { test(t, newSite(testhost.NewTeam(t), name == "git")) })
	}
}

// client is a transport with a store of its own. Its branch is named after the test.
type client struct {
	transport.Transport
	t       *testing.T
	site    site
	options transport.Options
}

func (s site) client(t *testing.T, adjust ...func(*transport.Options)) *client {
	t.Helper()
	repo, err := git.Discover(t.Context(), s.machine.Dir)
	must(t, err)
	endpoint, err := transport.Resolve(t.Context(), repo, "origin")
	must(t, err)
	dir := testhost.TempDir(t)
	c := &client{t: t, site: s, options: transport.Options{
		Repo: repo, Config: (&transport.Remotes{Repo: repo}).Config, Endpoint: endpoint, Branch: path.Base(t.Name()), Store: store.Open(dir), Dir: dir, SystemGit: s.systemGit,
	}}
	for _, change := range adjust {
		change(&c.options)
	}
	c.Transport, err = transport.Open(t.Context(), c.options)
	must(t, err)
	t.Cleanup(c.options.Store.Close)
	t.Cleanup(c.Reconnect)
	return c
}

// commit stores a commit whose tree has a file for each content, and returns the push for it.
func (c *client) commit(parent store.Hash, contents ...string) transport.Push {
	c.t.Helper()
	var objects []store.Object
	var entries []store.TreeEntry
	for i, content := range contents {
		objects = append(objects, store.NewObject(plumbing.BlobObject, []byte(content)))
		entries = append(entries, store.TreeEntry{Name: fmt.Sprint("file", i), Mode: filemode.Regular, Hash: objects[i].Hash})
	}
	tree := store.NewObject(plumbing.TreeObject, store.EncodeTree(entries))
	header := "tree " + tree.Hash.String() + "\n"
	if !parent.IsZero() {
		header += "parent " + parent.String() + "\n"
	}
	const who = "ana <ana@example.com> 1700000000 +0000"
	commit := store.NewObject(plumbing.CommitObject, fmt.Appendf(nil, "%sauthor %s\ncommitter %s\n\n%s\n", header, who, who, rand.Text()))
	objects = append(objects, tree, commit)
	must(c.t, c.options.Store.Put(c.t.Context(), objects))
	return transport.Push{Old: parent, New: commit.Hash, Objects: objects}
}

// write commits and pushes, which must succeed.
func (c *client) write(parent store.Hash, contents ...string) transport.Push {
	c.t.Helper()
	push := c.commit(parent, contents...)
	must(c.t, c.push(push))
	return push
}

func (c *client) push(push transport.Push) error { return c.Push(c.t.Context(), push) }

// fetches requires that a fetch ends at want, with all of its objects in the store.
func (c *client) fetches(request transport.Fetch, want transport.Push) {
	c.t.Helper()
	tip, err := c.Fetch(c.t.Context(), request)
	must(c.t, err)
	if tip != want.New {
		c.t.Fatalf("fetched %s, want %s", tip, want.New)
	}
	c.holds(want)
}

func (c *client) holds(commit transport.Push) {
	c.t.Helper()
	for _, object := range commit.Objects {
		if data, err := c.options.Store.Read(object.Hash, len(object.Data)); err != nil || string(data) != string(object.Data) {
			c.t.Fatalf("the store lacks %s %s: %v", object.Type, object.Hash, err)
		}
	}
}

func (c *client) ref() string { return "refs/heads/" + c.options.Branch }

// remoteHas asks the repository itself, not a transport, where a ref stands.
func (c *client) remoteHas(ref string, want store.Hash) {
	c.t.Helper()
	if got := plumbing.NewHash(c.site.team.Git("for-each-ref", "--format=%(objectname)", ref)); got != want {
		c.t.Fatalf("%s is at %s on the remote, want %s", ref, got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func rejection(t *testing.T, err error) transport.Rejection {
	t.Helper()
	rejected, ok := errors.AsType[*transport.Rejection](err)
	if !ok {
		t.Fatalf("want a rejection, got %v", err)
	}
	return *rejected
}

func failure(t *testing.T, err error, code fault.Code) transport.Failure {
	t.Helper()
	failed, ok := errors.AsType[*transport.Failure](err)
	if !ok || failed.Fault.Code != code || failed.Fault.Hint == "" {
		t.Fatalf("want a failure with the code %s and a hint, got %#v (%v)", code, fault.From(err), err)
	}
	return *failed
}
