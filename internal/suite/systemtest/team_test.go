package systemtest

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

const stateRef = "refs/heads/collab-state"

// A mode is one of the four ways in which a command reaches the remote.
type mode struct{ daemon, systemGit bool }

var modes = []mode{{true, false}, {false, true}, {false, false}, {true, true}}

func (m mode) String() string { return fmt.Sprintf("daemon=%t,git=%t", m.daemon, m.systemGit) }

// member adds a machine to the session, and starts the session if there is none.
func member(team *testhost.Team, name string, m mode) *testhost.Machine {
	machine := team.Machine(name)
	if !m.daemon {
		machine.Setenv("COLLAB_NO_DAEMON", "1")
	}
	if m.systemGit {
		machine.Collab("config", "transport", "git")
	}
	machine.Collab("start")
	return machine
}

func taskList(count int) string {
	var list strings.Builder
	for i := range count {
		fmt.Fprintf(&list, "- Task %d\n", i+1)
	}
	return list.String()
}

func addTasks(machine *testhost.Machine, count int) {
	machine.Stdin(taskList(count)).Collab("task", "import", "-")
}

type claim struct {
	Task, Holder string
	Generation   int
}

// answer is whatever a command printed with --json, as far as these tests look at it.
type answer struct {
	claim
	Already, Stale, Queued bool
	Claims                 []claim
	Broken                 []struct{ Path, Reason string }
	Error                  fault.Error
}

func decode(result testhost.Result) (a answer) {
	if err := json.Unmarshal([]byte(result.Stdout), &a); err != nil {
		a.Error = fault.Error{Code: fault.Internal, Message: result.String()}
	}
	return a
}

func try(machine *testhost.Machine, args ...string) answer {
	return decode(machine.Try(append(args, "--json")...))
}

// together runs n functions from one starting gun.
func together(n int, run func(i int)) {
	var all sync.WaitGroup
	gun := make(chan struct{})
	for i := range n {
		all.Go(func() {
			<-gun
			run(i)
		})
	}
	close(gun)
	all.Wait()
}

// daemonOf is the process id of the machine's own daemon, or zero.
func daemonOf(machine *testhost.Machine) int {
	var daemon struct{ PID int }
	_ = json.Unmarshal([]byte(machine.Try("daemon", "status", "--json").Stdout), &daemon) // No answer means no daemon.
	return daemon.PID
}

func killDaemon(machine *testhost.Machine) bool {
	pid := daemonOf(machine)
	if pid <= 0 {
		return false
	}
	process, err := os.FindProcess(pid)
	return err == nil && process.Kill() == nil
}

// events counts the lines of the remote's own audit log that start with prefix.
func events(team *testhost.Team, prefix string) int {
	return strings.Count(team.Git("log", "--format=%B", stateRef), "\nCollab-Event: "+prefix)
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
