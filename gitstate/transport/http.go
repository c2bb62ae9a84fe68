package transport

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"collab/gitstate/git"
	"collab/gitstate/store"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/list"
)

const (
	uploadPack  = "git-upload-pack"
	receivePack = "git-receive-pack"
	// requestTimeout bounds a whole exchange, the largest pack included.
	requestTimeout = 3 * time.Minute
)

// smartHTTP speaks git's HTTP protocol itself, so that a write is one POST and a poll another.
type smartHTTP struct {
	Options
	origin      *url.URL
	headers     http.Header
	pool        *connectionPool
	credentials *credentials

	mu      sync.Mutex
	learned discovery
	along   atomic.Pointer[alongPush]
}

// discovery is what requests have taught about a remote, kept so that later processes can skip them.
type discovery struct {
	From string `json:"from"`
	// URL is where redirects led.
	URL string `json:"url"`
	// Private says that reading needs credentials too.
	Private bool `json:"private"`
	// LimitsAnonymous says that a read without credentials was once throttled.
	LimitsAnonymous bool `json:"limits_anonymous,omitempty"`
	// Challenges are the WWW-Authenticate headers of the latest 401.
	Challenges []string `json:"challenges,omitempty"`
	// Approved is the checksum of the login that last worked, and SlowHelper whether it was slow to get.
	Approved   string `json:"approved,omitempty"`
	SlowHelper bool   `json:"slow_helper,omitempty"`
}

func newSmartHTTP(ctx context.Context, options Options, config git.Config) (*smartHTTP, error) {
	origin := parse(options.Endpoint.URL)
	if origin.Scheme != "http" && origin.Scheme != "https" || options.Endpoint.PushURL != options.Endpoint.URL {
		return nil, errNotCovered
	}
	t := &smartHTTP{Options: options, origin: origin, credentials: newCredentials(options)}
	origin.User = nil
	if err := t.configure(ctx, config); err != nil {
		return nil, err
	}
	if learned := disk.Load[discovery](t.discoveryPath()); learned.From == origin.String() && t.sameHost(parse(learned.URL)) {
		t.learned = learned
	}
	return t, nil
}

func (t *smartHTTP) Name() string { return "http" }

func (t *smartHTTP) Reconnect() { t.pool.closeIdle() }

func (t *smartHTTP) discoveryPath() string { return filepath.Join(t.Dir, "http.json") }

func (t *smartHTTP) sameHost(other *url.URL) bool {
	return other.Scheme == t.origin.Scheme && other.Host == t.origin.Host
}

func (t *smartHTTP) known() discovery {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.learned
}

func (t *smartHTTP) learn(change func(*discovery)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := t.learned
	change(&t.learned)
	if !reflect.DeepEqual(before, t.learned) {
		_ = disk.CacheJSON(t.discoveryPath(), t.learned) // Without it, the next process asks again.
	}
}

// discover follows redirects on the same host, and checks that the remote speaks protocol 2.
func (t *smartHTTP) discover(ctx context.Context) error {
	const suffix, maxRedirects = "/info/refs?service=" + uploadPack, 5
	base := strings.TrimRight(t.origin.String(), "/")
	for range maxRedirects {
		err := t.exchange(ctx, base+suffix, uploadPack, nil, readCapabilities)
		moved, ok := errors.AsType[*redirect](err)
		if !ok {
			if err == nil {
				t.learn(func(d *discovery) { d.From, d.URL = t.origin.String(), base })
			}
			return err
		}
		if base, ok = strings.CutSuffix(moved.to.String(), suffix); !ok || !t.sameHost(moved.to) {
			break
		}
	}
	return errNotCovered
}

type redirect struct{ to *url.URL }

func (r *redirect) Error() string { return "the repository has moved" }

// call makes one request of a service: a POST, or the GET of its advertisement if body is nil.
func (t *smartHTTP) call(ctx context.Context, service string, body []byte, read func(io.Reader) error) error {
	path := "/" + service
	if body == nil {
		path = "/info/refs?service=" + service
	}
	for range 2 {
		if t.known().URL == "" {
			if err := t.discover(ctx); err != nil {
				return beforePush(err)
			}
		}
		err := t.exchange(ctx, t.known().URL+path, service, body, read)
		if _, moved := errors.AsType[*redirect](err); !moved {
			return err
		}
		t.learn(func(d *discovery) { d.URL = "" })
	}
	return errNotCovered
}

func (t *smartHTTP) send(ctx context.Context, address, service string, body []byte, user *login, read func(io.Reader) error) answer {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := t.request(ctx, address, service, body, user)
	if err != nil {
		return answer{err: errNotCovered}
	}
	connection := t.pool.take()
	defer t.pool.release(connection)
	response, err := connection.RoundTrip(request)
	switch {
	case err == nil:
	case connected.Load():
		return answer{err: t.Endpoint.interrupted(err.Error())}
	case gitMayConnect(err):
		return answer{err: errNotCovered}
	default:
		return answer{err: t.Endpoint.unreachable(err.Error())}
	}
	silence := time.AfterFunc(longestSilence, func() { cancel(errSilent) })
	response.Body = watchedBody{response.Body, silence}
	defer func() {
		// A connection is reused only if its answer was read to the end.
		_, _ = io.CopyN(io.Discard, response.Body, 64<<10)
		_ = response.Body.Close()
		silence.Stop()
	}()
	got := readHeaders(response)
	if got.status != http.StatusOK {
		got.err = t.statusFailure(response)
		return got
	}
	err = read(response.Body)
	got.declined, got.err = hostError(err) != "", t.answerFailure(err)
	return got
}

// longestSilence is how long an answer that has begun may pause. A busy git sends something every 5 s.
var longestSilence = 20 * time.Second

var errSilent = errors.New("it went silent in the middle of its answer")

// watchedBody starts a timer afresh whenever it is read.
type watchedBody struct {
	io.ReadCloser
	silence *time.Timer
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.silence.Reset(longestSilence)
	defer b.silence.Stop()
	return b.ReadCloser.Read(p)
}

// gitMayConnect reports a failure to connect that git need not share: it may have a trust store
// of its own, and it resolves names such as laptop.local through the C library.
func gitMayConnect(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	return untrusted || isLookup && lookup.IsNotFound || errors.Is(err, errNotCovered)
}

func (t *smartHTTP) request(ctx context.Context, address, service string, body []byte, user *login) (*http.Request, error) {
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = t.headers.Clone()
	request.Header.Set("Cache-Control", "no-cache")
	if body != nil {
		request.Header.Set("Content-Type", "application/x-"+service+"-request")
		request.Header.Set("Accept", "application/x-"+service+"-result")
	}
	if service == uploadPack {
		request.Header.Set("Git-Protocol", "version=2")
		// Not sent, but it lets net/http repeat a read on a connection that the host has closed.
		request.Header["Idempotency-Key"] = nil
	}
	if user != nil {
		request.Header.Set("Authorization", user.header())
	}
	return request, nil
}

func readHeaders(response *http.Response) answer {
	got := answer{status: response.StatusCode, challenges: response.Header.Values("WWW-Authenticate")}
	got.date, _ = http.ParseTime(response.Header.Get("Date")) // Zero if the host sends none.
	asked := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(asked, 10, 32); err == nil {
		got.retryAfter = time.Duration(seconds) * time.Second
	} else if until, err := http.ParseTime(asked); err == nil && !got.date.IsZero() {
		got.retryAfter = until.Sub(got.date)
	}
	return got
}

func (t *smartHTTP) statusFailure(response *http.Response) error {
	words := response.Status
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
		body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<10)) // The status alone will do.
		words = fmt.Sprintf("%s (%s)", bytes.TrimSpace(body), response.Status)
	}
	switch status, target := response.StatusCode, response.Header.Get("Location"); {
	case status/100 == 3 && target != "":
		if to, err := response.Location(); err == nil {
			return &redirect{to}
		}
		return errNotCovered
	case status == http.StatusTooManyRequests, status == http.StatusForbidden && response.Header.Get("Retry-After") != "":
		return t.Endpoint.throttled()
	case status >= 500, status == http.StatusRequestTimeout, status == http.StatusConflict:
		return t.Endpoint.interrupted(words)
	case status == http.StatusForbidden, status == http.StatusNotFound, status == http.StatusRequestEntityTooLarge, status == http.StatusUnprocessableEntity:
		return t.Endpoint.refused(words)
	default:
		return errNotCovered
	}
}

// answerFailure explains a 200 whose content was not what the protocol calls for.
func (t *smartHTTP) answerFailure(err error) error {
	_, rejected := errors.AsType[*Rejection](err)
	switch {
	case err == nil, rejected, errors.Is(err, errNotCovered), isLocal(err):
		return err
	case errors.Is(err, errSHA256):
		return t.Endpoint.sha256()
	case speaksOfLimits(hostError(err)):
		return t.Endpoint.throttled()
	default:
		return t.Endpoint.interrupted(err.Error())
	}
}

// listRefs asks where the refs are whose names start with one of the prefixes.
func (t *smartHTTP) listRefs(ctx context.Context, prefixes ...string) (refs map[string]store.Hash, err error) {
	request := command("ls-refs", list.Map(prefixes, func(prefix string) string { return "ref-prefix " + prefix })...)
	err = t.call(ctx, uploadPack, request, func(answer io.Reader) (err error) {
		refs, err = readRefs(answer)
		return err
	})
	return refs, err
}

// fetchPack sends a fetch, and hands over the pack in its answer.
func (t *smartHTTP) fetchPack(ctx context.Context, request []byte, read func(pack io.Reader) error) error {
	return t.call(ctx, uploadPack, request, func(answer io.Reader) error {
		pack, err := readPack(answer)
		if err != nil {
			return err
		}
		return read(pack)
	})
}

// update sends a push, and returns the host's report. The error is the verdict on the first ref.
func (t *smartHTTP) update(ctx context.Context, updates []RefUpdate, objects []store.Object, capabilities ...string) (report []string, err error) {
	err = t.call(ctx, receivePack, updateRequest(updates, objects, capabilities...), func(answer io.Reader) (err error) {
		report, err = readReport(answer, updates[0].Ref)
		return err
	})
	return report, err
}

func (t *smartHTTP) Fetch(ctx context.Context, request Fetch) (store.Hash, error) {
	tip := request.Want
	if tip.IsZero() {
		announced := make(chan []byte, 1)
		go func() { announced <- t.prefetch(ctx, request) }()
		refs, err := t.listRefs(ctx, t.ref())
		tip = refs[t.ref()]
		if err != nil || tip.IsZero() {
			return store.Hash{}, err
		}
		if tip == request.Announced {
			if pack := <-announced; pack != nil && t.Store.Ingest(ctx, bytes.NewReader(pack)) == nil {
				return tip, nil
			}
		}
	}
	if request.Depth == 0 && (tip == request.Have || t.Store.Has(tip)) {
		return tip, nil
	}
	return tip, t.fetchPack(ctx, fetchRequest(tip, request), func(pack io.Reader) error { return t.Store.Ingest(ctx, pack) })
}

// prefetch downloads the announced tip's pack into memory. It returns nil if that fails, or is more
// than an announcement is worth.
func (t *smartHTTP) prefetch(ctx context.Context, request Fetch) (data []byte) {
	const limit = 256 << 10
	if request.Announced.IsZero() || t.Store.Has(request.Announced) {
		return nil
	}
	err := t.fetchPack(ctx, fetchRequest(request.Announced, request), func(pack io.Reader) (err error) {
		data, err = io.ReadAll(io.LimitReader(pack, limit))
		return err
	})
	if err != nil || len(data) == limit {
		return nil
	}
	return data
}

func (t *smartHTTP) Push(ctx context.Context, request Push) error {
	if len(request.Along) > 0 {
		return t.pushAlong(ctx, request)
	}
	updates, objects, offer := t.updates(request), request.Objects, request.Offer
	if offer != nil {
		updates, objects = append(updates, RefUpdate{Ref: t.offerRef(offer.Machine), Old: offer.Old, New: offer.New}), slices.Concat(objects, offer.Objects)
	}
	report, err := t.update(ctx, updates, objects)
	if offer != nil {
		offer.Taken = slices.Contains(report, "ok "+updates[1].Ref)
	}
	return err
}

func (t *smartHTTP) CheckWrite(ctx context.Context, _ store.Hash) error {
	return t.call(ctx, receivePack, nil, func(io.Reader) error { return nil })
}
