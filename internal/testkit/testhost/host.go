package testhost

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// The passwords that a Host accepts. Any user name goes with them, and names the client.
const (
	WriteToken = "test-write-token"
	ReadToken  = "test-read-token"
)

// Host is a private git host. Stock git http-backend answers every request that gets through.
type Host struct {
	// URL is the scheme and address, without a final slash.
	URL string
	// Root is the folder that holds the bare repositories.
	Root string

	tb     testing.TB
	server *httptest.Server
	closed chan struct{}

	mu          sync.Mutex
	changed     *sync.Cond
	roundTrip   time.Duration
	clock       func() time.Time
	fault       FaultFunc
	writeToken  string
	renamed     map[string]string
	partitioned map[string]bool
	counts      Counts
}

// Counts is the traffic that a Host has seen.
type Counts struct {
	Connections int
	// Requests includes those that were refused for their credentials; the four kinds do not.
	Requests                           int
	Discoveries, Refs, Fetches, Pushes int
	Unauthorized                       int
	// BytesIn and BytesOut count bodies only.
	BytesIn, BytesOut int
}

// New starts a host that stops when the test ends.
func New(tb testing.TB) *Host {
	tb.Helper()
	h := newHost(tb)
	h.server.Start()
	h.URL = h.server.URL
	return h
}

type connectionKey struct{}

func newHost(tb testing.TB) *Host {
	tb.Helper()
	h := &Host{
		Root: TempDir(tb), tb: tb, closed: make(chan struct{}), clock: time.Now,
		writeToken: WriteToken, renamed: map[string]string{}, partitioned: map[string]bool{},
	}
	h.changed = sync.NewCond(&h.mu)
	h.server = httptest.NewUnstartedServer(http.HandlerFunc(h.serve))
	// Clients that die or distrust the host are part of the experiment.
	h.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	h.server.Config.ConnContext = func(ctx context.Context, _ net.Conn) context.Context {
		h.count(func(c *Counts) { c.Connections++ })
		handshakeDone := time.Now().Add(2 * h.RoundTrip())
		return context.WithValue(ctx, connectionKey{}, handshakeDone)
	}
	tb.Cleanup(func() {
		close(h.closed)
		h.server.CloseClientConnections()
		h.server.Close()
	})
	return h
}

// Create makes an empty bare repository, such as "app.git", and returns its URL.
func (h *Host) Create(repo string, initOptions ...string) string {
	h.tb.Helper()
	InitBare(h.tb, h.Dir(repo), initOptions...)
	return h.URL + "/" + repo
}

// Dir is the folder of a repository, for looking behind the host's back or giving it hooks.
func (h *Host) Dir(repo string) string { return filepath.Join(h.Root, repo) }

// Alias makes the host redirect from the name old to repo, as it would after a rename.
func (h *Host) Alias(old, repo string) { h.set(func() { h.renamed[old] = repo }) }

// Rename moves a repository and redirects from its old name.
func (h *Host) Rename(old, repo string) {
	h.tb.Helper()
	check(h.tb, os.Rename(h.Dir(old), h.Dir(repo)))
	h.Alias(old, repo)
}

// SetRoundTrip delays each request by d, and each new connection by twice that (TCP and TLS).
func (h *Host) SetRoundTrip(d time.Duration) { h.set(func() { h.roundTrip = d }) }

// RoundTrip is the current delay.
func (h *Host) RoundTrip() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.roundTrip
}

// SetClock sets the source of the Date header. With nil the host sends none.
func (h *Host) SetClock(now func() time.Time) { h.set(func() { h.clock = now }) }

// SetWriteToken revokes the write token in favour of another.
func (h *Host) SetWriteToken(token string) { h.set(func() { h.writeToken = token }) }

// SetFault has decide pick the fate of each authenticated request. Nil ends the faults.
func (h *Host) SetFault(decide FaultFunc) { h.set(func() { h.fault = decide }) }

// Partition drops every request of a client until heal is called.
func (h *Host) Partition(client string) (heal func()) {
	h.set(func() { h.partitioned[client] = true })
	return func() { h.set(func() { delete(h.partitioned, client) }) }
}

// DropConnections closes every open connection, as a host does with idle ones.
func (h *Host) DropConnections() { h.server.CloseClientConnections() }

// Counts is the traffic since the start or the last ResetCounts.
func (h *Host) Counts() Counts {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.counts
}

// ResetCounts zeroes the counters.
func (h *Host) ResetCounts() { h.count(func(c *Counts) { *c = Counts{} }) }

// Await blocks until the counters satisfy reached, and fails the test if they never do.
// A request is counted when it arrives, before any hold.
func (h *Host) Await(reached func(Counts) bool) {
	h.tb.Helper()
	expired := false
	timer := time.AfterFunc(Patience, func() { h.set(func() { expired = true }) })
	defer timer.Stop()
	h.mu.Lock()
	defer h.mu.Unlock()
	for !reached(h.counts) {
		if expired {
			h.tb.Fatalf("the host never saw the traffic awaited; it saw %+v", h.counts)
		}
		h.changed.Wait()
	}
}

func (h *Host) count(change func(*Counts)) { h.set(func() { change(&h.counts) }) }

func (h *Host) set(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
	h.changed.Broadcast()
}
