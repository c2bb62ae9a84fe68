package board

import (
	"context"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"collab/internal/domain/overview"
	"collab/internal/feature/views"
	"collab/internal/leaf/fault"
	"collab/internal/surface/live"
)

// countingTeam counts the calls that get past the guard.
type countingTeam struct{ calls atomic.Int32 }

func (c *countingTeam) Look(context.Context, string, views.OverviewRequest) (*overview.Overview, error) {
	c.calls.Add(1)
	return &overview.Overview{Project: "shop"}, nil
}

func (c *countingTeam) Do(_ context.Context, action live.Request) (string, error) {
	c.calls.Add(1)
	return "Did " + action.ID, nil
}

func serve(t *testing.T, team live.Team) *url.URL {
	t.Helper()
	board, err := Listen(t.Context(), team, 0)
	if err != nil {
		t.Fatal(err)
	}
	stopped := make(chan error)
	go func() { stopped <- board.Serve(t.Context()) }()
	t.Cleanup(func() {
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	address, err := url.Parse(board.URL())
	if err != nil {
		t.Fatal(err)
	}
	return address
}

func TestOnlyItsOwnPageReachesTheTeam(t *testing.T) {
	team := &countingTeam{}
	address := serve(t, team)
	own, token := "http://"+address.Host, address.Path
	const action = `{"op":"flag ack","id":"F1"}`
	for _, c := range []struct {
		name, path, body, host, origin string
		status                         int
		says                           string
		calls                          int32
	}{
		{name: "the page", path: token, status: 200, says: "<title>"},
		{name: "the address without its last slash", path: strings.TrimSuffix(token, "/"), status: 200, says: "<title>"},
		{name: "a look", path: token + "overview", status: 200, says: "shop", calls: 1},
		{name: "an action", path: token + "action", body: action, origin: own, status: 200, says: "Did F1", calls: 1},
		{name: "a forwarded port", path: token + "action", body: action, host: "localhost:9", origin: "http://localhost:9", status: 200, calls: 1},
		{name: "no token", path: "/", status: 403, says: "collab board"},
		{name: "a look without the token", path: "/overview", status: 403},
		{name: "a token cut short", path: token[:10] + "/action", body: action, origin: own, status: 403},
		{name: "another host name", path: token + "overview", host: "board.test", status: 403},
		{name: "a look from another origin", path: token + "overview", origin: "http://board.test", status: 403},
		{name: "an action from another port", path: token + "action", body: action, origin: "http://127.0.0.1:9", status: 403},
		{name: "an action without an origin", path: token + "action", body: action, status: 403},
		{name: "an action as a link", path: token + "action", status: 404},
		{name: "a broken action", path: token + "action", body: "{", origin: own, status: 422, says: "cannot read what the page sent"},
		{name: "a huge action", path: token + "action", body: `{"id":"` + strings.Repeat("x", maxAction) + `"}`, origin: own, status: 422, says: "too large"},
	} {
		t.Run(c.name, func(t *testing.T) {
			method := http.MethodGet
			if c.body != "" {
				method = http.MethodPost
			}
			request, err := http.NewRequestWithContext(t.Context(), method, own+c.path, strings.NewReader(c.body))
			if err != nil {
				t.Fatal(err)
			}
			request.Host = c.host
			request.Header.Set("Origin", c.origin)
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			if calls := team.calls.Swap(0); response.StatusCode != c.status || !strings.Contains(string(body), c.says) || calls != c.calls {
				t.Errorf("status %d, %d calls, body %.200s", response.StatusCode, calls, body)
			}
			if policy := response.Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none';") || strings.Contains(policy, "unsafe") {
				t.Errorf("policy = %q", policy)
			}
		})
	}
}

func TestAPortThatCannotBeHadIsNamed(t *testing.T) {
	taken, _ := strconv.Atoi(serve(t, &countingTeam{}).Port())
	for _, port := range []int{taken, -1, 70000} {
		if _, err := Listen(t.Context(), nil, port); !fault.Is(err, fault.Invalid) || !strings.Contains(err.Error(), strconv.Itoa(port)) {
			t.Errorf("port %d: %v", port, err)
		}
	}
}

func TestAssetsNameNoOtherAddress(t *testing.T) {
	names, err := fs.Glob(assets, "assets/*.*")
	if err != nil || len(names) == 0 {
		t.Fatal(names, err)
	}
	libraries, _ := fs.Glob(assets, "assets/lib/*.js")
	for _, name := range append(names, libraries...) {
		data, _ := assets.ReadFile(name)
		for _, address := range regexp.MustCompile(`https?://[^\s"']+`).FindAllString(string(data), -1) {
			if !strings.HasPrefix(address, "http://www.w3.org/") {
				t.Errorf("%s names %s", name, address)
			}
		}
	}
}
