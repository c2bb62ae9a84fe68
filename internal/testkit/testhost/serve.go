package testhost

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

func (h *Host) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		hangUp()
	}
	h.count(func(c *Counts) { c.Requests++; c.BytesIn += len(body) })
	if handshakeDone, ok := r.Context().Value(connectionKey{}).(time.Time); ok {
		time.Sleep(time.Until(handshakeDone))
	}
	time.Sleep(h.RoundTrip() / 2)

	answer := httptest.NewRecorder()
	h.answer(answer, r, body)

	var clock func() time.Time
	h.set(func() { clock = h.clock; h.counts.BytesOut += answer.Body.Len() })
	maps.Copy(w.Header(), answer.Header())
	w.Header()["Date"] = nil
	if clock != nil {
		w.Header().Set("Date", clock().UTC().Format(http.TimeFormat))
	}
	w.Header().Set("Content-Length", strconv.Itoa(answer.Body.Len()))
	time.Sleep(h.RoundTrip() / 2)
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w) // The client may be gone.
}

func (h *Host) answer(w http.ResponseWriter, r *http.Request, body []byte) {
	request, token := describe(r, body)
	h.mu.Lock()
	cutOff, newName, writeToken, decide := h.partitioned[request.Client], h.renamed[request.Repo], h.writeToken, h.fault
	h.mu.Unlock()

	switch {
	case cutOff:
		hangUp()
	case newName != "":
		http.Redirect(w, r, "/"+newName+strings.TrimPrefix(r.URL.RequestURI(), "/"+request.Repo), http.StatusMovedPermanently)
	case token != writeToken && token != ReadToken:
		h.count(func(c *Counts) { c.Unauthorized++ })
		w.Header().Set("WWW-Authenticate", `Basic realm="testhost"`)
		http.Error(w, "Authentication required.", http.StatusUnauthorized)
	case token == ReadToken && strings.Contains(r.URL.RequestURI(), "git-receive-pack"):
		http.Error(w, "Write access to repository not granted.", http.StatusForbidden)
	default:
		var fault Fault
		if decide != nil {
			fault = decide(request)
		}
		h.count(request.Kind.countIn)
		h.applyFault(fault, w, r, request)
	}
}

func (h *Host) applyFault(fault Fault, w http.ResponseWriter, r *http.Request, request Request) {
	h.wait(fault.Hold)
	if fault.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(fault.RetryAfter.Seconds())))
	}
	switch {
	case fault.Drop:
		hangUp()
	case fault.Status != 0:
		w.Header().Set("Content-Type", "text/plain")
		w.WriteHeader(fault.Status)
		_, _ = io.WriteString(w, fault.Body) // A recorder cannot fail.
		return
	}
	root := h.Root
	if fault.Replica != nil && request.Kind != Push {
		root = fault.Replica.root
	}
	backend(root, w, r, request)
	if fault.Served != nil {
		fault.Served()
	}
	h.wait(fault.HoldAnswer)
	if fault.LoseAnswer {
		hangUp()
	}
}

func (h *Host) wait(release <-chan struct{}) {
	if release == nil {
		return
	}
	select {
	case <-release:
	case <-h.closed:
		hangUp()
	}
}

// hangUp closes the connection without an answer.
func hangUp() { panic(http.ErrAbortHandler) }

func describe(r *http.Request, body []byte) (request Request, token string) {
	request = Request{Kind: Discover, Header: r.Header, Body: body}
	request.Client, token, _ = r.BasicAuth()
	if r.Header.Get("Content-Encoding") == "gzip" {
		plain, err := gzip.NewReader(bytes.NewReader(body))
		if err != nil {
			hangUp()
		}
		if request.Body, err = io.ReadAll(plain); err != nil {
			hangUp()
		}
	}
	repo, service, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	request.Repo = repo
	switch {
	case service == "git-receive-pack" && string(request.Body) != "0000":
		request.Kind = Push
	case service == "git-upload-pack" && bytes.Contains(request.Body, []byte("command=ls-refs")):
		request.Kind = Refs
	case service == "git-upload-pack":
		request.Kind = Fetch
	}
	return request, token
}

func backend(root string, w http.ResponseWriter, r *http.Request, request Request) {
	// CGI takes neither chunks nor, here, compression.
	r = r.Clone(r.Context())
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(request.Body)), int64(len(request.Body)), nil
	r.Header.Del("Content-Encoding")
	handler := cgi.Handler{
		Path: httpBackend(), Dir: root,
		Env: []string{
			"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1",
			"GIT_PROTOCOL=" + r.Header.Get("Git-Protocol"), "REMOTE_USER=member",
		},
		Stderr: io.Discard, Logger: log.New(io.Discard, "", 0),
	}
	handler.ServeHTTP(w, r)
}

// httpBackend is started as web servers start it. Through git it would cost each request a further process.
var httpBackend = sync.OnceValue(func() string {
	cmd := exec.CommandContext(context.Background(), systemGit(), "--exec-path")
	cmd.Env = baseEnv()
	folder, err := cmd.Output()
	if err != nil {
		panic(err)
	}
	return filepath.Join(strings.TrimSpace(string(folder)), "git-http-backend")
})
