package testhost

import (
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"sync/atomic"
)

// Proxy is an HTTP proxy that leads to one Host and nowhere else.
type Proxy struct {
	URL   string
	uses  atomic.Int64
	login atomic.Pointer[string]
}

// RequireLogin makes the proxy answer 407 to anyone else.
func (p *Proxy) RequireLogin(user, password string) {
	p.login.Store(new("Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))))
}

// Uses is the number of tunnels opened and plain requests forwarded.
func (p *Proxy) Uses() int { return int(p.uses.Load()) }

// Proxy starts a proxy to this host.
func (h *Host) Proxy() *Proxy {
	proxy, target := &Proxy{}, h.server.Listener.Addr().String()
	forward := &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: &http.Transport{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != target {
			http.Error(w, "This proxy leads only to "+target, http.StatusForbidden)
			return
		}
		if login := proxy.login.Load(); login != nil && r.Header.Get("Proxy-Authorization") != *login {
			w.Header().Set("Proxy-Authenticate", `Basic realm="proxy"`)
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		proxy.uses.Add(1)
		if r.Method == http.MethodConnect {
			tunnel(w, target)
		} else {
			forward.ServeHTTP(w, r)
		}
	}))
	h.tb.Cleanup(server.Close)
	proxy.URL = server.URL
	return proxy
}

func tunnel(w http.ResponseWriter, target string) {
	host, err := net.Dial("tcp", target)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer host.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		hangUp()
	}
	defer client.Close()
	if _, err := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return
	}
	new(Relay).join(client, host, host)
}
