package transport_test

import (
	"encoding/base64"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"collab/gitstate/transport"
	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

func TestAReadOnlyTokenReadsAndIsRefusedWrites(t *testing.T) {
	eachTransport(t, func(t *testing.T, s site) {
		root := s.client(t).write(none, "one")
		s.machine.SetToken(s.team.URL, testhost.ReadToken)
		c := s.client(t)
		c.fetches(transport.Fetch{Depth: 1}, root)
		for _, err := range []error{c.push(c.commit(root.New, "two")), c.CheckWrite(t.Context(), root.New)} {
			if failed := failure(t, err, fault.Denied); !failed.Refused || failed.Uncertain || !strings.Contains(failed.Fault.Message, "not granted") {
				t.Errorf("a 403 was taken for %+v", failed)
			}
		}
		s.machine.SetToken(s.team.URL, testhost.WriteToken)
		c.write(root.New, "two")
	})
}

func TestARevokedTokenIsReplacedWithoutARestart(t *testing.T) {
	eachTransport(t, func(t *testing.T, s site) {
		c := s.client(t)
		name, root := c.Name(), c.write(none, "one")
		s.team.Host.SetWriteToken("rotated")
		if failed := failure(t, c.push(c.commit(root.New, "two")), fault.Denied); failed.Uncertain || failed.Refused {
			t.Errorf("a revoked token was taken for %+v", failed)
		}
		s.machine.SetToken(s.team.URL, "rotated")
		c.write(root.New, "two")
		if c.Name() != name {
			t.Errorf("the new token cost the transport %s", name)
		}
	})
}

func basic(token string) string {
	return "AUTHORIZATION: basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))
}

// Each way stands alone: the machine's credential store is emptied first.
var waysIn = map[string]func(s site){
	"password-in-url": func(s site) {
		s.machine.Git("remote", "set-url", "origin", strings.Replace(s.team.URL, "//", "//ana:"+testhost.WriteToken+"@", 1))
	},
	"header-in-a-conditional-include": func(s site) {
		file := filepath.Join(s.machine.Home, "credentials.config")
		s.machine.Git("config", "--file", file, "http."+s.team.Host.URL+"/.extraheader", basic(testhost.WriteToken))
		s.machine.Git("config", "includeIf.gitdir:"+s.machine.Path(".git")+".path", file)
	},
	"several-headers": func(s site) {
		s.machine.Configure("http.extraheader", basic(testhost.WriteToken))
		s.machine.Git("config", "http.extraheader", "X-Team: app")
	},
	"helper-of-the-repository": func(s site) {
		s.machine.Git("config", "credential.helper", "!f() { echo username=ana; echo password="+testhost.WriteToken+"; }; f")
	},
	"askpass": func(s site) {
		s.machine.Install("ask", "#!/bin/sh\necho "+testhost.WriteToken+"\n")
		s.machine.Setenv("GIT_ASKPASS", filepath.Join(s.machine.Home, "bin", "ask"))
	},
	"netrc": func(s site) {
		s.machine.WriteFile(filepath.Join(s.machine.Home, ".netrc"), "machine 127.0.0.1 login ana password "+testhost.WriteToken+"\n")
	},
	"rewritten-url": func(s site) {
		s.machine.Git("remote", "set-url", "origin", "work:"+testhost.Repo)
		s.machine.Git("config", "url."+strings.Replace(s.team.Host.URL, "//", "//ana:"+testhost.WriteToken+"@", 1)+"/.insteadOf", "work:")
	},
	"protocol-0": func(s site) {
		s.machine.SetToken(s.team.URL, testhost.WriteToken)
		s.machine.Configure("protocol.version", "0")
	},
	"header-in-the-environment": func(s site) {
		s.machine.Env = append(s.machine.Env, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http.extraheader", "GIT_CONFIG_VALUE_0="+basic(testhost.WriteToken))
	},
}

func TestWhereverGitPushWorks(t *testing.T) {
	for name, arrange := range waysIn {
		t.Run(name, func(t *testing.T) {
			eachTransport(t, func(t *testing.T, s site) {
				must(t, os.Remove(filepath.Join(s.machine.Home, ".git-credentials")))
				arrange(s)
				s.machine.Adopt()
				s.machine.Git("push", "--dry-run", "origin", "HEAD:refs/heads/probe")

				ana, ben := s.client(t), s.client(t)
				ben.fetches(transport.Fetch{Depth: 1}, ana.write(none, "one"))
				keepsNoToken(t, ana.options.Dir)
				s.team.Host.SetFault(testhost.Always(testhost.Fault{Status: http.StatusBadGateway}))
				_, err := ben.Fetch(t.Context(), transport.Fetch{})
				if said := failure(t, err, fault.Unreachable).Fault; strings.Contains(said.Message+said.Hint, testhost.WriteToken) {
					t.Errorf("the token shows in %+v", said)
				}
			})
		})
	}
}

func keepsNoToken(t *testing.T, dir string) {
	t.Helper()
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if strings.Contains(string(content), testhost.WriteToken) {
			t.Errorf("the token is kept in %s", path)
		}
		return err
	}))
}

func TestCredentialsDoNotFollowARedirectToAnotherHost(t *testing.T) {
	eachTransport(t, func(t *testing.T, s site) {
		var reached, leaked atomic.Bool
		elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			reached.Store(true)
			leaked.CompareAndSwap(false, r.Header.Get("Authorization") != "")
			w.Header().Set("WWW-Authenticate", `Basic realm="elsewhere"`)
			w.WriteHeader(http.StatusUnauthorized)
		}))
		defer elsewhere.Close()
		home := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL+r.URL.RequestURI(), http.StatusMovedPermanently)
		}))
		defer home.Close()
		s.machine.Git("remote", "set-url", "origin", home.URL+"/app.git")
		s.machine.SetToken(home.URL, testhost.WriteToken)
		c := s.client(t)
		failure(t, c.push(c.commit(none, "one")), fault.Denied)
		if !reached.Load() || leaked.Load() {
			t.Errorf("the other host was reached: %v; it was sent credentials: %v", reached.Load(), leaked.Load())
		}
	})
}

func TestAnUnknownAuthorityIsNotTrusted(t *testing.T) {
	eachTransport(t, func(t *testing.T, s site) {
		host, _ := testhost.NewTLS(t)
		url := host.Team().URL
		s.machine.Git("remote", "set-url", "origin", url)
		s.machine.SetToken(url, testhost.WriteToken)
		_, err := s.client(t).Fetch(t.Context(), transport.Fetch{})
		if failed := failure(t, err, fault.Unreachable); !strings.Contains(failed.Fault.Message, "certificate") || host.Counts().Requests > 0 {
			t.Errorf("after %d requests: %v", host.Counts().Requests, failed)
		}
	})
}

func TestProxyFromTheEnvironment(t *testing.T) {
	eachTransport(t, func(t *testing.T, s site) {
		proxy := s.team.Host.Proxy()
		t.Setenv("http_proxy", proxy.URL)
		for _, c := range []struct {
			noProxy string
			through bool
		}{{"", true}, {"example.com", true}, {"example.com,127.0.0.1", false}, {"*", false}} {
			t.Setenv("no_proxy", c.noProxy)
			before := proxy.Uses()
			s.client(t).fetches(transport.Fetch{}, transport.Push{})
			if through := proxy.Uses() > before; through != c.through {
				t.Errorf("with no_proxy=%s, the proxy was used: %v", c.noProxy, through)
			}
		}
	})
}

func TestASettingMayNameTheUserInTheAddress(t *testing.T) {
	eachTransport(t, func(t *testing.T, s site) {
		proxy, address := s.team.Host.Proxy(), strings.Replace(s.team.URL, "//", "//ana@", 1)
		s.machine.Git("remote", "set-url", "origin", address)
		s.machine.Git("config", "http."+address+".proxy", proxy.URL)
		t.Setenv("no_proxy", "")
		s.client(t).fetches(transport.Fetch{}, transport.Push{})
		if proxy.Uses() == 0 {
			t.Error("the proxy was not used")
		}
	})
}

func TestAProxyThatWantsALogin(t *testing.T) {
	host, caFile := testhost.NewTLS(t)
	team, proxy := host.Team(), host.Proxy()
	team.Prepare = func(m *testhost.Machine) { m.Configure("http.sslCAInfo", caFile) }
	s := newSite(team, false)
	proxy.RequireLogin("ana", "proxy-password")
	s.machine.Git("config", "credential."+proxy.URL+".helper", "!f() { echo password=proxy-password; }; f")
	for login, name := range map[string]string{"ana:proxy-password": "http", "ana": "git"} {
		s.machine.Git("config", "http.proxy", strings.Replace(proxy.URL, "//", "//"+login+"@", 1))
		before, c := proxy.Uses(), s.client(t)
		c.fetches(transport.Fetch{}, transport.Push{})
		if c.Name() != name || proxy.Uses() == before {
			t.Errorf("as %s, the transport is %s, after %d uses of the proxy", login, c.Name(), proxy.Uses()-before)
		}
	}
}

func TestSSHSharesOneConnection(t *testing.T) {
	team, server := testhost.NewSSHTeam(t)
	c := newSite(team, false).client(t)
	before := server.Connections()
	root := c.write(none, "one")
	second := c.write(root.New, "two")
	c.fetches(transport.Fetch{Have: second.New}, second)
	if got := server.Connections() - before; got != 1 {
		t.Errorf("three requests took %d connections", got)
	}
}

func TestSSHWithTheWrongKeyIsDenied(t *testing.T) {
	team, _ := testhost.NewSSHTeam(t)
	s := newSite(team, false)
	s.machine.Git("config", "core.sshCommand", "ssh -o PubkeyAuthentication=no")
	_, err := s.client(t).Fetch(t.Context(), transport.Fetch{})
	if failed := failure(t, err, fault.Denied); !strings.Contains(failed.Fault.Message, "Permission denied") {
		t.Errorf("the failure is %v", failed)
	}
}
