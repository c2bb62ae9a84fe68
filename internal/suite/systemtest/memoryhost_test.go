package systemtest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"collab/gitstate"
	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/internal/feature/membership"
	"collab/internal/feature/messages"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/runtime/ops"
	"collab/internal/table"
	"collab/internal/testkit/testhost"
)

// A world is many clones in one process, on one injected clock. Its host is a compare-and-swap in
// memory, since a day's million requests are too many for git; export hands the result to real git.
type world struct {
	tb      testing.TB
	team    *testhost.Team
	elapsed atomic.Int64
	// objects holds a file for each object, which a fetch links into a clone's store.
	objects *store.Store
	// pushTime and readTime are real delays.
	pushTime, readTime time.Duration

	mu sync.Mutex
	// tips is the branch's history after a zero, and added the objects that each commit brought.
	tips    []store.Hash
	added   [][]store.Hash
	traffic traffic
	// offers are the machines' own refs, each with its objects.
	offers map[string][]store.Object
	// faults, if set, picks the fate of each request; a read has no commits. inFlight are the pushes that it made late.
	faults   func(machine string, commits int) memoryFault
	inFlight sync.WaitGroup
}

// A memoryFault is what goes wrong with one request.
type memoryFault string

const (
	unreachable memoryFault = "host unreachable"
	dropped     memoryFault = "request dropped"
	answerLost  memoryFault = "answer lost"
	late        memoryFault = "push arrives after its sender gave up"
	lagging     memoryFault = "stale read"
)

func (f memoryFault) err() error {
	if f == "" || f == lagging {
		return nil
	}
	return &transport.Failure{Fault: fault.New(fault.Unreachable, "%s", f), Transient: f != unreachable, Uncertain: f != unreachable}
}

func (w *world) setFaults(faults func(string, int) memoryFault) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.faults = faults
}

type traffic struct{ pushes, lostPushes, reads int }

func newWorld(tb testing.TB) *world {
	tb.Helper()
	w := &world{tb: tb, team: testhost.NewPathTeam(tb), objects: store.Open(testhost.TempDir(tb)), tips: []store.Hash{{}}, added: [][]store.Hash{nil}, offers: map[string][]store.Object{}}
	testhost.Binary(tb) // Built now, while go is still on the PATH.
	testhost.NewMachine(tb, "world").Adopt()
	return w
}

func (w *world) now() time.Duration { return time.Duration(w.elapsed.Load()) }

func (w *world) clock() gitstate.Moment {
	return gitstate.Moment{Wall: time.Date(2027, 1, 9, 9, 0, 0, 0, time.UTC).Add(w.now()), Uptime: time.Hour + w.now()}
}

func (w *world) tip() store.Hash {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.tips[len(w.tips)-1]
}

// A clone is what a daemon holds, with its timers replaced by the simulation.
type clone struct {
	handle  string
	service *ops.Service
	caller  ops.Caller
	remote  *memoryRemote
}

func (w *world) join(handle string) *clone {
	dir := testhost.TempDir(w.tb)
	testhost.Git(w.tb, dir, "init", "--template=")
	testhost.Git(w.tb, dir, "remote", "add", "origin", w.team.URL)
	caller, err := ops.Locate(w.tb.Context(), dir)
	check(w.tb, err)
	c := &clone{handle: handle, caller: caller}
	c.service = ops.Open(ops.Options{Repo: caller.Repo, Features: table.Features(), Resident: true, Clock: w.clock, Transport: func(_ context.Context, options transport.Options) (transport.Transport, error) {
		c.remote = &memoryRemote{world: w, handle: handle, heard: options.Heard, store: options.Store}
		return c.remote, nil
	}})
	w.tb.Cleanup(c.service.Close)
	do(w.tb, c.as(""), membership.Start, membership.StartRequest{JoinRequest: membership.JoinRequest{As: handle}, Lease: *leaseLength})
	return c
}

func (c *clone) as(agent string) *ops.Client {
	client := c.service.Client(c.caller)
	client.Caller.Agent = agent
	return client
}

// poll is the daemon's poll.
func (c *clone) poll(tb testing.TB) {
	tb.Helper()
	client := c.as("")
	client.Caller.Fresh, client.Caller.Background = true, true
	do(tb, client, messages.RoleList, ops.None{})
}

func do[Q, R any](tb testing.TB, client *ops.Client, op *ops.Op[Q, R], request Q) R {
	tb.Helper()
	result, err := ops.Do(tb.Context(), client, op, request)
	if err != nil {
		tb.Fatalf("%s: %v", op.Spec().Name, err)
	}
	return result
}

type memoryRemote struct {
	*world
	handle string
	heard  func(time.Time, time.Duration)
	store  *store.Store
	// has is the index of the latest tip that this clone's store holds.
	has int
}

func (r *memoryRemote) Name() string                                 { return "http" }
func (r *memoryRemote) Reconnect()                                   {}
func (r *memoryRemote) CheckWrite(context.Context, store.Hash) error { return nil }

// travel is one way of a request's journey.
func (r *memoryRemote) travel(d time.Duration) {
	if d > 0 {
		<-time.After(d / 2)
	}
	r.heard(r.clock().Wall.Truncate(time.Second), 0)
}

func (r *memoryRemote) fate(commits int) memoryFault {
	r.mu.Lock()
	faults := r.faults
	r.mu.Unlock()
	if faults == nil {
		return ""
	}
	return faults(r.handle, commits)
}

// Fetch counts as direct HTTP does: one request for the tip, and one for its commits.
func (r *memoryRemote) Fetch(_ context.Context, request transport.Fetch) (store.Hash, error) {
	fate := r.fate(0)
	if err := fate.err(); err != nil {
		return store.Hash{}, err
	}
	tip, requests := request.Want, 0
	if tip.IsZero() {
		r.travel(r.readTime)
		tip, requests = r.tip(), 1
		if fate == lagging {
			r.mu.Lock()
			tip = r.tips[len(r.tips)-2-rand.IntN(3)]
			r.mu.Unlock()
		}
		r.travel(r.readTime)
	}
	if tip != request.Have {
		requests++
		r.travel(2 * r.readTime)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.traffic.reads += requests
	for upTo := slices.Index(r.tips[r.has:], tip) + r.has; r.has < upTo; r.has++ {
		for _, hash := range r.added[r.has+1] {
			if err := r.link(hash.String()); err != nil {
				return tip, err
			}
		}
	}
	return tip, nil
}

func (r *memoryRemote) link(name string) error {
	from, to := filepath.Join(r.objects.Objects(), name[:2], name[2:]), filepath.Join(r.store.Objects(), name[:2], name[2:])
	err := os.Link(from, to)
	if os.IsNotExist(err) {
		err = errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.Link(from, to))
	}
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	return err
}

func (r *memoryRemote) Push(ctx context.Context, push transport.Push) error {
	fate := r.fate(len(list.Keep(push.Objects, func(object store.Object) bool { return object.Type == plumbing.CommitObject })))
	switch fate {
	case "":
		r.travel(r.pushTime)
		defer r.travel(r.pushTime)
		return r.receive(ctx, push)
	case answerLost, late:
		if push.Offer != nil {
			push.Offer = new(*push.Offer) // The sender never learns whether it was taken.
		}
		r.inFlight.Go(func() {
			if fate == late {
				<-time.After(rand.N(100 * time.Millisecond))
			}
			_ = r.receive(context.WithoutCancel(ctx), push)
		})
	case unreachable, dropped, lagging:
	}
	return fate.err()
}

func (r *memoryRemote) offerOf(machine string) store.Hash {
	if objects := r.offers[machine]; len(objects) > 0 {
		return objects[len(objects)-1].Hash
	}
	return store.Hash{}
}

func (r *memoryRemote) ListOffers(context.Context) (transport.Listing, error) {
	if err := r.fate(0).err(); err != nil {
		return transport.Listing{}, err
	}
	r.travel(r.readTime)
	defer r.travel(r.readTime)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.traffic.reads++
	listing, stored := transport.Listing{Tip: r.tips[len(r.tips)-1], Refs: map[string]store.Hash{}}, map[store.Hash][]store.Object{}
	for machine, objects := range r.offers {
		if hash := r.offerOf(machine); !hash.IsZero() {
			listing.Refs[machine], stored[hash] = hash, objects
		}
	}
	listing.Load = func(_ context.Context, commits []store.Hash) (objects []store.Object, _ error) {
		for _, commit := range commits {
			objects = append(objects, stored[commit]...)
		}
		r.travel(2 * r.readTime)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.traffic.reads++
		return objects, nil
	}
	return listing, nil
}

func (r *memoryRemote) DeleteOffers(_ context.Context, refs map[string]store.Hash) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for machine := range refs {
		delete(r.offers, machine)
	}
	return nil
}

// receive updates each ref by itself, as git does in a push that is not atomic.
func (r *memoryRemote) receive(ctx context.Context, push transport.Push) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.traffic.pushes++
	if update := push.Offer; update != nil && r.offerOf(update.Machine) == update.Old {
		r.offers[update.Machine], update.Taken = update.Objects, true
	}
	if tip := r.tips[len(r.tips)-1]; tip != push.Old {
		r.traffic.lostPushes++
		return &transport.Rejection{Tip: tip, Stale: []string{stateRef}}
	}
	var added []store.Hash
	for _, object := range push.Objects {
		if err := r.objects.Put(ctx, []store.Object{object}); err != nil {
			return err
		}
		// A read that runs beside this push counts on the sender having it.
		if err := r.link(object.Hash.String()); err != nil {
			return err
		}
		added = append(added, object.Hash)
	}
	r.has = len(r.tips)
	r.tips, r.added = append(r.tips, push.New), append(r.added, added)
	return nil
}

// export puts the branch on the team's real remote, packed as a host would keep it.
func (w *world) export() {
	alternates := filepath.Join(w.team.Origin, "objects", "info", "alternates")
	testhost.WriteFile(w.tb, alternates, w.objects.Objects()+"\n")
	w.team.Git("update-ref", stateRef, w.tip().String())
	w.team.Git("repack", "-adfq")
	check(w.tb, os.Remove(alternates))
	w.team.Git("fsck", "--strict", "--no-dangling")
}

// fetchSize is how many bytes git fetch brings to move from one commit, or from nothing, to the tip.
func (w *world) fetchSize(from store.Hash) int {
	revisions := w.tip().String() + "\n"
	if !from.IsZero() {
		revisions += fmt.Sprintf("^%s\n", from)
	}
	host := testhost.NewMachine(w.tb, "host").In(w.team.Origin)
	return len(host.Stdin(revisions).Git("pack-objects", "--revs", "--thin", "--delta-base-offset", "--stdout", "-q"))
}
