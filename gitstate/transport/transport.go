// Package transport moves one branch between a store and a remote: over smart HTTP spoken
// directly where it can, and through system git everywhere else.
package transport

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"collab/gitstate/git"
	"collab/gitstate/store"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Transport is a way to the remote. It is safe for concurrent use.
type Transport interface {
	// Name is "http" or "git".
	Name() string
	// Fetch brings a tip into the store and returns it, or zero if there is no such branch.
	Fetch(ctx context.Context, request Fetch) (store.Hash, error)
	// Push is a compare-and-swap. Only nil is success; a *Rejection or a *Failure says what is known.
	Push(ctx context.Context, request Push) error
	// CheckWrite asks whether pushing is allowed, without pushing.
	CheckWrite(ctx context.Context, tip store.Hash) error
	// ListOffers asks where each machine's ref under OfferPrefix points.
	ListOffers(ctx context.Context) (Listing, error)
	// DeleteOffers removes the refs of some machines, given as a Listing names them.
	DeleteOffers(ctx context.Context, refs map[string]store.Hash) error
	// Reconnect drops open connections; the next request makes new ones.
	Reconnect()
}

// Fetch asks for the branch's tip and the commits that lead to it.
type Fetch struct {
	// Want, if set, is a tip that the remote has named, and saves asking for it.
	Want store.Hash
	// Announced, if set, is a tip that someone other than the remote has named. It may be fetched
	// while the remote is asked for the tip, and is kept only if the two agree.
	Announced store.Hash
	// Have is a commit in the store. Nothing is assumed about its parents.
	Have store.Hash
	// Depth, if set, is how many commits to bring, even if Have is the tip.
	Depth int
}

// Push moves the branch from Old to New.
type Push struct {
	Old, New store.Hash
	Objects  []store.Object
	// Stored, if set, returns once the objects are in the store. Direct HTTP need not wait for that.
	Stored func() error
	// Along are further refs to update in the same atomic push, from the user's repository.
	Along []RefUpdate
	// Offer, if set, goes in the same request. It is never set together with Along.
	Offer *OfferUpdate
}

// RefUpdate is a compare-and-swap on a ref of the user's code. A zero Old means that the ref
// must not exist, and a zero New deletes it.
type RefUpdate struct {
	Ref      string
	Old, New store.Hash
}

// ErrNoAtomic means that the remote cannot update several refs at once. Nothing was pushed.
var ErrNoAtomic = errors.New("the remote does not support atomic pushes")

// Rejection is the remote's answer that this request changed nothing. It may be a lost race, a
// locked ref, a refusal, or a repeat of a request that had already succeeded.
type Rejection struct {
	// Tip is where the branch stands, if the remote said so.
	Tip store.Hash
	// Stale lists the refs that the remote says were not at their expected value.
	Stale []string
	Words string
}

func (r *Rejection) Error() string { return "the push was rejected: " + r.Words }

// Failure is a request that got no answer from git on the other side.
type Failure struct {
	Fault *fault.Error
	// Transient says that trying again soon may work.
	Transient bool
	// Uncertain says that a push may have been applied, or may still be.
	Uncertain bool
	// Refused says that the host understood the request and will never accept it.
	Refused bool
}

func (f *Failure) Error() string { return f.Fault.Error() }

func (f *Failure) Unwrap() error { return f.Fault }

// Options says how to reach a branch.
type Options struct {
	Repo git.Repo
	// Config gives Repo's configuration, which the caller may have read already.
	Config   func(context.Context) (git.Config, error)
	Endpoint Endpoint
	Branch   string
	Store    *store.Store
	// Dir is a private folder for the store, and for what is learned about the remote. Processes may share it.
	Dir string
	// Resident is for a long-lived process. It keeps a second connection, so that a poll in flight never delays a write.
	Resident bool
	// SystemGit rules out speaking HTTP directly.
	SystemGit bool
	// Member, if set, reports whether this clone is in the session, and so has a login to read with.
	Member func() bool
	// Heard, if set, is told the Date and Retry-After of each HTTP answer; either may be zero.
	Heard func(date time.Time, retryAfter time.Duration)
}

func (o Options) ref() string { return "refs/heads/" + o.Branch }

// updates are the refs that a push moves together, the branch first.
func (o Options) updates(push Push) []RefUpdate {
	return append([]RefUpdate{{Ref: o.ref(), Old: push.Old, New: push.New}}, push.Along...)
}

// Open chooses a transport. It does not use the network.
func Open(ctx context.Context, options Options) (Transport, error) {
	config, err := options.Config(ctx)
	if err != nil {
		return nil, err
	}
	system := newSystemGit(options, config)
	if options.SystemGit {
		return system, nil
	}
	direct, err := newSmartHTTP(ctx, options, config)
	if errors.Is(err, errNotCovered) {
		return system, nil
	}
	return &preferDirect{direct: direct, system: system}, err
}

// errNotCovered is an HTTP set-up that only system git handles. Nothing was changed.
var errNotCovered = errors.New("this set-up needs system git")

// preferDirect hands a request to system git when direct HTTP turns out not to cover it, and
// stays there once that has worked.
type preferDirect struct {
	direct, system Transport
	switched       atomic.Bool
}

func (p *preferDirect) current() Transport {
	if p.switched.Load() {
		return p.system
	}
	return p.direct
}

func (p *preferDirect) try(request func(Transport) error) error {
	err := request(p.current())
	if !errors.Is(err, errNotCovered) {
		return err
	}
	err = request(p.system)
	if _, failed := errors.AsType[*Failure](err); !failed {
		p.switched.Store(true)
	}
	return err
}

func (p *preferDirect) Name() string { return p.current().Name() }

func (p *preferDirect) Fetch(ctx context.Context, request Fetch) (tip store.Hash, err error) {
	err = p.try(func(t Transport) error {
		tip, err = t.Fetch(ctx, request)
		return err
	})
	return tip, err
}

func (p *preferDirect) Push(ctx context.Context, request Push) error {
	err := p.try(func(t Transport) error { return t.Push(ctx, request) })
	if errors.Is(err, errNeedsGit) {
		return p.system.Push(ctx, request)
	}
	return err
}

func (p *preferDirect) CheckWrite(ctx context.Context, tip store.Hash) error {
	return p.try(func(t Transport) error { return t.CheckWrite(ctx, tip) })
}

func (p *preferDirect) ListOffers(ctx context.Context) (listing Listing, err error) {
	err = p.try(func(t Transport) error {
		listing, err = t.ListOffers(ctx)
		return err
	})
	return listing, err
}

func (p *preferDirect) DeleteOffers(ctx context.Context, refs map[string]store.Hash) error {
	return p.try(func(t Transport) error { return t.DeleteOffers(ctx, refs) })
}

// Reconnect gives direct HTTP another chance too: what stood in its way may have been the network.
func (p *preferDirect) Reconnect() {
	p.switched.Store(false)
	p.direct.Reconnect()
}

var lostRace = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`ref '([^']+)': is at ([0-9a-f]{40}) but expected`)
})

// rejection reads the cause out of what the host said beside its status line.
func rejection(ref, words string) *Rejection {
	rejected := &Rejection{Words: hostWords(words)}
	for _, match := range lostRace().FindAllStringSubmatch(words, -1) {
		if !strings.HasPrefix(match[1], offerRefs) {
			rejected.Stale = append(rejected.Stale, match[1])
		}
		if match[1] == ref {
			rejected.Tip = plumbing.NewHash(match[2])
		}
	}
	return rejected
}

func hostWords(words string) string {
	return text.Line(text.Redact(strings.ReplaceAll(words, "remote: ", "")), 600)
}
