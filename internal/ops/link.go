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
	"collab/gitstate/transport"
	"collab/internal/adapter/doorbell"
	"collab/internal/domain/presence"
	recovery "collab/recover"
)

// link is a service's connection to one state branch.
type link struct {
	service  *Service
	endpoint transport.Endpoint
	branch   string
	dir      string
	engine   *gitstate.Engine
	poller   *gitstate.Poller
	bell     func() (*doorbell.Bell, error)
	seen     sightings

	author    atomic.Pointer[gitstate.Author]
	waiting   atomic.Int32
	rang      atomic.Bool
	following sync.Once
	life      context.Context
	stop      context.CancelFunc
}

// link returns the connection to a branch. One to the same branch by another address is closed.
func (s *Service) link(endpoint transport.Endpoint, branch string) *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	dir := s.storeDir(endpoint.URL, branch)
	if old := s.links[dir]; old != nil && old.endpoint == endpoint {
		return old
	} else if old != nil {
		s.background.Go(old.close)
	}
	l := &link{service: s, endpoint: endpoint, branch: branch, dir: dir}
	l.life, l.stop = context.WithCancel(s.life)
	l.bell = sync.OnceValues(l.newBell)
	l.engine = gitstate.Open(gitstate.Options{
		Repo: s.Repo, Endpoint: endpoint, Branch: branch, Dir: dir, Clock: s.Clock, Resident: s.Resident, Transport: s.Transport,
		SystemGit: s.Settings()["transport"] == "git",
		Member:    func() bool { return l.author.Load() != nil },
		Author:    func() gitstate.Author { return *l.author.Load() },
		Finish:    l.finishCommit,
		Peers:     func(v *gitstate.View) []string { return presence.Read(v).Machines(l.now()) },
		Pushed:    l.ring,
	})
	l.poller = gitstate.NewPoller(l.engine, l.demand)
	s.links[dir] = l
	return l
}

// writeAs sets the author of commits. The address is made up, as hosts refuse to publish a private one.
func (l *link) writeAs(participant *recovery.Participant) {
	identity := l.service.commitIdentity()
	email := cmp.Or(identity.Email, participant.Handle+"@collab.invalid")
	l.author.Store(&gitstate.Author{Name: participant.Handle, Email: email, Machine: participant.Clone, Identity: identity})
}

func (l *link) close() {
	if l.rang.Load() {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		bell, _ := l.bell()
		bell.Flush(ctx)
	}
	l.stop()
	l.engine.Close()
}

// newBell reads the doorbell's address from this machine only; the branch has no say in it.
func (l *link) newBell() (*doorbell.Bell, error) {
	settings := l.service.Settings()
	if settings["realtime"] == "polling" {
		return nil, nil
	}
	return doorbell.New(doorbell.Config{
		AblyKey: cmp.Or(os.Getenv("ABLY_KEY"), settings["ably_key"]),
		AblyURL: settings["ably_url"],
		Ntfy:    cmp.Or(os.Getenv("COLLAB_NTFY"), settings["ntfy"]),
	}, sessionKey(l.endpoint.URL, l.branch))
}

// ring announces a commit, unless it holds only renewals and receipts: public doorbells have small quotas.
func (l *link) ring(commit *gitstate.Commit) {
	if bell, _ := l.bell(); bell != nil && len(commit.Events) > 0 {
		l.rang.Store(true)
		bell.Ring(commit.Hash.String())
	}
}

// mode names how changes reach this machine.
func (l *link) mode() string {
	if bell, _ := l.bell(); bell != nil {
		return bell.Name()
	}
	return "polling"
}

// follow starts polling and listening, for as long as the link lives.
func (l *link) follow() {
	l.following.Do(func() {
		background := &l.service.background
		background.Go(func() { l.poller.Run(l.life) })
		if bell, _ := l.bell(); bell != nil {
			background.Go(func() { bell.Listen(l.life, l.poller.Ring) })
		}
		if l.service.Resident {
			// A second request at once opens the second connection.
			background.Go(func() { _, _ = l.engine.Sync(l.life) })
		}
	})
}

func (l *link) demand() gitstate.Demand {
	s := l.service
	s.mu.Lock()
	demand := gitstate.Demand{Idle: s.Clock().Uptime - s.activeAt, Machines: 1}
	s.mu.Unlock()
	if snapshot, _ := l.engine.Cached(); snapshot != nil {
		now := l.now()
		demand.Machines = len(presence.Read(snapshot.View()).Machines(now))
		if len(snapshot.Commit.Events) > 0 {
			demand.Idle = min(demand.Idle, now.Time.Sub(snapshot.Commit.Time).Abs())
		}
	}
	if l.waiting.Load() > 0 || s.Resident && workerOn(s) {
		demand.Idle = 0
	}
	if bell, _ := l.bell(); bell != nil {
		demand.Doorbell = bell.Status().Connected
	}
	return demand
}

func (l *link) String() string { return fmt.Sprintf("the branch %s of %s", l.branch, l.endpoint) }
