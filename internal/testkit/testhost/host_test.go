package testhost_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"collab/internal/testkit/testhost"
)

// commit makes a commit on the machine's main and returns its id.
func commit(m *testhost.Machine) string {
	m.Git("commit", "--quiet", "--allow-empty", "--message", "Work of "+m.Name)
	return m.Git("rev-parse", "HEAD")
}

func TestOnlyTheWriteTokenPushes(t *testing.T) {
	t.Parallel()
	team := testhost.NewTeam(t)
	ana := team.Machine("ana")
	work := commit(ana)
	for token, want := range map[string]string{testhost.ReadToken: "403", "wrong": "Authentication failed"} {
		ana.SetToken(team.URL, token)
		if got := ana.Run("git", "push"); !strings.Contains(got.Stderr, want) {
			t.Errorf("with %s, want %q in %s", token, want, got)
		}
	}
	ana.SetToken(team.URL, testhost.WriteToken)
	team.Host.ResetCounts()
	ana.Git("push")
	if got := team.Git("rev-parse", "main"); got != work {
		t.Errorf("main is %s, want %s", got, work)
	}
	if c := team.Host.Counts(); c.Pushes != 1 || c.Connections != 1 || c.BytesIn == 0 || c.BytesOut == 0 {
		t.Errorf("one push was counted as %+v", c)
	}
}

func TestFaultsOfAPush(t *testing.T) {
	t.Parallel()
	team := testhost.NewTeam(t)
	ana := team.Machine("ana")
	for _, c := range []struct {
		fault testhost.Fault
		lands bool
	}{
		{testhost.Fault{Drop: true}, false},
		{testhost.Fault{Status: http.StatusServiceUnavailable}, false},
		{testhost.Fault{LoseAnswer: true}, true},
	} {
		work := commit(ana)
		// Twice, since curl tries again when a connection that it reused dies.
		team.Host.SetFault(testhost.Times(2, testhost.Push, c.fault))
		pushed := ana.Run("git", "push")
		if landed := team.Git("rev-parse", "main") == work; pushed.Exit == 0 || landed != c.lands {
			t.Errorf("%+v: landed is %v after %s", c.fault, landed, pushed)
		}
	}
}

func TestAHeldPushLandsOnRelease(t *testing.T) {
	t.Parallel()
	team := testhost.NewTeam(t)
	ana := team.Machine("ana")
	work := commit(ana)
	release, done := make(chan struct{}), make(chan testhost.Result)
	team.Host.SetFault(testhost.Once(testhost.Push, testhost.Fault{Hold: release}))
	go func() { done <- ana.Run("git", "push") }()
	team.Host.Await(func(c testhost.Counts) bool { return c.Pushes == 1 })
	early := team.Git("rev-parse", "main")
	close(release)
	(<-done).Must(t)
	if late := team.Git("rev-parse", "main"); early == work || late != work {
		t.Errorf("main was %s while %s was held, and then %s", early, work, late)
	}
}

func TestReplicaAliasAndPartition(t *testing.T) {
	t.Parallel()
	team := testhost.NewTeam(t)
	ana, ben := team.Machine("ana"), team.Machine("ben")
	old, replica := team.Git("rev-parse", "main"), team.Host.Replica(testhost.Repo)
	work := commit(ana)
	ana.Git("push")

	team.Host.SetFault(testhost.Once(testhost.Refs, testhost.Fault{Replica: replica}))
	team.Host.Alias("old.git", testhost.Repo)
	for _, want := range []string{old, work} {
		if got := ben.Git("ls-remote", team.Host.URL+"/old.git", "main"); !strings.HasPrefix(got, want) {
			t.Errorf("ben sees %s, want %s", got, want)
		}
	}

	heal := team.Host.Partition("ben")
	ana.Git("fetch")
	if got := ben.Run("git", "fetch"); got.Exit == 0 {
		t.Error("ben fetched across a partition")
	}
	heal()
	ben.Git("fetch")
}

func TestClockAndDelay(t *testing.T) {
	t.Parallel()
	const roundTrip = 10 * time.Millisecond
	host := testhost.New(t)
	host.SetClock(func() time.Time { return time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC) })
	host.SetRoundTrip(roundTrip)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, host.URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	start := time.Now()
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	if took := time.Since(start); took < 3*roundTrip {
		t.Errorf("a request on a new connection took only %v", took)
	}
	if got := answer.Header.Get("Date"); got != "Wed, 02 Jan 2030 03:04:05 GMT" {
		t.Errorf("Date is %q", got)
	}
}
