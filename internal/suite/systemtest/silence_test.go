package systemtest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

func TestEverySurfaceSaysWhenAndWhyTheStateIsStale(t *testing.T) {
	t.Parallel()
	team := testhost.NewTeam(t)
	ana := member(team, "ana", mode{daemon: true})
	shows := func(reason, heading string, within time.Duration) {
		t.Helper()
		var status struct {
			Reason string `json:"stale_reason"`
		}
		for deadline := time.Now().Add(within); ; {
			status.Reason = ""
			ana.JSON(&status, "status")
			if status.Reason == reason {
				break
			}
			if time.Now().After(deadline) {
				t.Fatalf("after %s the reason is %q, want %q", within, status.Reason, reason)
			}
			ana.Try("wait", "--timeout", "1s")
		}
		if got := ana.Collab("status"); !strings.Contains(got, heading) {
			t.Errorf("status lacks %q:\n%s", heading, got)
		}
		// A hook does without a daemon that is slow to answer.
		for _, hook := range []*testhost.Machine{ana, ana.With("COLLAB_NO_DAEMON=1")} {
			if got := hook.Stdin("{}").Collab("hook", "status-line"); !strings.Contains(got, strings.ToLower(heading)) {
				t.Errorf("the status line lacks %q: %s", heading, got)
			}
		}
	}
	shows("", "", time.Second)

	team.Host.SetFault(testhost.Always(testhost.Fault{HoldAnswer: make(chan struct{})}))
	shows("unreachable", "Offline", 11*time.Second)
	team.Host.SetFault(nil)
	shows("", "", 15*time.Second)

	team.Host.SetFault(testhost.Always(testhost.Fault{Status: http.StatusTooManyRequests}))
	shows("throttled", "Rate-limited", 10*time.Second)
	team.Host.SetFault(nil)
	team.Host.SetWriteToken("for a moment")
	shows("denied", "Access denied", 10*time.Second)
	team.Host.SetWriteToken(testhost.WriteToken)
	ana.Git("fetch") // The login is still stored.
	shows("", "", 15*time.Second)
}

func TestAMembersFirstRequestIsSigned(t *testing.T) {
	team := testhost.NewTeam(t)
	ana := member(team, "ana", mode{})
	check(t, os.RemoveAll(ana.Path(".git/collab/store"))) // With it goes the knowledge that the host wants a login.
	team.Host.ResetCounts()
	ana.Collab("status")
	if team.Host.Counts().Unauthorized != 0 {
		t.Errorf("the host saw %+v", team.Host.Counts())
	}
}

func TestLandBehindASignInPage(t *testing.T) {
	portal := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<html>Sign in to use the Wi-Fi</html>")
	}))
	defer portal.Close()
	ana := member(testhost.NewTeam(t), "ana", mode{})
	addTasks(ana, 1)
	ana.Collab("claim", "T1")
	ana.Git("switch", "-c", "work")
	ana.Git("commit", "--allow-empty", "-m", "Work")
	ana.Git("config", "http.proxy", portal.URL)
	if got := try(ana, "land", "T1", "--from", "work").Error; got.Code != fault.Unreachable || !strings.Contains(got.Message, "sign-in page") {
		t.Errorf("land said: %+v", got)
	}
}
