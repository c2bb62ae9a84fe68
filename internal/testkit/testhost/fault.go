package testhost

import (
	"net/http"
	"path/filepath"
	"sync/atomic"
	"time"
)

// Kind is what a request asks for.
type Kind string

// The kinds of request in git's smart HTTP.
const (
	// Discover is the GET that opens a conversation, or git's probe before a large push.
	// Before a push, and in protocol v0, its answer lists the refs.
	Discover Kind = "discover"
	// Refs is protocol v2's ls-refs.
	Refs  Kind = "refs"
	Fetch Kind = "fetch"
	Push  Kind = "push"
)

func (k Kind) countIn(c *Counts) {
	switch k {
	case Discover:
		c.Discoveries++
	case Refs:
		c.Refs++
	case Fetch:
		c.Fetches++
	case Push:
		c.Pushes++
	}
}

// Request is an authenticated request, as a FaultFunc sees it.
type Request struct {
	Kind Kind
	// Client is the user name in the credentials, which for a Machine is its name.
	Client string
	Repo   string
	Header http.Header
	Body   []byte
}

// Fault is what goes wrong with one request, in the order of the fields. The zero value is no fault.
type Fault struct {
	// Hold keeps the request in the network until the channel is closed. It then arrives, even if
	// the client has long given up.
	Hold <-chan struct{}
	// RetryAfter is sent in whole seconds, with any status.
	RetryAfter time.Duration
	// Drop closes the connection, and git never sees the request.
	Drop bool
	// Status answers with Body in place of git.
	Status int
	Body   string
	// Replica answers a read from an older copy.
	Replica *Replica
	// Served is called once git has done the work.
	Served func()
	// HoldAnswer keeps git's answer back until the channel is closed.
	HoldAnswer <-chan struct{}
	// LoseAnswer closes the connection after git has done the work.
	LoseAnswer bool
}

// FaultFunc picks the fault of a request. It is called from many goroutines at once.
type FaultFunc func(Request) Fault

// Always gives fault to every request.
func Always(fault Fault) FaultFunc { return func(Request) Fault { return fault } }

// Once gives fault to the next request of a kind.
func Once(kind Kind, fault Fault) FaultFunc { return Times(1, kind, fault) }

// Times gives fault to the next n requests of a kind.
func Times(n int, kind Kind, fault Fault) FaultFunc {
	var seen atomic.Int64
	return func(r Request) Fault {
		if r.Kind == kind && seen.Add(1) <= int64(n) {
			return fault
		}
		return Fault{}
	}
}

// Replica is a copy of one repository that has stopped following it.
type Replica struct{ root string }

// Replica copies a repository as it is now: neither later refs nor later objects are in the copy.
func (h *Host) Replica(repo string) *Replica {
	h.tb.Helper()
	root := TempDir(h.tb)
	Git(h.tb, root, "clone", "--quiet", "--mirror", "--no-local", "--template=", "--config=uploadpack.allowFilter=true", h.Dir(repo), filepath.Join(root, repo))
	return &Replica{root: root}
}
