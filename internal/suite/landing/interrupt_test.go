//go:build unix

package landing

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"collab/internal/testkit/testhost"
)

var (
	interruptRounds = flag.Int("interrupts", 3, "how many tasks to interrupt the work and the landing of")
	interruptSeed   = flag.Uint64("interrupt-seed", 1, "the seed of those interruptions")
	signals         = []syscall.Signal{syscall.SIGINT, syscall.SIGHUP, syscall.SIGKILL}
)

// A job is a command with a process group of its own, as a shell starts it.
type job struct {
	*exec.Cmd
	ended chan struct{}
}

func startJob(t *testing.T, m *testhost.Machine, args ...string) job {
	t.Helper()
	j := job{m.Command("collab", args...), make(chan struct{})}
	j.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := j.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = j.Wait()
		close(j.ended)
	}()
	return j
}

// stop signals collab alone, or also its children as a terminal does, and waits for collab to end.
func (j job) stop(t *testing.T, signal syscall.Signal, children bool) {
	t.Helper()
	target := j.Process.Pid
	if children {
		target = -target
	}
	_ = syscall.Kill(target, signal)
	select {
	case <-j.ended:
	case <-time.After(testhost.Patience):
		t.Fatalf("%s outlived %s", j, signal)
	}
}

func addFiles(m *testhost.Machine, n int) {
	for i := range n {
		m.WriteFile(fmt.Sprintf("src/%03d", i), fmt.Sprintln("file", i))
	}
	commitAll(m, "Add files")
	m.Git("push", "--quiet")
}

func requireWhole(t *testing.T, m *testhost.Machine, task, changes string) *testhost.Machine {
	t.Helper()
	var work struct{ Path string }
	m.JSON(&work, "work", task)
	there := m.In(work.Path)
	if got := there.Git("status", "--porcelain"); got != changes || strings.Contains(m.Git("worktree", "list", "--porcelain"), "locked") {
		t.Fatalf("the worktree of %s has the changes %q, among\n%s", task, got, m.Git("worktree", "list"))
	}
	return there
}

func TestWorkIsInterruptedInItsCheckout(t *testing.T) {
	t.Parallel()
	ana := pathCrew(t).member("ana")
	ana.WriteFile(".gitattributes", "src/005 filter=slow\n")
	addFiles(ana, 10)
	// Git waits half way through, until the test writes to the pipe.
	ana.Run("mkfifo", "../pipe").Must(t)
	ana.Git("config", "filter.slow.smudge", `if rm ~/hold 2>/dev/null; then read go <~/pipe; fi; cat`)
	for i, signal := range append(signals, syscall.SIGKILL) {
		task, children := fmt.Sprint("T", i+1), i == len(signals)
		pipe, err := os.OpenFile(ana.Path("../pipe"), os.O_RDWR, 0)
		if err != nil {
			t.Fatal(err)
		}
		ana.Collab("task", "add", task)
		ana.WriteFile("../hold", "waiting")
		work := startJob(t, ana, "work", task)
		testhost.Eventually(t, "git is half way", func() bool { return contentOf(ana, "../hold") == "" })
		work.stop(t, signal, children)
		if signal == syscall.SIGKILL {
			requireRefusal(t, ana.Try("land", task), "not finished making")
		} else if claims := ana.Collab("claims"); strings.Contains(claims, task) || contentOf(ana, ".git/worktrees/"+task+"/index.lock") != "" {
			t.Errorf("after %s, the claims are %s", signal, claims)
		}
		fmt.Fprintln(pipe)
		requireWhole(t, ana, task, "")
		pipe.Close()
	}
}

// The first release killed git, which could leave a worktree with no index, and with or without its lock.
func TestAHalfMadeWorktreeOfTheFirstReleaseIsFinished(t *testing.T) {
	t.Parallel()
	ana := pathCrew(t).member("ana")
	addFiles(ana, 4)
	for task, lock := range map[string]string{"T1": "locked", "T2": "index.lock"} {
		ana.Collab("task", "add", "--id", task, "Write "+task)
		ana.Collab("claim", task)
		there := ana.In(".collab/work/" + task)
		ana.Git("worktree", "add", "--quiet", "--no-checkout", "-b", "collab/task/"+task, there.Dir)
		ana.WriteFile(".git/worktrees/"+task+"/"+lock, "initializing\n")
		there.WriteFile("src/000", "edited since\n")
		there.WriteFile("src/001", "")
		requireRefusal(t, ana.Try("land", task), "not finished making")
		if found := requireWhole(t, ana, task, "M src/000"); found.Dir != there.Dir {
			t.Errorf("%s is now in %s", task, found.Dir)
		}
	}

	// It could also leave only the folder, from which a commit would delete everything else.
	ana.Collab("task", "add", "--id", "T3", "Write T3")
	ana.WriteFile(".collab/work/T3/.git", "gitdir: "+ana.Path(".git/worktrees/T3")+"\n")
	requireWhole(t, ana, "T3", "")
	requireRefusal(t, ana.In(".collab/work/T3").Run("git", "add", "--all"), "not a git repository")
}

// Each command is signalled at a random moment of its usual length, and then simply run again.
func TestWorkAndLandAreInterruptedAtRandom(t *testing.T) {
	t.Parallel()
	const files = 150
	random := rand.New(rand.NewPCG(*interruptSeed, 0))
	c := crew{Team: testhost.NewTeam(t), tb: t}
	ana := c.member("ana")
	addFiles(ana, files)
	ana.Collab("config", "setup", "test -f src/149")
	ana.Collab("config", "verify", "test -f src/149")
	usual, cut := map[string]time.Duration{}, map[string]int{}
	interrupt := func(round int, m *testhost.Machine, command, task string) {
		began, j := time.Now(), startJob(t, m, command, task)
		moment, children := time.Duration(random.Float64()*float64(usual[command])), random.IntN(2) == 0
		if round == 0 {
			moment = testhost.Patience
		}
		select {
		case <-j.ended:
			usual[command] = time.Since(began)
		case <-time.After(moment):
			j.stop(t, signals[round%len(signals)], children)
			cut[command]++
		}
	}
	for round := 0; round <= *interruptRounds; round++ {
		task := fmt.Sprint("T", round+1)
		c.Git("config", "receive.advertiseAtomic", fmt.Sprint(round%2 == 0))
		ana.Collab("task", "add", "Write "+task)
		before := c.Git("rev-parse", "main")
		interrupt(round, ana, "work", task)
		there := requireWhole(t, ana, task, "")
		there.WriteFile(task, task+"\n")
		commitAll(there, "Write "+task)
		interrupt(round, there, "land", task)
		c.requireSound(task, "interrupted")
		there.Collab("land", task)
		c.requireLanded(task, "run again")
		if changes := c.Git("diff", "--name-status", before, "main"); changes != "A\t"+task {
			t.Fatalf("%s changed main by\n%s", task, changes)
		}
		if round%10 == 0 || round == *interruptRounds {
			if said := ana.Collab("clean"); strings.Contains(said, "Kept") {
				t.Fatal(said)
			}
		}
	}
	t.Logf("in %d rounds, signalled %v", *interruptRounds, cut)
}
