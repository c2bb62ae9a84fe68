package doorbell

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

func tipNumber(n int) string { return fmt.Sprintf("%040x", n) }

func newBell(t *testing.T, cfg Config, channel string) *Bell {
	t.Helper()
	bell, err := New(cfg, channel)
	if err != nil {
		t.Fatal(err)
	}
	return bell
}

func serve(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestARingReachesItsChannelOnly(t *testing.T) {
	for name, configure := range map[string]func(*testing.T) Config{
		"Ably": func(t *testing.T) Config {
			t.Helper()
			return Config{AblyKey: ablyKey + "\n", AblyURL: serve(t, newFakeAbly())}
		},
		"ntfy": func(t *testing.T) Config { t.Helper(); return Config{Ntfy: testhost.Ntfy(t) + "/"} },
	} {
		t.Run(name, func(t *testing.T) {
			cfg := configure(t)
			listener, rings := newBell(t, cfg, "team"), make(chan string, 10)
			go listener.Listen(t.Context(), func(tip string) { rings <- tip })
			if tip := <-rings; tip != "" || listener.Name() != name || listener.Trouble() != "" {
				t.Fatalf("on connecting to %s: %q, %+v", listener.Name(), tip, listener.Trouble())
			}
			for i, channel := range []string{"strangers", "team"} {
				bell := newBell(t, cfg, channel)
				bell.Ring(tipNumber(i))
				bell.Flush(t.Context())
			}
			if tip := <-rings; tip != tipNumber(1) {
				t.Fatalf("heard %q", tip)
			}
		})
	}
}

func TestNtfysOwnRateLimitIsReported(t *testing.T) {
	bell := newBell(t, Config{Ntfy: testhost.Ntfy(t)}, "team")
	for i := 0; !strings.Contains(bell.Trouble(), "429"); i++ {
		if i == 1000 {
			t.Fatalf("never limited: %+v", bell.Trouble())
		}
		bell.Ring(tipNumber(i))
		bell.Flush(t.Context())
	}
}

func TestKeysStayOutOfReasons(t *testing.T) {
	bell := newBell(t, Config{AblyKey: "app.key:wrong-secret", AblyURL: serve(t, newFakeAbly())}, "team")
	bell.Ring(tipNumber(1))
	bell.Flush(t.Context())
	if got, want := bell.Trouble(), "cannot ring through Ably: 401 Unauthorized: invalid key ***:***"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	elsewhere := newFakeAbly()
	redirect := http.RedirectHandler(serve(t, elsewhere)+"/channels/x/messages", http.StatusTemporaryRedirect)
	bell := newBell(t, Config{AblyKey: ablyKey, AblyURL: serve(t, redirect)}, "team")
	bell.Ring(tipNumber(1))
	bell.Flush(t.Context())
	if requests, _ := elsewhere.seen(); requests != 0 || !strings.Contains(bell.Trouble(), "307") {
		t.Errorf("%d requests elsewhere; status %+v", requests, bell.Trouble())
	}
}

func TestConfig(t *testing.T) {
	if bell, err := New(Config{Ntfy: " "}, "team"); bell != nil || err != nil {
		t.Errorf("unconfigured: %v, %v", bell, err)
	}
	for _, cfg := range []Config{
		{AblyKey: "hush"},
		{AblyKey: "a.b:hush", AblyURL: "http://ably.invalid"},
		{Ntfy: "ftp://ana:hush@ntfy.invalid"},
		{Ntfy: "https://ana:hush/@ntfy.invalid"},
		{Ntfy: "https://ntfy.invalid?auth=hush"},
	} {
		if _, err := New(cfg, "team"); !fault.Is(err, fault.Invalid) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%+v: got %v", cfg, err)
		}
	}
}

func heardIn(stream string) (tips []string) {
	_ = readEvents(strings.NewReader(stream), func() {}, func(tip string) { tips = append(tips, tip) })
	return tips
}

var mixedStream = ablyMessage("--upload-pack=x") + ablyMessage(tipNumber(1)) + ":keepalive\n\ndata: not json\n\n" +
	"event: open\ndata: {\"message\":\"" + tipNumber(2) + "\"}\n\n" +
	"data:{\"message\":\r\ndata: \"" + tipNumber(3) + "\"}\r\n\r\n" + strings.TrimSpace(ablyMessage(tipNumber(4)))

func TestOnlyWholeMessagesWithAHashRing(t *testing.T) {
	if tips := heardIn(mixedStream); !slices.Equal(tips, []string{tipNumber(1), tipNumber(3)}) {
		t.Errorf("heard %q", tips)
	}
}

func FuzzEvents(f *testing.F) {
	f.Add(mixedStream)
	f.Fuzz(func(t *testing.T, stream string) {
		for _, tip := range heardIn(stream) {
			if len(tip) < 40 || strings.ContainsFunc(tip, func(r rune) bool { return !strings.ContainsRune("0123456789abcdef", r) }) {
				t.Fatalf("heard %q", tip)
			}
		}
	})
}
