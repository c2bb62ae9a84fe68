package ops

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"collab/gitstate"
	"collab/gitstate/git"
	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/gitstate/tree"
	"collab/internal/adapter/doorbell"
	"collab/internal/domain/presence"
	"collab/internal/domain/session"
	"collab/internal/leaf/version"
	recovery "collab/recover"
)

// Link is a service's connection to one state branch.
type Link struct {
	Service  *Service
	Endpoint transport.Endpoint
	Branch   string
	// Dir is the branch's local store.
	Dir    string
	Engine *gitstate.Engine
	// Bell is nil if changes arrive only by polling.
	Bell func() (*doorbell.Bell, error)
	// Life ends when the link is closed.
	Life context.Context

	poller    *gitstate.Poller
	seen      firstSeen
	author    atomic.Pointer[gitstate.Author]
	waiting   atomic.Int32
	rang      atomic.Bool
	following sync.Once
	stop      context.CancelFunc
}

// SessionKey names a branch of a remote, however its address is spelled.
func SessionKey(url, branch string) string { return session.Place{Address: url, Branch: branch}.Code() }

func (s *Service) storeDir(url, branch string) string {
	return s.Local.Path("store", SessionKey(url, branch))
}

// Link returns the connection to a branch. One to the same branch by another address is closed.
func (s *Service) Link(endpoint transport.Endpoint, branch string) *Link {
	s.mu.Lock()
	defer s.mu.Unlock()
	dir := s.storeDir(endpoint.URL, branch)
	if old := s.links[dir]; old != nil && old.Endpoint == endpoint {
		return old
	} else if old != nil {
		s.background.Go(old.close)
	}
	l := &Link{Service: s, Endpoint: endpoint, Branch: branch, Dir: dir}
	l.Life, l.stop = context.WithCancel(s.life)
	l.Bell = sync.OnceValues(l.newBell)
	l.Engine = gitstate.Open(gitstate.Options{
		Options: transport.Options{
			Repo: s.Repo, Config: s.Remotes.Config, Endpoint: endpoint, Branch: branch, Dir: dir, Resident: s.Resident,
			SystemGit: s.Local.Settings()["transport"] == "git",
			Member:    func() bool { return l.author.Load() != nil },
		},
		Clock: s.Clock, Transport: s.Transport,
		Author: func() gitstate.Author { return *l.author.Load() },
		Finish: l.finishCommit,
		Peers:  func(v *tree.View) []string { return presence.Read(v).Machines(l.Now()) },
		Pushed: l.ring,
		Runner: runner{l},
	})
	if s.Resident {
		version.Build() // Before an upgrade can replace the program's file.
	}
	l.poller = gitstate.NewPoller(l.Engine, l.demand)
	s.links[dir] = l
	return l
}

func (l *Link) String() string { return fmt.Sprintf("the branch %s of %s", l.Branch, l.Endpoint) }

// Key is the link's SessionKey.
func (l *Link) Key() string { return SessionKey(l.Endpoint.URL, l.Branch) }

// Place is where the link leads.
func (l *Link) Place() session.Place { return session.Place{Address: l.Endpoint.URL, Branch: l.Branch} }

// Leads reports whether an address is that of the repository that holds the state.
func (l *Link) Leads(url string) bool {
	return transport.Canonical(url) == transport.Canonical(l.Endpoint.URL)
}

// IsAt is Leads for a remote's name.
func (l *Link) IsAt(ctx context.Context, remote string) bool {
	endpoint, err := l.Service.Remotes.Resolve(ctx, remote)
	return err == nil && l.Leads(endpoint.URL)
}

// CommitIdentity is whose name goes on the commits that collab makes.
func (s *Service) CommitIdentity() gitstate.Identity {
	settings := s.Local.Settings()
	return gitstate.Identity{As: gitstate.CommitAs(settings["commit_as"]), Email: settings["commit_email"]}
}

// writeAs sets the author of commits. The address is made up, as hosts refuse to publish a private one.
func (l *Link) writeAs(participant *recovery.Participant) {
	identity := l.Service.CommitIdentity()
	email := cmp.Or(identity.Email, participant.Handle+"@collab.invalid")
	l.author.Store(&gitstate.Author{Person: git.Person{Name: participant.Handle, Email: email}, Machine: participant.Clone, Identity: identity})
}

func (l *Link) finishCommit(tx *tree.Tx, base *tree.View) {
	for _, feature := range l.Service.Features {
		if feature.Finish != nil {
			feature.Finish(l, tx, base)
		}
	}
}

func (l *Link) close() {
	if l.rang.Load() {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		bell, _ := l.Bell()
		bell.Flush(ctx)
	}
	l.stop()
	l.Engine.Close()
}

// newBell reads the doorbell's address from this machine only; the branch has no say in it.
func (l *Link) newBell() (*doorbell.Bell, error) {
	settings := l.Service.Local.Settings()
	if settings["realtime"] == "polling" {
		return nil, nil
	}
	return doorbell.New(doorbell.Config{
		AblyKey: cmp.Or(os.Getenv("ABLY_KEY"), settings["ably_key"]),
		AblyURL: settings["ably_url"],
		Ntfy:    cmp.Or(os.Getenv("COLLAB_NTFY"), settings["ntfy"]),
	}, l.Key())
}

// ring announces a push, unless it holds only renewals and receipts: public doorbells have small quotas.
func (l *Link) ring(tip store.Hash, events []tree.Event) {
	if bell, _ := l.Bell(); bell != nil && len(events) > 0 {
		l.rang.Store(true)
		bell.Ring(tip.String())
	}
}

// Follow starts polling and listening, for as long as the link lives.
func (l *Link) Follow() {
	l.following.Do(func() {
		background := &l.Service.background
		background.Go(func() { l.poller.Run(l.Life) })
		if bell, _ := l.Bell(); bell != nil {
			background.Go(func() { bell.Listen(l.Life, l.poller.Ring) })
		}
		if l.Service.Resident {
			// A second request at once opens the second connection.
			background.Go(func() { _, _ = l.Engine.Sync(l.Life) })
		}
	})
}

// PollInterval is how long the link would now wait between polls.
func (l *Link) PollInterval() time.Duration { return l.demand().Interval() }

func (l *Link) demand() gitstate.Demand {
	demand := gitstate.Demand{Idle: l.Service.sinceLastCall(), Machines: 1}
	if snapshot, _ := l.Engine.Cached(); snapshot != nil {
		now := l.Now()
		demand.Machines = len(presence.Read(snapshot.View()).Machines(now))
		if len(snapshot.Commit.Events) > 0 {
			demand.Idle = min(demand.Idle, now.Time.Sub(snapshot.Commit.Time).Abs())
		}
	}
	if l.Service.busy() {
		demand.Idle = 0
	}
	if bell, _ := l.Bell(); bell != nil {
		demand.Doorbell = bell.Trouble() == ""
	}
	return demand
}
