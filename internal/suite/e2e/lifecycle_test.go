//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"collab/internal/feature/membership"
	"collab/internal/runtime/ops"
	"collab/internal/surface/demo"
	"collab/internal/testkit/testhost"
	recovery "collab/recover"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func direct(team *testhost.Team, name string) *testhost.Machine {
	m := team.Machine(name)
	m.Setenv("COLLAB_NO_DAEMON", "1")
	return m
}

// killAtPush kills a command while its push is in the air: lost for good, or already applied.
func killAtPush(t *testing.T, team *testhost.Team, m *testhost.Machine, applied bool, args ...string) {
	t.Helper()
	reached, never := make(chan struct{}), make(chan struct{})
	t.Cleanup(func() { close(never) })
	var once sync.Once
	team.Host.SetFault(func(request testhost.Request) testhost.Fault {
		arrive := func() { once.Do(func() { close(reached) }) }
		switch {
		case request.Kind != testhost.Push:
			return testhost.Fault{}
		case applied:
			return testhost.Fault{Served: arrive, HoldAnswer: never}
		default:
			arrive()
			return testhost.Fault{Hold: never, Drop: true}
		}
	})
	cmd := m.Command("collab", args...)
	must(t, cmd.Start())
	<-reached
	must(t, cmd.Process.Kill())
	_ = cmd.Wait()
	team.Host.SetFault(testhost.Always(testhost.Fault{}))
}

func TestAKilledStartOrLeaveIsMended(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"start", "leave"} {
		for _, applied := range []bool{false, true} {
			t.Run(fmt.Sprint(command, " applied=", applied), func(t *testing.T) {
				t.Parallel()
				team := testhost.NewTeam(t)
				ana := direct(team, "ana")
				if command == "leave" {
					ana.Collab("start")
					ana.Collab("task", "add", "One")
					ana.Collab("claim", "T1")
				}
				killAtPush(t, team, ana, applied, command)
				var mended, after membership.RecoverResult
				ana.JSON(&mended, "recover", "--yes")
				ana.JSON(&after, "recover")
				if mended.Class != recovery.StaleParticipant || !mended.Applied || after.Class != recovery.Inactive {
					t.Fatalf("got %+v, then %+v", mended, after)
				}
				var again membership.JoinResult
				ana.JSON(&again, "start")
				if again.Agent != "ana" || len(again.Claims) != 0 {
					t.Fatalf("starting again gave %+v", again)
				}
			})
		}
	}
}

func TestPeopleWhoStartAtOnceEndInOneSession(t *testing.T) {
	t.Parallel()
	team := testhost.NewTeam(t)
	const people = 3
	gate := make(chan struct{})
	team.Host.SetFault(testhost.Times(people, testhost.Push, testhost.Fault{Hold: gate}))
	var starters sync.WaitGroup
	for i := range people {
		m := direct(team, fmt.Sprint("person", i))
		m.Git("config", "user.name", "Sam")
		starters.Go(func() {
			if result := m.Try("start"); result.Exit != 0 {
				t.Error(result)
			}
		})
	}
	team.Host.Await(func(counts testhost.Counts) bool { return counts.Pushes == people })
	close(gate)
	starters.Wait()
	roots, handles := team.Git("rev-list", "--max-parents=0", "collab-state"), team.Git("ls-tree", "--name-only", "collab-state:people")
	if strings.Contains(roots, "\n") || !slices.Equal(strings.Fields(handles), []string{"sam.yaml", "sam2.yaml", "sam3.yaml"}) {
		t.Fatalf("roots %q, people %q", roots, handles)
	}
}

func TestAFrozenOrOutdatedDaemonIsReplaced(t *testing.T) {
	t.Parallel()
	ana := testhost.NewPathTeam(t).Machine("ana")
	ana.Collab("start")
	daemon := func() int {
		var info ops.DaemonInfo
		ana.JSON(&info, "daemon", "status")
		if !info.Running {
			t.Fatal("no daemon is running")
		}
		return info.PID
	}
	frozen := daemon()
	must(t, syscall.Kill(frozen, syscall.SIGSTOP))
	ana.Collab("task", "add", "One")
	second := daemon()

	program, err := os.ReadFile(testhost.Binary(t))
	must(t, err)
	upgraded := filepath.Join(ana.Home, "collab")
	// Written by another process, so that no forked test holds it open for writing when it is run.
	ana.Stdin(string(program)).Run("sh", "-c", `cat > "$0" && chmod +x "$0"`, upgraded).Must(t)
	ana.Run(upgraded, "claim", "T1").Must(t)
	if third := daemon(); second == frozen || third == second {
		t.Fatalf("the daemon went from %d to %d to %d", frozen, second, third)
	}
}

func TestClientProcessesAreAgentsOfTheirOwn(t *testing.T) {
	t.Parallel()
	ana := direct(testhost.NewPathTeam(t), "ana")
	ana.Collab("start")
	client := func() (agent func() string, end func()) {
		cmd := ana.Command("cat")
		stdin, err := cmd.StdinPipe()
		must(t, err)
		must(t, cmd.Start())
		end = sync.OnceFunc(func() {
			_ = stdin.Close()
			_ = cmd.Wait()
		})
		t.Cleanup(end)
		return func() string {
			var who ops.Whereabouts
			ana.With(fmt.Sprint("CLAUDE_PID=", cmd.Process.Pid)).JSON(&who, "join")
			return who.Agent
		}, end
	}
	first, endFirst := client()
	second, _ := client()
	third, _ := client()
	got := []string{first(), second(), first()}
	endFirst()
	if got = append(got, second(), third()); !slices.Equal(got, []string{"ana", "ana/2", "ana", "ana/2", "ana"}) {
		t.Fatalf("got %v", got)
	}
}

func TestTheDemoRunsARealRaceAndBuildsAProject(t *testing.T) {
	t.Parallel()
	m := testhost.NewMachine(t, "newcomer")
	var result demo.Result
	m.In(m.Home).JSON(&result, "demo")
	if result.Winner == "" || len(result.Losers) != 2 || result.Landed != 3 {
		t.Fatalf("got %+v", result)
	}
}

func TestADoorbellIsUsedAndItsLossExplained(t *testing.T) {
	t.Parallel()
	team, ntfy := testhost.NewTeam(t), testhost.Ntfy(t)
	ana, ben, cai := team.Machine("ana"), team.Machine("ben"), team.Machine("cai")
	ana.Setenv("COLLAB_NTFY", ntfy)
	ben.Setenv("COLLAB_NTFY", ntfy)
	cai.Setenv("COLLAB_NTFY", team.URL)
	if said := ana.Collab("start"); !strings.Contains(said, "through ntfy") {
		t.Fatal(said)
	}
	ben.Collab("join")
	testhost.Eventually(t, "ben hears the doorbell", func() bool { return strings.Contains(ben.Collab("doctor"), "ntfy; asking the remote every 9s") })
	ana.Collab("send", "ben", "ring")
	if said := ben.Collab("wait"); !strings.Contains(said, "ring") {
		t.Fatal(said)
	}
	cai.Collab("join")
	if !strings.Contains(cai.Collab("doctor"), "warn  realtime   polling every 900ms, because") {
		t.Fatal(cai.Collab("doctor"))
	}
	if said := ben.Collab("join", "--polling"); !strings.Contains(said, "by polling") {
		t.Fatal(said)
	}
}
