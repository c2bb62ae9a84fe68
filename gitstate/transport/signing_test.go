package transport_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"collab/gitstate/transport"
	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

// front makes a site's repository public. A limit, if set, answers anonymous requests instead.
type front struct {
	limit             atomic.Pointer[http.HandlerFunc]
	anonymous, signed atomic.Int32
}

func (s site) public(t *testing.T) *front {
	t.Helper()
	target, err := url.Parse(s.team.Host.URL)
	must(t, err)
	f, host := &front{}, httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			f.signed.Add(1)
		} else if !strings.Contains(r.URL.RequestURI(), "receive-pack") {
			f.anonymous.Add(1)
			if limit := f.limit.Load(); limit != nil {
				(*limit)(w, r)
				return
			}
			r.SetBasicAuth("anyone", testhost.ReadToken)
		}
		host.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.machine.Git("remote", "set-url", "origin", server.URL+"/"+testhost.Repo)
	s.machine.SetToken(server.URL, testhost.WriteToken)
	return f
}

// spy adds a helper that runs first, and returns what it has been told.
func (s site) spy(then string) func() string {
	log := filepath.Join(s.machine.Home, "helper.log")
	s.machine.Git("config", "credential.helper", "")
	s.machine.Git("config", "--add", "credential.helper", `!f() { echo "action=$1" >>`+log+"; cat >>"+log+"; "+then+" }; f")
	s.machine.Git("config", "--add", "credential.helper", "store")
	return func() string {
		told, _ := os.ReadFile(log)
		return string(told)
	}
}

func asMember(options *transport.Options) { options.Member = func() bool { return true } }

// nextProcess is a new transport on the same folder.
func (c *client) nextProcess(adjust ...func(*transport.Options)) *client {
	return c.site.client(c.t, append([]func(*transport.Options){func(o *transport.Options) { *o = c.options }}, adjust...)...)
}

func TestA401ErasesNoLogin(t *testing.T) {
	eachTransport(t, func(t *testing.T, s site) {
		told, c := s.spy(""), s.client(t)
		root := c.write(none, "one")
		s.team.Host.SetWriteToken("for a moment")
		_, err := c.Fetch(t.Context(), transport.Fetch{})
		failure(t, err, fault.Denied)
		failure(t, c.push(c.commit(root.New, "two")), fault.Denied)
		s.team.Host.SetWriteToken(testhost.WriteToken)
		if strings.Contains(told(), "action=erase") {
			t.Errorf("the helper was told:\n%s", told())
		}
		s.machine.Git("fetch")
		c.write(root.New, "two")
	})
}

func TestAHelperForOneRepositoryIsStillAsked(t *testing.T) {
	eachTransport(t, func(t *testing.T, s site) {
		must(t, os.Remove(filepath.Join(s.machine.Home, ".git-credentials")))
		s.machine.Git("config", "credential."+s.team.URL+".helper", "!f() { echo username=ana; echo password="+testhost.WriteToken+"; }; f")
		s.client(t).write(none, "one")
	})
}

func TestALoginThatWorkedIsApprovedOnce(t *testing.T) {
	s := newSite(testhost.NewTeam(t), false)
	s.machine.UseGit(testhost.Tool(t, "git-newest")) // Older ones drop these fields.
	s.machine.Adopt()
	told := s.spy("echo username=ana; echo password=" + testhost.WriteToken + "; echo oauth_refresh_token=renewed;")
	c := s.client(t)
	root := c.write(none, "one")
	c.nextProcess().write(root.New, "two")
	for _, request := range strings.Split(told(), "action=")[1:] {
		if strings.HasPrefix(request, "get") && !strings.Contains(request, `wwwauth[]=Basic realm="testhost"`) ||
			strings.HasPrefix(request, "store") && !strings.Contains(request, "oauth_refresh_token=renewed") {
			t.Errorf("the helper was told: %s", request)
		}
	}
	if strings.Count(told(), "action=get") != 2 || strings.Count(told(), "action=store") != 1 {
		t.Errorf("the helper was told:\n%s", told())
	}
}

func TestAMemberSignsItsReadsAndAReaderDoesNot(t *testing.T) {
	s := newSite(testhost.NewTeam(t), false)
	f, told := s.public(t), s.spy("")
	reader := s.client(t)
	reader.fetches(transport.Fetch{}, transport.Push{})
	if f.signed.Load() != 0 || told() != "" {
		t.Fatalf("a reader signed %d requests, and asked the helper %q", f.signed.Load(), told())
	}
	f.anonymous.Store(0)
	reader.nextProcess(asMember).fetches(transport.Fetch{}, transport.Push{})
	if f.signed.Load() != 1 || f.anonymous.Load() != 0 {
		t.Errorf("a member's poll was %d signed and %d anonymous requests", f.signed.Load(), f.anonymous.Load())
	}
}

func TestAnExpiredTokenDoesNotCostAPublicRead(t *testing.T) {
	s := newSite(testhost.NewTeam(t), false)
	f, c := s.public(t), s.client(t, asMember)
	s.team.Host.SetWriteToken("another")
	for range 3 {
		c.fetches(transport.Fetch{}, transport.Push{})
	}
	if f.signed.Load() != 1 || c.Name() != "http" {
		t.Errorf("the token was tried %d times, and the transport is %s", f.signed.Load(), c.Name())
	}
}

func TestOnlyTheDaemonWaitsForASlowHelperToSignARead(t *testing.T) {
	s := newSite(testhost.NewTeam(t), false)
	f, c := s.public(t), s.client(t, asMember)
	told := s.spy("sleep 0.11;")
	root := c.write(none, "one")
	before := told()
	c.nextProcess().fetches(transport.Fetch{}, root)
	if told() != before {
		t.Error("a single command waited for the helper")
	}
	f.anonymous.Store(0)
	c.nextProcess(func(o *transport.Options) { o.Resident = true }).fetches(transport.Fetch{}, root)
	if f.anonymous.Load() != 0 {
		t.Error("the daemon read anonymously")
	}
}

func TestAThrottledReaderSigns(t *testing.T) {
	for name, limit := range map[string]http.HandlerFunc{
		"429": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "600")
			w.WriteHeader(http.StatusTooManyRequests)
		},
		"ERR": func(w http.ResponseWriter, r *http.Request) {
			const line = "ERR We are limiting unauthenticated downloads.\n"
			if r.Method == http.MethodGet {
				w.Header().Set("Content-Type", "application/x-git-upload-pack-advertisement")
				fmt.Fprint(w, "001e# service=git-upload-pack\n0000")
			}
			fmt.Fprintf(w, "%04x%s", 4+len(line), line)
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachTransport(t, func(t *testing.T, s site) {
				f := s.public(t)
				root := s.client(t).write(none, "one")
				unpaused := func(o *transport.Options) {
					o.Heard = func(_ time.Time, pause time.Duration) {
						if pause > 0 {
							t.Errorf("a signed reader is to pause for %s", pause)
						}
					}
				}
				old, recent := s.client(t, unpaused), s.client(t, unpaused)
				old.fetches(transport.Fetch{}, root)
				f.limit.Store(&limit)
				for _, c := range []*client{old, recent} {
					c.fetches(transport.Fetch{}, root)
					f.anonymous.Store(0)
					c.fetches(transport.Fetch{}, root)
					if f.anonymous.Load() != 0 {
						t.Error("the next read was anonymous again")
					}
				}
				must(t, os.Remove(filepath.Join(s.machine.Home, ".git-credentials")))
				_, err := s.client(t).Fetch(t.Context(), transport.Fetch{})
				failure(t, err, fault.Throttled)
			})
		})
	}
}

func TestAnAnswerThatStallsIsGivenUp(t *testing.T) {
	s := newSite(testhost.NewTeam(t), false)
	f, c := s.public(t), s.client(t)
	c.fetches(transport.Fetch{}, transport.Push{})
	transport.SetLongestSilence(t, 50*time.Millisecond)
	stall := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-t.Context().Done()
	})
	f.limit.Store(&stall)
	_, err := c.Fetch(t.Context(), transport.Fetch{})
	if failed := failure(t, err, fault.Unreachable); !strings.Contains(failed.Fault.Message, "went silent") {
		t.Errorf("the failure is %v", failed)
	}
}
