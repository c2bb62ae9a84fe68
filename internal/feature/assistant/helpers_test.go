//go:build unix

package assistant_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"collab/internal/feature/assistant"
	"collab/internal/leaf/proc"
	"collab/internal/runtime/ops"
	"collab/internal/testkit/claudetest"
	"collab/internal/testkit/testhost"
)

func TestMain(m *testing.M) {
	claudetest.Offline()
	os.Exit(m.Run())
}

// pair is ana, whose worker is under test, and ben, who asks without a daemon.
type pair struct {
	*testing.T
	team     *testhost.Team
	ana, ben *testhost.Machine
	// dir is where the adapter notes its process id in "turns", and finds "out" to print.
	dir string
}

func newPair(t *testing.T) *pair {
	t.Helper()
	team := testhost.NewTeam(t)
	p := &pair{T: t, team: team, ana: team.Machine("ana"), ben: team.Machine("ben").With("COLLAB_NO_DAEMON=1"), dir: testhost.TempDir(t)}
	p.ana.Collab("start")
	p.ben.Collab("join")
	return p
}

// startAdapter starts ana's worker with an adapter that thinks until say is called.
func (p *pair) startAdapter(options ...string) {
	p.Helper()
	testhost.WriteFile(p, p.dir+"/adapter", "cat >$1/in; echo $$ >>$1/turns; while [ ! -e $1/out ] && [ -d $1 ]; do sleep 0.05; done; cat $1/out")
	command := `["sh", "` + p.dir + `/adapter", "` + p.dir + `"]`
	p.ana.Collab(append([]string{"worker", "start", "--agent", "command", "--command", command, "--scope", "the API", "--pause", "0s", "--timeout", "10m"}, options...)...)
}

func (p *pair) say(output string) {
	p.Helper()
	testhost.WriteFile(p, p.dir+"/next", output)
	if err := os.Rename(p.dir+"/next", p.dir+"/out"); err != nil {
		p.Fatal(err)
	}
}

func (p *pair) turns() []string {
	data, _ := os.ReadFile(p.dir + "/turns")
	return strings.Fields(string(data))
}

// thinking waits for the nth turn, and returns its provider.
func (p *pair) thinking(n int) proc.Process {
	p.Helper()
	p.until("the turn to start", func(s assistant.StatusResult) bool { return len(p.turns()) >= n && s.State == "thinking" })
	pid, _ := strconv.Atoi(p.turns()[n-1])
	provider, _ := proc.Find(pid)
	return provider
}

func (p *pair) until(what string, holds func(assistant.StatusResult) bool) (status assistant.StatusResult) {
	p.Helper()
	testhost.Eventually(p, what, func() bool {
		status = assistant.StatusResult{}
		p.ana.JSON(&status, "worker", "status")
		return holds(status)
	})
	return status
}

// settle waits until the worker has nothing left to do or send.
func (p *pair) settle() {
	p.Helper()
	p.ana.Collab("worker", "run", "--once")
	p.until("the worker to finish", func(s assistant.StatusResult) bool { return s.State == "idle" && s.Unsent == 0 })
}

func (p *pair) killDaemon() {
	p.Helper()
	var info ops.DaemonInfo
	p.ana.JSON(&info, "daemon", "status")
	daemon, running := proc.Find(info.PID)
	if !running || syscall.Kill(info.PID, syscall.SIGKILL) != nil {
		p.Fatalf("there is no daemon to kill: %+v", info)
	}
	testhost.Eventually(p, "the daemon to die", func() bool { return !daemon.Alive() })
}

func (p *pair) stateFile() string {
	return filepath.Join(p.ana.Dir, ".git", "collab", "worker", "worker.json")
}

// wantInbox requires that ben has been told exactly this.
func (p *pair) wantInbox(want ...string) {
	p.Helper()
	var inbox struct{ Items []struct{ Text string } }
	p.ben.JSON(&inbox, "inbox")
	var got []string
	for _, item := range inbox.Items {
		got = append(got, item.Text)
	}
	if strings.Join(got, "|") != strings.Join(want, "|") {
		p.Errorf("ben was told %q, want %q", got, want)
	}
}
