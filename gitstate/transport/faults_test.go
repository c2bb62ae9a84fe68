package transport_test

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"collab/gitstate/transport"
	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

func everyPush(f testhost.Fault) testhost.FaultFunc { return testhost.Times(100, testhost.Push, f) }

func TestAPushWithoutAVerdictIsUncertain(t *testing.T) {
	eachTransport(t, func(t *testing.T, s site) {
		c := s.client(t)
		tip := c.write(none, "root").New
		for _, f := range []testhost.Fault{
			{Drop: true}, {Status: http.StatusBadGateway}, {Status: http.StatusOK}, {Status: http.StatusOK, Body: "<html>Not found: access denied</html>"},
		} {
			s.team.Host.SetFault(everyPush(f))
			if failed := failure(t, c.push(c.commit(tip, "next")), fault.Unreachable); !failed.Uncertain || !failed.Transient || failed.Refused {
				t.Errorf("%+v was taken for %+v", f, failed)
			}
			c.remoteHas(c.ref(), tip)
		}

		s.team.Host.SetFault(everyPush(testhost.Fault{LoseAnswer: true}))
		landed := c.commit(tip, "next")
		if failed := failure(t, c.push(landed), fault.Unreachable); !failed.Uncertain {
			t.Errorf("a push that landed was taken for %+v", failed)
		}
		c.remoteHas(c.ref(), landed.New)
	})
}

func TestACancelledPushReturnsAndMayStillLand(t *testing.T) {
	eachTransport(t, func(t *testing.T, s site) {
		c := s.client(t)
		push := c.commit(none, "root")
		ctx, cancel := context.WithCancel(t.Context())
		release, served := make(chan struct{}), make(chan struct{})
		s.team.Host.SetFault(func(r testhost.Request) testhost.Fault {
			if r.Kind != testhost.Push {
				return testhost.Fault{}
			}
			cancel()
			return testhost.Fault{Hold: release, Served: func() { close(served) }}
		})
		if failed := failure(t, c.Push(ctx, push), fault.Unreachable); !failed.Uncertain {
			t.Errorf("a push still on its way was taken for %+v", failed)
		}
		close(release)
		<-served
		c.remoteHas(c.ref(), push.New)
	})
}

func TestABrokenAnswerIsNotAMissingBranch(t *testing.T) {
	eachTransport(t, func(t *testing.T, s site) {
		c := s.client(t)
		root := c.write(none, "root")
		for _, f := range []testhost.Fault{
			{Drop: true}, {Status: http.StatusServiceUnavailable}, {Status: http.StatusOK}, {Status: http.StatusOK, Body: "<html>Sign in to the Wi-Fi</html>\n"},
		} {
			s.team.Host.SetFault(testhost.Always(f))
			for _, reader := range []*client{c, s.client(t)} {
				_, err := reader.Fetch(t.Context(), transport.Fetch{Depth: 1})
				failure(t, err, fault.Unreachable)
			}
		}
		s.team.Host.SetFault(nil)
		c.fetches(transport.Fetch{Have: root.New}, root)
	})
}

func TestAnEmptyRepositoryHasNoBranchInEitherProtocol(t *testing.T) {
	s := newSite(testhost.NewTeam(t), true)
	s.machine.Git("remote", "set-url", "origin", s.team.Host.Create("empty.git"))
	for _, version := range []string{"0", "2"} {
		s.machine.Git("config", "protocol.version", version)
		s.client(t).fetches(transport.Fetch{Depth: 1}, transport.Push{})
	}
}

func TestThrottling(t *testing.T) {
	eachTransport(t, func(t *testing.T, s site) {
		hostTime := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
		s.team.Host.SetClock(func() time.Time { return hostTime })
		var date time.Time
		var pause time.Duration
		c := s.client(t, func(o *transport.Options) { o.Heard = func(d time.Time, p time.Duration) { date, pause = d, p } })
		s.team.Host.SetFault(everyPush(testhost.Fault{Status: http.StatusTooManyRequests, RetryAfter: 7 * time.Second}))
		if failed := failure(t, c.push(c.commit(none, "root")), fault.Throttled); !failed.Transient {
			t.Errorf("throttling was taken for %+v", failed)
		}
		if !s.systemGit && (!date.Equal(hostTime) || pause != 7*time.Second) {
			t.Errorf("heard the date %v and the pause %v", date, pause)
		}
	})
}

func TestRefusalsCarryTheHostsWords(t *testing.T) {
	eachTransport(t, func(t *testing.T, s site) {
		c := s.client(t)
		testhost.WriteFile(t, filepath.Join(s.team.Origin, "hooks", "pre-receive"), "#!/bin/sh\nprintf 'GH013: \\033[2Jcommits must be signed\\n'\nexit 1\n")
		refused := rejection(t, c.push(c.commit(none, "root")))
		if !strings.Contains(refused.Words, "commits must be signed") || strings.Contains(refused.Words, "\x1b") || len(refused.Stale) > 0 {
			t.Errorf("the refusal is %#v", refused)
		}
	})
}

func TestALaggingReplicaShowsItsOwnTip(t *testing.T) {
	eachTransport(t, func(t *testing.T, s site) {
		c := s.client(t)
		first := c.write(none, "one")
		replica := s.team.Host.Replica(testhost.Repo)
		second := c.write(first.New, "two")
		s.team.Host.SetFault(testhost.Always(testhost.Fault{Replica: replica}))
		c.fetches(transport.Fetch{Have: second.New}, first)

		// A tip that the primary named is not there yet, which must not look final.
		tip, err := s.client(t).Fetch(t.Context(), transport.Fetch{Want: second.New})
		if failed, ok := errors.AsType[*transport.Failure](err); ok && !failed.Transient || !ok && (err != nil || tip != first.New) {
			t.Errorf("got %s, %v", tip, err)
		}
	})
}

func TestARenamedRepositoryIsFollowed(t *testing.T) {
	eachTransport(t, func(t *testing.T, s site) {
		c := s.client(t)
		name := c.Name()
		root := c.write(none, "one")
		s.team.Host.Rename(testhost.Repo, "new.git")
		c.site.team.Origin = s.team.Host.Dir("new.git")
		second := c.write(root.New, "two")
		c.remoteHas(c.ref(), second.New)
		s.client(t).fetches(transport.Fetch{Depth: 1}, second)
		if c.Name() != name {
			t.Errorf("the rename cost the transport %s", name)
		}
	})
}

func TestAMissingRepositoryIsNotAMissingBranch(t *testing.T) {
	eachTransport(t, func(t *testing.T, s site) {
		s.machine.Git("remote", "set-url", "origin", s.team.Host.URL+"/typo.git")
		_, err := s.client(t).Fetch(t.Context(), transport.Fetch{})
		failure(t, err, fault.Denied)

		s.machine.Git("remote", "set-url", "origin", filepath.Join(s.machine.Home, "typo.git"))
		_, err = s.client(t).Fetch(t.Context(), transport.Fetch{})
		failure(t, err, fault.Unreachable)
	})
}

func TestSHA256IsRefusedByName(t *testing.T) {
	eachTransport(t, func(t *testing.T, s site) {
		url, dir := s.team.Host.Create("sha256.git", "--object-format=sha256"), s.team.Host.Dir("sha256.git")
		testhost.Seed(t, dir)
		for _, address := range []string{url, dir} {
			s.machine.Git("remote", "set-url", "origin", address)
			c := s.client(t)
			if failed := failure(t, c.push(c.commit(none, "root")), fault.Unsupported); !strings.Contains(failed.Fault.Message, "SHA-256") {
				t.Errorf("the refusal is %v", failed)
			}
			_, err := s.client(t, func(o *transport.Options) { o.Branch = "main" }).Fetch(t.Context(), transport.Fetch{Depth: 1})
			failure(t, err, fault.Unsupported)
		}
	})
}

func TestAWarmWriteAndAPollAreOneRequestEach(t *testing.T) {
	s := newSite(testhost.NewTeam(t), false)
	c := s.client(t)
	root := c.write(none, "one")
	s.team.Host.ResetCounts()
	second := c.write(root.New, "two")
	c.fetches(transport.Fetch{Have: second.New}, second)
	if got := s.team.Host.Counts(); got.Requests != 2 || got.Pushes != 1 || got.Refs != 1 || got.Connections != 0 {
		t.Errorf("a write and a poll cost %+v", got)
	}

	// A later process knows the address, and that it needs credentials.
	s.team.Host.ResetCounts()
	s.client(t, func(o *transport.Options) { *o = c.options }).write(second.New, "three")
	if got := s.team.Host.Counts(); got.Requests != 1 {
		t.Errorf("a cold write cost %+v", got)
	}
}

func TestAPollInFlightDoesNotHoldUpAWrite(t *testing.T) {
	s := newSite(testhost.NewTeam(t), false)
	c := s.client(t, func(o *transport.Options) { o.Resident = true })
	root := c.write(none, "one")
	c.fetches(transport.Fetch{Have: root.New}, root)
	s.team.Host.ResetCounts()
	release, polled := make(chan struct{}), make(chan error)
	s.team.Host.SetFault(testhost.Once(testhost.Refs, testhost.Fault{Hold: release}))
	go func() {
		_, err := c.Fetch(t.Context(), transport.Fetch{Have: root.New})
		polled <- err
	}()
	s.team.Host.Await(func(c testhost.Counts) bool { return c.Refs == 1 })
	second := c.write(root.New, "two")
	close(release)
	must(t, <-polled)
	if got := s.team.Host.Counts().Connections; got != 0 {
		t.Errorf("the write needed %d new connections", got)
	}

	s.team.Host.DropConnections()
	c.fetches(transport.Fetch{Have: second.New}, second)
}

func TestARumouredTipIsFetchedAtOnceAndKeptOnlyIfTrue(t *testing.T) {
	s := newSite(testhost.NewTeam(t), false)
	ana, ben := s.client(t), s.client(t)
	root := ana.write(none, "one")
	ben.fetches(transport.Fetch{Depth: 1}, root)
	second := ana.write(root.New, "two")

	// The tip is told only once the fetch has been served, so the two must be under way together.
	fetched := make(chan struct{})
	s.team.Host.SetFault(func(r testhost.Request) testhost.Fault {
		if r.Kind == testhost.Refs {
			return testhost.Fault{Hold: fetched}
		}
		return testhost.Fault{Served: func() { close(fetched) }}
	})
	ben.fetches(transport.Fetch{Announced: second.New, Have: root.New}, second)
	s.team.Host.SetFault(nil)

	lie := s.client(t, func(o *transport.Options) { o.Branch = "another" }).write(none, "not the state").New
	ben.fetches(transport.Fetch{Announced: lie, Have: second.New}, ana.write(second.New, "three"))
	if ben.options.Store.Has(lie) {
		t.Error("a false announcement reached the store")
	}
}
