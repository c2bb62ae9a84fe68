package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"collab/internal/testkit/testhost"
)

// withoutUnixSockets runs work on a thread that is denied them, as are the processes that it starts.
func withoutUnixSockets(t *testing.T, work func()) {
	t.Helper()
	const load, ifEqual, give = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_RET
	const call, firstArgument = 0, 16
	filter := []unix.SockFilter{
		{Code: load, K: call},
		{Code: ifEqual, K: unix.SYS_SOCKET, Jf: 3},
		{Code: load, K: firstArgument},
		{Code: ifEqual, K: unix.AF_UNIX, Jf: 1},
		{Code: give, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: give, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	done := make(chan unix.Errno)
	go func() {
		runtime.LockOSThread()                               // Never unlocked, so the thread ends with the goroutine.
		_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) // Without it the next call fails.
		_, _, failure := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program)))
		if failure == 0 {
			work()
		}
		done <- failure
	}()
	if failure := <-done; failure != 0 {
		t.Skipf("this system allows no seccomp filter: %v", failure)
	}
}

// inPIDNamespace runs collab with process ids of its own.
func inPIDNamespace(t *testing.T, m *testhost.Machine, args ...string) string {
	t.Helper()
	options := []string{"--user", "--map-current-user", "--pid", "--fork", "--mount-proc"}
	if got := m.Run("/usr/bin/unshare", append(options, "true")...); got.Exit != 0 {
		t.Skipf("this system allows no namespaces: %v", got)
	}
	return m.Run("/usr/bin/unshare", append(append(options, testhost.Binary(t)), args...)...).Must(t)
}

// asClient is the machine as a model client's hooks and shell see it. end ends that client.
func asClient(t *testing.T, m *testhost.Machine) (client *testhost.Machine, end func()) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sleep", "600")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	end = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	t.Cleanup(end)
	return m.With(fmt.Sprint("CLAUDE_PID=", cmd.Process.Pid)), end
}

func TestADeniedSocketLeavesTheDaemonAlone(t *testing.T) {
	ana := testhost.NewTeam(t).Machine("ana")
	ana.Collab("start")
	before := ana.Collab("daemon", "status")
	var added, stopped testhost.Result
	withoutUnixSockets(t, func() { added, stopped = ana.Try("task", "add", "One"), ana.Try("daemon", "stop") })
	added.Must(t)
	if after := ana.Collab("daemon", "status"); after != before || !strings.Contains(stopped.Stderr, "runs in a sandbox") {
		t.Errorf("%s\nbecame\n%s\nand stopping gave %v", before, after, stopped)
	}
}

func TestClientsKeepTheirAgentsInAPIDNamespace(t *testing.T) {
	ana := testhost.NewTeam(t).Machine("ana").With("COLLAB_NO_DAEMON=1")
	ana.Collab("start")
	is := func(client *testhost.Machine, agent string) {
		t.Helper()
		if got := inPIDNamespace(t, client, "whoami", "--json"); !strings.Contains(got, `"agent":"`+agent+`"`) {
			t.Errorf("want %s, got %s", agent, got)
		}
	}
	hook := func(client *testhost.Machine) string {
		return client.Stdin(`{"hook_event_name":"SessionStart"}`).Collab("hook")
	}
	first, endFirst := asClient(t, ana)
	second, _ := asClient(t, ana)
	third, _ := asClient(t, ana)
	hook(first)
	is(second, "ana/2") // Before any hook of its own.
	is(first, "ana")
	endFirst()
	if said := hook(second); !strings.Contains(said, "you are ana/2 in") {
		t.Errorf("the second client's hook said %s", said)
	}
	is(third, "ana")
	// Inside, this id is the command's own.
	for range 2 {
		is(ana.With("CLAUDE_PID=1", "SANDBOX_RUNTIME=1"), "ana/3")
	}
}

func TestASandboxStartsNoDaemonAndLeavesBesideOne(t *testing.T) {
	ana := testhost.NewTeam(t).Machine("ana")
	inside := ana.With("SANDBOX_RUNTIME=1")
	inside.Collab("start")
	if _, err := os.Stat(ana.Path(".git/collab/daemon/log")); err == nil {
		t.Error("a daemon was started in the sandbox")
	}
	ana.Collab("daemon", "start")
	inside.Collab("leave")
	testhost.Eventually(t, "the daemon stops by itself", func() bool { return strings.Contains(ana.Collab("daemon", "status"), "not running") })
}

func TestASandboxThatBlocksTheHostIsNamed(t *testing.T) {
	ana := testhost.NewTeam(t).Machine("ana").With("COLLAB_NO_DAEMON=1")
	ana.Collab("start")
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	t.Cleanup(proxy.Close)
	inside := ana.With("SANDBOX_RUNTIME=1", "http_proxy="+proxy.URL, "no_proxy=", "NO_PROXY=")
	if got := inside.Try("task", "add", "One"); got.Exit == 0 || !strings.Contains(got.Stderr, "ran in a sandbox") {
		t.Error(got)
	}
}
