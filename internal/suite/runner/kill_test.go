//go:build unix

package runner

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"collab/internal/leaf/proc"
	"collab/internal/surface/runner"
	"collab/internal/testkit/testhost"
)

// A running is a `collab run` in the background.
type running struct {
	*exec.Cmd
	stdout, stderr lockedBuffer
	ended          chan struct{}
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// start runs a shell script as the agent.
func start(t *testing.T, m *testhost.Machine, script string, options ...string) *running {
	t.Helper()
	args := []string{"run", "--json", "--agent", "command", "--command", encode([]string{"sh", "-c", script})}
	r := &running{Cmd: m.Command("collab", append(args, options...)...), ended: make(chan struct{})}
	r.Stdout, r.Stderr, r.WaitDelay = &r.stdout, &r.stderr, time.Second
	if err := r.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = r.Wait()
		close(r.ended)
	}()
	t.Cleanup(func() {
		_ = r.Process.Signal(os.Interrupt)
		<-r.ended
		if t.Failed() {
			t.Logf("%s's runner:\n%s%s", m.Name, &r.stderr, &r.stdout)
		}
	})
	return r
}

func (r *running) over() bool {
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

func (r *running) result(t *testing.T, exit int) (result runner.Result) {
	t.Helper()
	until(t, "the run has ended", r.over)
	if err := json.Unmarshal([]byte(r.stdout.String()), &result); err != nil || r.ProcessState.ExitCode() != exit {
		t.Fatalf("the run ended with %v, and %v", r.ProcessState, err)
	}
	return result
}

func (r *running) says(t *testing.T, words string) {
	t.Helper()
	until(t, "the run has said "+words, func() bool { return strings.Contains(r.stderr.String(), words) })
}

func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline, tick := time.Now().Add(testhost.Patience), time.Tick(20*time.Millisecond); !holds(); <-tick {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

const (
	builds = `echo built >$COLLAB_TASK && git add . && git commit -qm "Build $COLLAB_TASK"`
	// hangs commits, and waits for a child that is deaf to SIGTERM and, as a client's shell is, in a group of its own.
	hangs = builds + `; touch draft; bash -c 'set -m; (trap "" TERM; exec sleep 600) & echo $PPID $! >~/pids.new; mv ~/pids.new ~/pids; wait'`
)

// hanging returns the processes of an agent that runs hangs.
func hanging(t *testing.T, m *testhost.Machine) (processes []proc.Process) {
	t.Helper()
	var pids []byte
	until(t, "the agent has begun", func() bool {
		pids, _ = os.ReadFile(filepath.Join(m.Home, "pids"))
		return len(pids) > 0
	})
	for word := range strings.FieldsSeq(string(pids)) {
		pid, _ := strconv.Atoi(word)
		process, alive := proc.Find(pid)
		if !alive {
			t.Fatalf("process %d does not run", pid)
		}
		processes = append(processes, process)
	}
	return processes
}

func TestAStoppedRunnerLeavesNoClientAndGivesItsTaskBack(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			team := testhost.NewTeam(t)
			ana := team.Machine("ana")
			ana.Collab("start")
			ana.Collab("task", "add", "Write it")
			run := start(t, ana, hangs)
			agent := hanging(t, ana)
			_ = run.Process.Signal(signal)
			if signal == syscall.SIGINT && !slices.Equal(run.result(t, 130).Released, []string{"T1"}) {
				t.Error("the result does not name the task")
			}
			until(t, "the task is free", func() bool { return !strings.Contains(team.Git("ls-tree", "-r", "collab-state"), "claims/T1") })
			if slices.ContainsFunc(agent, proc.Process.Alive) {
				t.Errorf("of %v, some live on", agent)
			}
			if files := team.Git("ls-tree", "--name-only", "collab/task/T1"); files != "README.md\nT1" {
				t.Errorf("the checkpoint has %q", files)
			}
		})
	}
}

// These remotes have no clock, so a job in a fresh clone must see the lease go unrenewed itself.
func TestAOneShotJobRecoversADeadAgentsTask(t *testing.T) {
	t.Parallel()
	for name, newTeam := range map[string]func(testing.TB) *testhost.Team{
		"folder": testhost.NewPathTeam,
		"ssh": func(tb testing.TB) *testhost.Team {
			team, _ := testhost.NewSSHTeam(tb)
			return team
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			team := newTeam(t)
			dead, job := team.Machine("dead").With("COLLAB_NO_DAEMON=1"), team.Machine("job").With("COLLAB_NO_DAEMON=1")
			dead.Collab("start", "--as", "ci")
			dead.Collab("task", "add", "Write it")
			dead.With("COLLAB_AGENT=run-1").Collab("claim", "T1", "--ttl", "3s")
			job.Collab("join", "--as", "ci")
			if landed := start(t, job, builds).result(t, 0).Landed; !slices.Equal(landed, []string{"T1"}) {
				t.Errorf("it landed %v", landed)
			}
			if trees := job.Git("worktree", "list"); strings.Contains(trees, "T1") {
				t.Errorf("the landed task's worktree is left: %s", trees)
			}
		})
	}
}
