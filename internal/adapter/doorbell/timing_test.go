package doorbell

import (
	"context"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// pipes is a network in memory, on which synctest's clock can run.
type pipes struct {
	dialed chan net.Conn
	closed chan struct{}
}

func (p pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.dialed:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p pipes) Close() error   { close(p.closed); return nil }
func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }

type rig struct {
	*fakeAbly
	bell  *Bell
	mu    sync.Mutex
	rings []string
}

func onFakeClock(t *testing.T, test func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		network := pipes{make(chan net.Conn), make(chan struct{})}
		r := &rig{fakeAbly: newFakeAbly(), bell: newBell(t, Config{AblyKey: ablyKey, AblyURL: "http://127.0.0.1"}, "team")}
		r.bell.client.Transport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
			client, server := net.Pipe()
			network.dialed <- server
			return client, nil
		}}
		server := &http.Server{Handler: r.fakeAbly, ReadHeaderTimeout: time.Hour}
		go func() { _ = server.Serve(network) }()
		t.Cleanup(func() { _ = server.Close() })
		test(t, r)
	})
}

func (r *rig) listen(t *testing.T) {
	t.Helper()
	go r.bell.Listen(t.Context(), func(tip string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.rings = append(r.rings, tip)
	})
	synctest.Wait()
}

// after advances the clock, and returns all rings so far.
func (r *rig) after(d time.Duration) []string {
	<-time.After(d)
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.rings)
}

func TestOnlyASilentStreamIsReplaced(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		r.listen(t)
		for range 10 {
			r.after(time.Minute)
			r.emit(topic("team"), ":keepalive\n\n")
		}
		if rings := r.after(longestSilence - time.Second); len(rings) != 1 {
			t.Fatalf("rings with keepalives: %q", rings)
		}
		if rings := r.after(time.Second); len(rings) != 1 || !strings.Contains(r.bell.Trouble(), "silent") {
			t.Fatalf("on silence: %q, %+v", rings, r.bell.Trouble())
		}
		if rings := r.after(time.Second); !slices.Equal(rings, []string{"", ""}) || r.bell.Trouble() != "" {
			t.Fatalf("after silence: %q, %+v", rings, r.bell.Trouble())
		}
	})
}

func TestListenBacksOffAndComesBack(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		r.listen(t)
		r.setIntercept(func(w http.ResponseWriter, _ *http.Request) bool { ablyError(w, 50300, "down"); return true })
		r.emit(topic("team"), "event: error\ndata: {\"message\":\"going away\",\"code\":50000}\n\n")
		r.after(0)
		if !strings.Contains(r.bell.Trouble(), "going away") {
			t.Fatalf("status %+v", r.bell.Trouble())
		}
		r.after(10 * time.Minute)
		if requests, _ := r.seen(); requests < 8 || requests > 20 {
			t.Errorf("%d requests in a ten-minute outage", requests)
		}
		r.setIntercept(nil)
		if rings := r.after(80 * time.Second); len(rings) != 2 || r.bell.Trouble() != "" {
			t.Fatalf("after the outage: %q, %+v", rings, r.bell.Trouble())
		}
	})
}

func TestAFloodOfRingsIsLimitedAndItsEndIsHeard(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		r.listen(t)
		var during []string
		for i := range 500 {
			during = r.after(9 * time.Millisecond)
			r.emit(topic("team"), ablyMessage(tipNumber(i)))
		}
		all := r.after(time.Minute)
		if len(during) != ringBurst+4 || len(all) != len(during)+1 || all[len(during)] != "" {
			t.Fatalf("%d calls during 4.5 s of rings, then %q", len(during), all[len(during):])
		}
	})
}

func TestRingsWaitOutARateLimitAndCollapse(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		r.setIntercept(func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("Retry-After", "20")
			ablyError(w, 42910, "rate limit exceeded")
			return true
		})
		began := time.Now()
		for i := range 50 {
			r.bell.Ring(tipNumber(i))
			r.bell.Flush(t.Context())
		}
		if time.Since(began) != 0 || !strings.Contains(r.bell.Trouble(), "rate limit exceeded") {
			t.Fatalf("Flush took %v; status %+v", time.Since(began), r.bell.Trouble())
		}
		r.setIntercept(nil)
		r.after(19 * time.Second)
		if requests, _ := r.seen(); requests != 1 {
			t.Fatalf("%d requests before Retry-After had passed", requests)
		}
		r.after(2 * time.Second)
		if _, published := r.seen(); !slices.Equal(published, []string{tipNumber(49)}) {
			t.Fatalf("published %q", published)
		}
	})
}
