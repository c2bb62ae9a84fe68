package gitstate

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"collab/gitstate/commits"
	"collab/gitstate/offer"
	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/gitstate/tree"
	"collab/internal/leaf/disk"
)

// Options says which branch an engine keeps, and as whom.
type Options struct {
	// Options lead to the remote. Open fills in Store and Heard.
	transport.Options
	Clock Clock
	// Author says who is writing now.
	Author func() Author
	// Finish adds to each commit after its operations have run on the state before.
	Finish func(tx *tree.Tx, before *tree.View)
	// Peers, if set, lists the machines that may be writing, so that retries can take turns.
	Peers func(*tree.View) []string
	// Runner, if set, lets machines that lose a race carry each other's jobs.
	Runner offer.Runner
	// Pushed is told of each push that the remote has accepted from this engine.
	Pushed func(tip store.Hash, events []tree.Event)
	// Transport, if set, replaces the one that would be chosen for the endpoint.
	Transport func(context.Context, transport.Options) (transport.Transport, error)
}

// Snapshot is the branch at one commit.
type Snapshot struct {
	Commit *commits.Commit
	// files is only forked, since a view is for one goroutine.
	files *tree.View
}

// View starts reading the snapshot. A nil one has no files.
func (s *Snapshot) View() *tree.View {
	if s == nil {
		return &tree.NewTx().View
	}
	return &s.files.Fork().View
}

// Tip is the snapshot's commit, or zero for a nil snapshot.
func (s *Snapshot) Tip() store.Hash {
	if s == nil {
		return store.Hash{}
	}
	return s.Commit.Hash
}

// Known is what this machine knows about its copy of the branch. All its processes share it.
type Known struct {
	Tip      string    `json:"tip"`
	SyncedAt time.Time `json:"synced_at"`
	// Deleted says that the remote had no such branch when last asked.
	Deleted bool `json:"deleted,omitempty"`
	// Rewritten says that history was replaced, until Acknowledge is called. Superseded is the tip before that.
	Rewritten  bool   `json:"rewritten,omitempty"`
	Superseded string `json:"superseded,omitempty"`
	// Stale is why the daemon found the state stale, until any process gets an answer.
	Stale Staleness `json:"stale,omitempty"`
	// Behind is when the remote first showed a tip older than ours.
	Behind *Moment `json:"behind,omitempty"`
}

// Engine reads and writes one branch. It is safe for concurrent use.
type Engine struct {
	options Options
	store   *store.Store
	host    *hostClock
	commits commitCache
	writer  writer
	// life ends at Close, and with it any request in flight.
	life  context.Context
	close context.CancelFunc

	dialMu sync.Mutex
	remote transport.Transport

	// tipMu orders changes of the snapshot within this process.
	tipMu    sync.Mutex
	snapshot *Snapshot

	mu      sync.Mutex
	changed chan struct{}
	contact Contact
	// answered is when the remote last did, and due when the next poll is, or zero if nothing polls.
	answered, due time.Time
	notBefore     time.Time
	// patience is how long a poll may go unanswered.
	patience time.Duration
}

// Open prepares an engine. It touches neither the disk nor the network.
func Open(options Options) *Engine {
	if options.Transport == nil {
		options.Transport = transport.Open
	}
	e := &Engine{
		options: options, store: store.Open(options.Dir), changed: make(chan struct{}), patience: pollPatience,
		host: &hostClock{path: filepath.Join(options.Dir, "clock.json"), clock: options.Clock},
	}
	e.options.Store, e.options.Heard = e.store, e.heard
	e.life, e.close = context.WithCancel(context.Background())
	return e
}

// Close ends requests in flight, and releases connections and files.
func (e *Engine) Close() {
	e.close()
	e.writer.running.Wait()
	e.Reconnect()
	e.store.Close()
}

// Reconnect drops open connections, which do not survive a sleep.
func (e *Engine) Reconnect() {
	e.dialMu.Lock()
	defer e.dialMu.Unlock()
	if e.remote != nil {
		e.remote.Reconnect()
	}
}

// Transport returns the way to the remote, chosen on first use.
func (e *Engine) Transport(ctx context.Context) (transport.Transport, error) {
	e.dialMu.Lock()
	defer e.dialMu.Unlock()
	if e.remote != nil {
		return e.remote, nil
	}
	remote, err := e.options.Transport(ctx, e.options.Options)
	if err == nil {
		e.remote = remote
	}
	return remote, err
}

func (e *Engine) heard(date time.Time, retryAfter time.Duration) {
	const longestPause = 15 * time.Minute
	if !date.IsZero() {
		e.host.hear(date)
	}
	if retryAfter > 0 {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.notBefore = time.Now().Add(min(retryAfter, longestPause))
	}
}

// HostTime is the host's clock, if it has told its time and this machine has not slept since.
func (e *Engine) HostTime() (time.Time, bool) {
	host, known, _ := e.host.read()
	return host, known
}

// now is the host's time if it is known, and otherwise this machine's.
func (e *Engine) now() time.Time {
	if host, known := e.HostTime(); known {
		return host
	}
	return e.options.Clock().Wall
}

// Changed returns a channel that is closed when the snapshot next changes, or contact is lost
// or regained. Call it before reading the state, so that no change falls in between.
func (e *Engine) Changed() <-chan struct{} {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.changed
}

// Announce wakes everyone who waits on Changed.
func (e *Engine) Announce() {
	e.mu.Lock()
	defer e.mu.Unlock()
	close(e.changed)
	e.changed = make(chan struct{})
}

func knownPath(dir string) string { return filepath.Join(dir, "standing.json") }

// ReadKnown reads what is known of the store in dir, without opening an engine.
func ReadKnown(dir string) Known { return disk.Load[Known](knownPath(dir)) }

// Known is what this machine knows about its copy of the branch.
func (e *Engine) Known() Known { return ReadKnown(e.options.Dir) }

// Cached returns the latest state that any process here has seen, or nil, without using the network.
func (e *Engine) Cached() (*Snapshot, error) {
	e.tipMu.Lock()
	defer e.tipMu.Unlock()
	return e.load(parseHash(e.Known().Tip), nil)
}

// load makes tip the current snapshot, sharing all that it can with the one before.
func (e *Engine) load(tip store.Hash, built *tree.Tx) (*Snapshot, error) {
	if tip == e.snapshot.Tip() {
		return e.snapshot, nil
	}
	if tip.IsZero() {
		e.snapshot = nil
		return nil, nil
	}
	commit, err := e.commit(tip)
	if err != nil {
		return nil, tree.Damaged(err)
	}
	next := &Snapshot{Commit: commit}
	if built != nil {
		next.files = tree.Committed(e.store, built)
	} else {
		next.files = tree.Open(e.store, commit.Tree, e.snapshot.View())
	}
	e.snapshot = next
	e.Announce()
	return next, nil
}

// Superseded returns the state from before history was last rewritten, or nil.
func (e *Engine) Superseded() *Snapshot {
	unshared := Open(e.options)
	unshared.store = e.store
	snapshot, _ := unshared.load(parseHash(e.Known().Superseded), nil) // What cannot be read is gone.
	return snapshot
}

// Discard throws the store away; the next read fetches the tip again.
func (e *Engine) Discard() error {
	e.tipMu.Lock()
	defer e.tipMu.Unlock()
	e.snapshot = nil
	e.commits.clear()
	return disk.TryUpdate(knownPath(e.options.Dir), func(known *Known) error {
		known.Tip, known.Superseded, known.Behind = "", "", nil
		return e.store.Reset()
	})
}

// Acknowledge clears the mark of a rewritten history.
func (e *Engine) Acknowledge() error {
	return disk.Update(knownPath(e.options.Dir), func(known *Known) { known.Rewritten, known.Superseded = false, "" })
}

// Verify reads every file of the cached state from the store, and returns ErrDamaged if it cannot.
func (e *Engine) Verify() error {
	unshared := Open(e.options)
	defer unshared.Close()
	snapshot, err := unshared.Cached()
	if snapshot == nil {
		return err
	}
	view := snapshot.View()
	view.Walk(func(string, []byte) {})
	return view.Err()
}
