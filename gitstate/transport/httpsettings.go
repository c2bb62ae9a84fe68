package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"collab/gitstate/git"
)

// Any http setting that is neither understood nor harmless sends the remote to system git.
var coveredSettings = []string{
	"extraheader", "proxy", "sslcainfo", "sslverify", "useragent",
	"postbuffer", "version", "lowspeedlimit", "lowspeedtime", "maxrequests", "minsessions", "sslbackend", "schannelcheckrevoke",
}

var uncoveredVariables = []string{"GIT_SSL_CERT", "GIT_SSL_CAPATH", "GIT_SSL_VERSION", "GIT_SSL_CIPHER_LIST", "GIT_PROXY_SSL_CAINFO", "GIT_HTTP_PROXY_AUTHMETHOD"}

// configure takes over the user's git configuration for the remote's URL.
func (t *smartHTTP) configure(ctx context.Context, config git.Config) error {
	var matched git.Config
	if slices.ContainsFunc(config, func(s git.Setting) bool { return strings.HasPrefix(s.Key, "http.") }) {
		// A rule may name the user. Otherwise that stays out of the list of processes, since it may be a token.
		withUser := *t.origin
		if user := parse(t.Endpoint.URL).User.Username(); namesUser(config, user) {
			withUser.User = url.User(user)
		}
		var err error
		if matched, err = t.Repo.HTTPConfig(ctx, withUser.String()); err != nil {
			return err
		}
	}
	uncovered := func(s git.Setting) bool { return !slices.Contains(coveredSettings, strings.TrimPrefix(s.Key, "http.")) }
	if slices.ContainsFunc(matched, uncovered) || slices.ContainsFunc(uncoveredVariables, func(name string) bool { return os.Getenv(name) != "" }) ||
		config.Get("remote."+t.Endpoint.Name+".vcs") != "" {
		return errNotCovered
	}

	// Some hosts answer the smart protocol only to agents that start with "git/".
	t.headers = http.Header{"User-Agent": {cmp.Or(os.Getenv("GIT_HTTP_USER_AGENT"), matched.Get("http.useragent"), "git/2 (collab)")}}
	if name, value, ok := strings.Cut(matched.Get("http.extraheader"), ":"); ok {
		// git shows only the last of several headers, so only it can send them all.
		if headersFor(config, t.origin) > 1 {
			return errNotCovered
		}
		t.headers.Set(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	proxy, proxyErr := proxyFor(t.origin, matched, config, t.Endpoint.Name)
	trust, trustErr := tlsFor(matched)
	if proxyErr != nil || trustErr != nil {
		return errNotCovered
	}
	t.pool = newConnectionPool(proxy, trust, t.Resident)
	return nil
}

// namesUser reports whether some setting is like http.https://USER@host.proxy.
func namesUser(config git.Config, user string) bool {
	return user != "" && slices.ContainsFunc(config, func(s git.Setting) bool {
		scope, isHTTP := strings.CutPrefix(strings.TrimSuffix(s.Key, path.Ext(s.Key)), "http.")
		return isHTTP && parse(scope).User.Username() == user
	})
}

func headersFor(config git.Config, origin *url.URL) (count int) {
	for _, setting := range config {
		scope, isHeader := strings.CutSuffix(setting.Key, ".extraheader")
		if isHeader && setting.Value != "" && (scope == "http" || strings.Contains(scope, "*") || strings.Contains(strings.ToLower(scope), strings.ToLower(origin.Hostname()))) {
			count++
		}
	}
	return count
}

// proxyFor chooses as git does. Where curl and Go might differ, it leaves the choice to git.
func proxyFor(origin *url.URL, matched, config git.Config, remote string) (*url.URL, error) {
	either := func(name string) string { return cmp.Or(os.Getenv(name), os.Getenv(strings.ToUpper(name))) }
	proxy := cmp.Or(os.Getenv("http_proxy"), either("all_proxy"))
	if origin.Scheme == "https" {
		proxy = cmp.Or(either("https_proxy"), either("all_proxy"))
	}
	if value, ok := matched.Lookup("http.proxy"); ok {
		proxy = value
	}
	if value, ok := config.Lookup("remote." + remote + ".proxy"); ok {
		proxy = value
	}
	exempt := either("no_proxy")
	if proxy == "" || exempt == "*" || slices.Contains(strings.Split(strings.ReplaceAll(exempt, " ", ""), ","), origin.Hostname()) {
		return nil, nil
	}
	// Unlike git, Go exempts every loopback address.
	if origin.Hostname() == "localhost" || net.ParseIP(origin.Hostname()).IsLoopback() {
		if exempt != "" {
			return nil, errNotCovered
		}
		origin = &url.URL{Scheme: origin.Scheme, Host: "loopback.invalid"}
	}
	chosen, err := (&httpproxy.Config{HTTPProxy: proxy, HTTPSProxy: proxy, NoProxy: exempt}).ProxyFunc()(origin)
	if chosen == nil && exempt == "" || chosen != nil && (chosen.Port() == "" || strings.HasPrefix(chosen.Scheme, "socks4")) {
		return nil, errNotCovered
	}
	return chosen, err
}

// proxyWantsMore hands over to git, which can ask a credential helper or use NTLM or Kerberos.
func proxyWantsMore(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
	if response.StatusCode == http.StatusProxyAuthRequired {
		return errNotCovered
	}
	return nil
}

func tlsFor(matched git.Config) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: os.Getenv("GIT_SSL_NO_VERIFY") != "" || git.IsFalse(matched.Get("http.sslverify"))}
	if bundle := cmp.Or(os.Getenv("GIT_SSL_CAINFO"), matched.Get("http.sslcainfo")); bundle != "" {
		certificates, err := os.ReadFile(bundle)
		config.RootCAs = x509.NewCertPool()
		if err != nil || !config.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, errNotCovered
		}
	}
	return config, nil
}

// connectionPool holds separate connections, used in turn, so that all stay warm and one is always free.
type connectionPool struct {
	mu   sync.Mutex
	all  []*pooledConnection
	next int
}

type pooledConnection struct {
	*http.Transport
	busy int
}

func newConnectionPool(proxy *url.URL, trust *tls.Config, warm bool) *connectionPool {
	first := &http.Transport{
		Proxy:                  http.ProxyURL(proxy),
		OnProxyConnectResponse: proxyWantsMore,
		TLSClientConfig:        trust,
		DialContext:            (&net.Dialer{Timeout: 6 * time.Second, KeepAlive: 20 * time.Second}).DialContext,
		TLSHandshakeTimeout:    10 * time.Second,
		ResponseHeaderTimeout:  15 * time.Second,
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: 20 * time.Second, PingTimeout: 5 * time.Second},
		WriteBufferSize:        64 << 10,
	}
	p := &connectionPool{all: []*pooledConnection{{Transport: first}}}
	if warm {
		p.all = append(p.all, &pooledConnection{Transport: first.Clone()})
	}
	return p
}

func (p *connectionPool) take() *pooledConnection {
	p.mu.Lock()
	defer p.mu.Unlock()
	chosen := p.next
	if other := (chosen + 1) % len(p.all); p.all[other].busy < p.all[chosen].busy {
		chosen = other
	}
	p.next = (chosen + 1) % len(p.all)
	p.all[chosen].busy++
	return p.all[chosen]
}

func (p *connectionPool) release(used *pooledConnection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	used.busy--
}

func (p *connectionPool) closeIdle() {
	for _, each := range p.all {
		each.CloseIdleConnections()
	}
}
