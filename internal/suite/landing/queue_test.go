//go:build unix

package landing

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"collab/internal/leaf/proc"
	"collab/internal/testkit/testhost"
)

// A suite is a verify command that waits until it is opened, and logs the files that it sees.
type suite struct{ dir, command string }

func newSuite(t *testing.T, tests string) suite {
	dir := testhost.TempDir(t)
	return suite{dir, fmt.Sprintf("echo $COLLAB_TASK: * >>%s/runs; until [ -e %[1]s/open ]; do sleep 0.05; done; %s", dir, tests)}
}

func (s suite) open(t *testing.T) { testhost.WriteFile(t, filepath.Join(s.dir, "open"), "") }

func (s suite) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(s.dir, name))
	return string(data)
}

func (s suite) awaitRun(t *testing.T, run string) {
	t.Helper()
	testhost.Eventually(t, "the run "+run, func() bool { return strings.Contains(s.read("runs"), run+"\n") })
}

func startLand(m *testhost.Machine, args ...string) <-chan testhost.Result {
	ended := make(chan testhost.Result, 1)
	go func() { ended <- m.Try(append([]string{"land", "--json"}, args...)...) }()
	return ended
}

func requireFailure(t *testing.T, result testhost.Result, code string, words ...string) {
	t.Helper()
	var got struct {
		Error struct{ Code, Message, Hint string }
	}
	_ = json.Unmarshal([]byte(result.Stdout), &got)
	for _, want := range append(words, "") {
		if got.Error.Code != code || !strings.Contains(got.Error.Message+got.Error.Hint, want) {
			t.Fatalf("want %s with %q: %v", code, want, result)
		}
	}
}

func commitFile(m *testhost.Machine, name, content string) {
	m.WriteFile(name, content)
	m.Git("add", name)
	m.Git("commit", "--quiet", "--message", "Write "+name)
}

func (c crew) queued() string { return c.Git("ls-tree", "-r", "--name-only", "collab-state", "queue") }

func TestTheQueueVerifiesAtOnceAndBlamesTheRightChange(t *testing.T) {
	t.Parallel()
	c := crew{testhost.NewTeam(t), t, true}
	tests := newSuite(t, "if [ -e T1 -a -e T4 ]; then echo '    T1 and T4 disagree'; exit 1; fi")
	ana, ben := c.member("ana"), c.member("ben")
	var agents []*testhost.Machine
	for i, machine := range []*testhost.Machine{ana, ben, ben, ana} {
		machine.Collab("config", "verify", tests.command)
		agents = append(agents, begin(machine.With(fmt.Sprint("COLLAB_AGENT=a", i+1)), fmt.Sprint("T", i+1)))
	}
	commitFile(agents[0], "README.md", "one\n")
	commitFile(agents[1], "README.md", "two\n")

	first := startLand(agents[0])
	tests.awaitRun(t, "T1: README.md T1")
	conflicting := startLand(agents[1])
	testhost.Eventually(t, "T2's entry", func() bool { return strings.Contains(c.queued(), "T2") })
	third := startLand(agents[2])
	tests.awaitRun(t, "T3: README.md T1 T3") // It does not wait for the verdict on T2.
	clashing := startLand(agents[3])
	tests.awaitRun(t, "T4: README.md T1 T3 T4")

	var shown struct {
		Entries []struct{ Task, Holder, Stage string }
	}
	ben.JSON(&shown, "queue")
	if len(shown.Entries) != 4 || fmt.Sprint(shown.Entries[2]) != "{T3 ben/a3 verifying}" {
		t.Errorf("the queue is %v", shown)
	}
	for _, view := range []string{ben.Collab("status"), c.Git("show", "collab-state:README.md")} {
		if !strings.Contains(view, "Landing queue") {
			t.Errorf("no queue in:\n%s", view)
		}
	}
	tests.open(t)
	(<-first).Must(t)
	requireFailure(t, <-conflicting, "merge_conflict", "README.md, changed by T1")
	if result := <-third; result.Exit != 0 || !strings.Contains(result.Stderr, "T3 is number 3 in the queue, behind T1, T2") || strings.Count(tests.read("runs"), "T3:") != 1 {
		t.Errorf("%v\n%s", result, tests.read("runs"))
	}
	requireFailure(t, <-clashing, "verify_failed", "clashes with T1", "\n      T1 and T4 disagree", "verify/logs/")
	if left := c.queued() + c.Git("for-each-ref", "refs/collab/queue"); left != "" {
		t.Errorf("left behind: %s", left)
	}
}

func TestABrokenBaseBlamesNobody(t *testing.T) {
	t.Parallel()
	c := crew{testhost.NewTeam(t), t, true}
	ana, ben := c.member("ana"), c.member("ben")
	unlucky := filepath.Join(ana.Home, "unlucky")
	for _, machine := range []*testhost.Machine{ana, ben} {
		machine.Collab("config", "verify", "run-tests")
	}
	ana.Install("run-tests", "#!/bin/sh\necho private words\n[ ! -e broken -a ! -e "+unlucky+" ]\n")
	there := begin(ana, "T1")
	c.Host.ResetCounts()
	there.Collab("land")
	if c.Host.Counts().Pushes > 3 {
		t.Errorf("an ordinary landing took %d pushes", c.Host.Counts().Pushes)
	}
	second, third := begin(ana, "T2"), begin(ben, "T3")
	testhost.WriteFile(t, unlucky, "")
	requireFailure(t, second.Try("land", "--json"), "base_broken", "flaky")
	_ = os.Remove(unlucky)

	ben.Git("pull", "--quiet")
	commitFile(ben, "broken", "")
	ben.Git("push", "--quiet")
	requireFailure(t, third.Try("land", "--json"), "base_broken", "It may be this machine")
	requireFailure(t, second.Try("land", "--json"), "base_broken", "T4 is the team's task", "private words")
	requireFailure(t, third.Try("land", "--json"), "base_broken", "T4 is the team's task")
	if got := third.Collab("watch"); !strings.Contains(got, "main fails verify; to mend it: T4") {
		t.Errorf("watch does not show the broken base:\n%s", got)
	}
	fix := c.Git("show", "collab-state:tasks/000/T4.yaml")
	if !strings.Contains(fix, "Write broken") || strings.Contains(fix, "Write T1") || !strings.Contains(fix, "labels: [fix]") || !strings.Contains(fix, "priority: 1") {
		t.Errorf("the task is:\n%s", fix)
	}
	if history := c.Git("log", "--patch", "collab-state"); strings.Contains(history, "private words") || strings.Contains(history, "T5") {
		t.Error("the branch has verify's output, or a second task")
	}

	var work struct{ Path string }
	ana.JSON(&work, "work", "T4")
	commitFile(ana.In(work.Path), "T4", "no help")
	requireFailure(t, ana.In(work.Path).Try("land", "--json"), "verify_failed")
	second.Git("merge", "--quiet", "origin/main")
	second.Git("rm", "--quiet", "broken")
	second.Git("commit", "--quiet", "--message", "Mend")
	second.Collab("land")
	if _, done := c.outcome("T4"); !done {
		t.Error("a landing that passes left the task open")
	}
}

func TestALanderThatGoesLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	c := crew{testhost.NewTeam(t), t, true}
	ana := c.Machine("ana")
	ana.Collab("start")
	there := begin(ana, "T1")
	for _, how := range []syscall.Signal{syscall.SIGHUP, syscall.SIGKILL, 0} {
		tests := newSuite(t, "true")
		land := there.Command("collab", "land", "--verify", fmt.Sprintf("(trap '' TERM HUP; exec sleep 60) & echo $! >%s/pid; %s", tests.dir, tests.command))
		if err := land.Start(); err != nil {
			t.Fatal(err)
		}
		tests.awaitRun(t, "T1: README.md T1")
		pid, _ := strconv.Atoi(strings.TrimSpace(tests.read("pid")))
		child, running := proc.Find(pid)
		if !running || c.queued() == "" {
			t.Fatal("verify has no child, or land no entry")
		}
		if how == 0 {
			ana.Collab("task", "cancel", "T1")
		} else {
			_ = land.Process.Signal(how)
		}
		if land.Wait() == nil {
			t.Errorf("%v: it landed", how)
		}
		// Only a write deletes an entry, so this is not its deadline at work.
		testhost.Eventually(t, fmt.Sprint("the end of verify and the entry after ", how), func() bool { return !child.Alive() && c.queued() == "" })
	}
}

func TestRunsThatCannotShareAMachineOnAHostWithOnlyBranches(t *testing.T) {
	t.Parallel()
	c := crew{testhost.NewTeam(t), t, true}
	hook := filepath.Join(c.Origin, "hooks", "pre-receive")
	testhost.WriteFile(t, hook, "#!/bin/sh\n! grep -v ' refs/heads/'\n")
	ana := c.member("ana")
	tests := newSuite(t, "true")
	// The port is taken for T1's first run only.
	ana.Collab("config", "verify", tests.command+"; [ $COLLAB_TASK = T2 ] || ! mkdir "+tests.dir+"/port")
	one, two := begin(ana.With("COLLAB_AGENT=one"), "T1"), begin(ana.With("COLLAB_AGENT=two"), "T2")
	first := startLand(one)
	tests.awaitRun(t, "T1: README.md T1")
	second := startLand(two)
	tests.awaitRun(t, "T2: README.md T1 T2")
	if tip := c.Git("log", "-1", "--format=%s", "collab/queue/T1") + c.Git("ls-tree", "--name-only", "collab/queue/T1"); !strings.HasPrefix(tip, "[CF-Pages-Skip] [skip ci]") || !strings.HasSuffix(tip, "landingvercel.json") {
		t.Errorf("the queue's branch could start a build: %s", tip)
	}
	tests.open(t)
	if said := (<-first).Must(t); !strings.Contains(said, "verify_jobs 1") {
		t.Errorf("land said %s", said)
	}
	(<-second).Must(t)
	if left := c.Git("for-each-ref", "refs/heads/collab/") + ana.Git("for-each-ref", "refs/remotes/origin/collab/"); left != "" || strings.Count(tests.read("runs"), "\n") != 3 {
		t.Errorf("left %q, after the runs\n%s", left, tests.read("runs"))
	}
}

func TestASleeperLosesItsPlaceAndThenLandsSigned(t *testing.T) {
	t.Parallel()
	c := crew{testhost.NewTeam(t), t, true}
	ana, ben, tests := c.member("ana"), c.member("ben"), newSuite(t, "true")
	ana.Install("signer", "#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\nprintf -- '-----BEGIN PGP SIGNATURE-----\\nx\\n-----END PGP SIGNATURE-----\\n'\n")
	one, two := begin(ana, "T1"), begin(ben, "T2")
	ana.Git("config", "gpg.program", "signer")
	ana.Git("config", "commit.gpgSign", "true")
	sleeper := one.Command("collab", "land", "--verify", tests.command)
	if err := sleeper.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = sleeper.Process.Kill() }()
	tests.awaitRun(t, "T1: README.md T1")
	_ = sleeper.Process.Signal(syscall.SIGSTOP)
	c.Host.SetClock(func() time.Time { return time.Now().Add(31 * time.Second) })
	two.Collab("land")
	if landings, _ := c.outcome("T1"); landings > 0 || c.queued() != "" {
		t.Fatalf("the sleeper has landed, or kept its place: %s", c.queued())
	}
	_ = sleeper.Process.Signal(syscall.SIGCONT)
	tests.awaitRun(t, "T1: README.md T1 T2")
	tests.open(t)
	if err := sleeper.Wait(); err != nil || !strings.Contains(c.Git("cat-file", "commit", "main"), "\ngpgsig ") {
		t.Errorf("%v, and main is:\n%s", err, c.Git("cat-file", "commit", "main"))
	}
	c.requireLanded("T1", "after waking")
}

func TestAnOverdueVerifyLetsOthersPastAndStillLands(t *testing.T) {
	t.Parallel()
	c := crew{testhost.NewTeam(t), t, true}
	ana, tests := c.member("ana"), newSuite(t, "true")
	ana.Collab("config", "verify_jobs", "1") // So it has to give up its slot too.
	ana.Collab("config", "verify_patience", "1s")
	one, two := begin(ana.With("COLLAB_AGENT=one"), "T1"), begin(ana.With("COLLAB_AGENT=two"), "T2")
	slow := startLand(one, "--verify", tests.command)
	tests.awaitRun(t, "T1: README.md T1")
	two.Collab("land", "--verify", "true")
	if landings, _ := c.outcome("T1"); landings > 0 || c.queued() != "" {
		t.Fatalf("it has landed, or kept its place: %s", c.queued())
	}
	if inbox := ana.Collab("inbox"); !strings.Contains(inbox, "The verify of T1 has run for") {
		t.Errorf("its owner was told:\n%s", inbox)
	}
	tests.open(t)
	if said := (<-slow).Must(t); !strings.Contains(said, "others were let past") || tests.read("runs") != "T1: README.md T1\nT1: README.md T1 T2\n" {
		t.Errorf("land said %s after the runs\n%s", said, tests.read("runs"))
	}
	c.requireLanded("T1", "after letting others past")
}
