//go:build unix

package landing

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"collab/internal/testkit/testhost"
)

var (
	landingCount = flag.Int("landings", 14, "how many tasks the queue's fault test lands")
	landingTime  = flag.Duration("landings.for", time.Hour, "when it stops starting more")
	landingSeed  = flag.Uint64("landings.seed", 1, "picks each task's trouble, and its moment")
)

type trouble string

var troubles = []trouble{"none", "fails", "conflicts", "killed", "stolen", "lost answer", "plain push"}

// storm is a team in which each landing has one trouble, at one of its requests to the host.
type storm struct {
	crew
	passed string
	// The thief and the pusher each do one thing at a time.
	thief, pusher     *testhost.Machine
	stealing, pushing sync.Mutex
	faults            sync.Map

	mu     sync.Mutex
	landed map[string]string
	tally  map[string]int
}

func TestTheQueueUnderFaults(t *testing.T) {
	t.Parallel()
	const landers = 4
	team := testhost.NewTeam(t)
	s := &storm{crew: crew{team, t, true}, passed: filepath.Join(testhost.TempDir(t), "passed"), landed: map[string]string{}, tally: map[string]int{}}
	join := func(name string) *testhost.Machine {
		machine := s.member(name)
		machine.Collab("config", "verify", "test ! -e broken && git rev-parse HEAD^{tree} >>"+s.passed)
		return machine
	}
	s.thief, s.pusher = join("thief"), s.Machine("pusher")
	var tasks strings.Builder
	for n := range *landingCount {
		fmt.Fprintf(&tasks, "- Change %d\n", n+1)
	}
	s.thief.Stdin(tasks.String()).Collab("task", "import", "-")
	s.Host.SetFault(func(request testhost.Request) testhost.Fault {
		if decide, set := s.faults.Load(request.Client); set {
			return decide.(testhost.FaultFunc)(request)
		}
		return testhost.Fault{}
	})

	var next atomic.Int64
	var working sync.WaitGroup
	started := time.Now()
	for i := range landers {
		machine := join(fmt.Sprint("lander", i))
		working.Go(func() {
			for n := next.Add(1); n <= int64(*landingCount) && time.Since(started) < *landingTime && !t.Failed(); n = next.Add(1) {
				random := rand.New(rand.NewPCG(*landingSeed, uint64(n)))
				s.attempt(machine, fmt.Sprint("T", n), troubles[(uint64(n)+*landingSeed)%uint64(len(troubles))], random)
			}
		})
	}
	working.Wait()
	s.checkHistory()
	t.Logf("seed %d: %d tasks landed in %s; %v", *landingSeed, len(s.landed), time.Since(started).Round(time.Second), s.tally)
}

// must may be called from any goroutine.
func (s *storm) must(result testhost.Result) {
	if result.Exit != 0 {
		s.tb.Error(result)
	}
}

func (s *storm) commit(m *testhost.Machine, branch string, files ...string) {
	s.must(m.Run("git", "checkout", "--quiet", "-B", branch, "origin/main"))
	for _, file := range files {
		m.WriteFile(file, branch+" by "+m.Name+"\n")
	}
	s.must(m.Run("git", append([]string{"add"}, files...)...))
	s.must(m.Run("git", "commit", "--quiet", "--message", "Write "+branch))
}

// attempt takes a task through its trouble, and on until it has landed.
func (s *storm) attempt(m *testhost.Machine, task string, kind trouble, random *rand.Rand) {
	extra := map[trouble][]string{"fails": {"broken"}, "conflicts": {"shared"}}[kind]
	s.must(m.Try("claim", task))
	s.commit(m, task, append(extra, task)...)
	var stolen atomic.Bool
	var during sync.WaitGroup
	code := s.land(m, task, func(kill func()) testhost.FaultFunc {
		var requests, pushes atomic.Int32
		moment, push := 1+random.Int32N(20), 1+random.Int32N(3)
		meanwhile := func(act func()) testhost.Fault {
			done := make(chan struct{})
			during.Go(func() { defer close(done); act() })
			return testhost.Fault{Hold: done}
		}
		return func(request testhost.Request) testhost.Fault {
			switch due := requests.Add(1) == moment; {
			case kind == "lost answer":
				return testhost.Fault{LoseAnswer: request.Kind == testhost.Push && pushes.Add(1) == push}
			case due && kind == "killed":
				kill()
			case due && kind == "stolen":
				return meanwhile(func() { stolen.Store(s.thief.Try("claim", task, "--steal").Exit == 0) })
			case due && kind == "plain push":
				return meanwhile(func() { s.plainPush(task + "-plain") })
			case due && kind == "conflicts":
				return meanwhile(func() { s.plainPush("shared") })
			}
			return testhost.Fault{}
		}
	})
	during.Wait()
	expected := map[trouble]string{"fails": "verify_failed", "conflicts": "merge_conflict", "killed": "killed"}[kind]
	if stolen.Load() {
		expected = "lease_lost"
	}
	if certain := kind == "fails" || stolen.Load(); code != expected && (certain || code != "") {
		s.tb.Errorf("%s, with the trouble %q, ended with %q", task, kind, code)
	}
	if stolen.Load() {
		s.stealing.Lock()
		defer s.stealing.Unlock()
		m = s.thief
	}
	if code != "" && code != "killed" {
		s.commit(m, task, task)
	}
	if code != "" {
		if again := s.land(m, task, nil); again != "" {
			s.tb.Errorf("%s, after %q, ended with %q", task, code, again)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.landed[task] = m.Name
	s.tally[strings.TrimSuffix(string(kind)+":"+code, ":")]++
}

// land returns the error's code, which is empty after a success.
func (s *storm) land(m *testhost.Machine, task string, faults func(kill func()) testhost.FaultFunc) string {
	var out bytes.Buffer
	cmd, running := m.Command("collab", "land", task, "--json"), make(chan struct{})
	cmd.Stdout = &out
	kill := func() { <-running; _ = cmd.Process.Kill() }
	if faults != nil {
		s.faults.Store(m.Name, faults(kill))
		defer s.faults.Delete(m.Name)
	}
	if err := cmd.Start(); err != nil {
		return err.Error()
	}
	close(running)
	watchdog := time.AfterFunc(2*testhost.Patience, kill)
	_ = cmd.Wait()
	var result struct {
		Error struct{ Code, Message string }
	}
	switch {
	case !watchdog.Stop():
		return "the queue did not drain"
	case cmd.ProcessState.ExitCode() == -1:
		return "killed"
	case json.Unmarshal(out.Bytes(), &result) != nil:
		return out.String()
	case result.Error.Code == "internal":
		return result.Error.Message
	default:
		return result.Error.Code
	}
}

func (s *storm) plainPush(file string) {
	s.pushing.Lock()
	defer s.pushing.Unlock()
	for range 50 {
		s.must(s.pusher.Run("git", "fetch", "--quiet", "origin", "main"))
		s.commit(s.pusher, fmt.Sprint("plain", rand.Uint32()), file)
		if s.pusher.Run("git", "push", "--quiet", "origin", "HEAD:main").Exit == 0 {
			return
		}
	}
}

// checkHistory reads both branches with plain git.
func (s *storm) checkHistory() {
	passed, _ := os.ReadFile(s.passed)
	times := map[string]int{}
	for line := range strings.Lines(s.Git("log", "--format=%T %ce %(trailers:key=Collab-Task,valueonly,separator=%x20)", "main")) {
		fields := strings.Fields(line)
		if len(fields) < 3 {
			continue
		}
		tree, by, task := fields[0], fields[1], fields[2]
		times[task]++
		if !bytes.Contains(passed, []byte(tree)) {
			s.tb.Errorf("%s landed as the tree %s, which no verify passed", task, tree)
		}
		if !strings.HasPrefix(by, s.landed[task]+"@") {
			s.tb.Errorf("%s was held by %s, and landed by %s", task, s.landed[task], by)
		}
	}
	done := s.Git("grep", "-e", "^finished_by: ", "collab-state", "--", "tasks") + "\n"
	for task, holder := range s.landed {
		if times[task] != 1 || !strings.Contains(done, "/"+task+".yaml:finished_by: "+holder+"\n") {
			s.tb.Errorf("%s landed %d times, or was not finished by %s", task, times[task], holder)
		}
	}
	if left := s.Git("ls-tree", "-r", "--name-only", "collab-state", "queue", "claims"); left != "" {
		s.tb.Errorf("left on the branch: %s", left)
	}
}
