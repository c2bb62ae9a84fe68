package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"collab/gitstate/git"
	"collab/internal/leaf/fault"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/local"
	"collab/internal/testkit/testhost"
	recovery "collab/recover"
)

// TestMain lets the test binary be the daemon that a handle starts.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "daemon" {
		os.Exit(m.Run())
	}
	pid := func(context.Context, *ops.Call, ops.None) (int, error) { return os.Getpid(), nil }
	park := func(ctx context.Context, call *ops.Call, _ ops.None) (int, error) {
		if err := os.WriteFile(call.Service.Local.Path("parked"), nil, 0o600); err != nil {
			return 0, err
		}
		<-ctx.Done()
		return 0, ctx.Err()
	}
	options := ops.Options{Features: []ops.Feature{{Ops: []ops.Operation{
		ops.Hosted(spec.Op{Name: "pid"}, pid, nil), ops.Hosted(spec.Op{Name: "park"}, park, nil),
	}}}}
	if json.Unmarshal([]byte(os.Args[3]), &options.Repo) != nil || Run(context.Background(), options) != nil {
		os.Exit(1)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newHandle makes a joined clone, whose daemon is stopped when the test ends.
func newHandle(t *testing.T) *Handle {
	team := testhost.NewPathTeam(t)
	ana := team.Machine("ana")
	ana.Adopt()
	repo, err := git.Discover(t.Context(), ana.Dir)
	must(t, err)
	me := &recovery.Participant{Session: "code", Handle: "ana", Clone: "clone", Remote: "origin", Branch: "collab-state", URL: team.URL, Folder: repo.Common}
	must(t, local.Open(repo, false).Markers.Join(me, func() error { return nil }))
	h := For(repo, false)
	t.Cleanup(func() { must(t, h.Stop(context.Background())) })
	return h
}

func (h *Handle) run(ctx context.Context, op string) (ops.Reply, error) {
	return h.Call(ctx, ops.Request{Op: op, Caller: ops.Caller{Repo: h.repo}, Input: []byte("{}"), Parks: op == "park"})
}

func TestARequestStartsTheDaemonWhichGreetsAnswersAndStops(t *testing.T) {
	h := newHandle(t)
	reply, err := h.run(t.Context(), "pid")
	must(t, err)
	c, err := h.home.dial(t.Context(), silence)
	must(t, err)
	must(t, c.Close())
	if c.Build != build() || c.Process.PID == os.Getpid() || string(reply.Result) != strconv.Itoa(c.Process.PID) {
		t.Errorf("the greeting is %+v, and the reply %s (%v)", c.greeting, reply.Result, reply.Error)
	}
	if reply, err := h.run(t.Context(), "unknown"); err != nil || reply.Error == nil || reply.Error.Code != fault.Invalid {
		t.Errorf("an unknown operation gives %+v, %v", reply, err)
	}
	if err := For(h.repo, true).Stop(t.Context()); !errors.Is(err, ops.ErrSandboxed) || !h.Info(t.Context()).Running {
		t.Errorf("stopping from a sandbox gives %v", err)
	}
	must(t, h.Stop(t.Context()))
	if info := h.Info(t.Context()); info.Running || !h.gone() {
		t.Errorf("after a stop: %+v", info)
	}
}

func TestADisarmedDaemonIsNotStarted(t *testing.T) {
	h := newHandle(t)
	must(t, h.Arm(false))
	if _, err := h.run(t.Context(), "pid"); !errors.Is(err, ops.ErrNoDaemon) || !h.gone() {
		t.Errorf("got %v", err)
	}
}

func TestAParkedRequestEndsWithoutAReplyAtShutdown(t *testing.T) {
	h := newHandle(t)
	ended := make(chan error, 1)
	go func() {
		_, err := h.run(t.Context(), "park")
		ended <- err
	}()
	testhost.Eventually(t, "the request is parked", func() bool {
		_, err := os.Stat(filepath.Join(local.Dir(h.repo), "parked"))
		return err == nil
	})
	asked := time.Now()
	must(t, h.askToStop(t.Context()))
	// Without a reply the client carries on by itself; a reply would fail the user's command.
	if err := <-ended; err == nil || time.Since(asked) >= grace {
		t.Errorf("the request ended after %s with %v", time.Since(asked), err)
	}
	testhost.Eventually(t, "the daemon has gone", h.gone)
}

func TestADaemonOfAnotherBuildIsReplaced(t *testing.T) {
	h := newHandle(t)
	self, err := os.Executable()
	must(t, err)
	program, err := os.ReadFile(self)
	must(t, err)
	copied := filepath.Join(t.TempDir(), "other.exe")
	must(t, os.WriteFile(copied, program, 0o700))
	repo, err := json.Marshal(h.repo)
	must(t, err)
	other := exec.CommandContext(t.Context(), copied, "daemon", "run", string(repo))
	must(t, other.Start())
	testhost.Eventually(t, "the other build answers", func() bool { return h.Info(t.Context()).PID == other.Process.Pid })

	reply, err := h.run(t.Context(), "pid")
	if err != nil || reply.Error != nil || string(reply.Result) == strconv.Itoa(other.Process.Pid) {
		t.Fatalf("got %s, %v, %v", reply.Result, reply.Error, err)
	}
	must(t, other.Wait())
}

func TestWhenAnEnvironmentCallsForARestart(t *testing.T) {
	t.Setenv("ABLY_KEY", "")
	for name, c := range map[string]struct {
		ntfy   string
		daemon greeting
		want   bool
	}{
		"other credentials that work": {"", greeting{Access: "other"}, false},
		"other credentials that fail": {"", greeting{Access: "other", Failing: true}, true},
		"the same ones that fail":     {"", greeting{Access: accessDigest(), Failing: true}, false},
		"a doorbell that it lacks":    {"on", greeting{}, true},
		"another doorbell":            {"on", greeting{Doorbell: "other"}, false},
	} {
		t.Setenv("COLLAB_NTFY", c.ntfy)
		if got := c.daemon.needsRestart(); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
