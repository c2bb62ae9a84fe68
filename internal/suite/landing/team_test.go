package landing

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"collab/internal/testkit/testhost"
)

// The tests of this package run the binary on real remotes, each with and without atomic pushes.
func onEachHost(t *testing.T, test func(*testing.T, crew)) {
	for name, atomic := range map[string]bool{"atomic": true, "in steps": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			team := testhost.NewTeam(t)
			team.Git("config", "receive.advertiseAtomic", fmt.Sprint(atomic))
			test(t, crew{team, t, atomic})
		})
	}
}

type crew struct {
	*testhost.Team
	tb     testing.TB
	atomic bool
}

// member joins without a daemon, so that every request is the command's own.
func (c crew) member(name string, cloneOptions ...string) *testhost.Machine {
	machine := c.Machine(name, cloneOptions...)
	machine.Setenv("COLLAB_NO_DAEMON", "1")
	machine.Collab("start")
	return machine
}

// begin claims a new task, commits a file named after it, and returns the machine in its worktree.
func begin(machine *testhost.Machine, task string) *testhost.Machine {
	var work struct{ Path string }
	machine.Collab("task", "add", "--id", task, "Write "+task)
	machine.JSON(&work, "work", task)
	there := machine.In(work.Path)
	there.WriteFile(task, task+"\n")
	there.Git("add", task)
	there.Git("commit", "--quiet", "--message", "Write "+task)
	return there
}

// outcome reads, with plain git, how often a task has landed and whether it is done. The state is
// read first, so a push that is still arriving cannot make a done task seem to lack its code.
func (c crew) outcome(task string) (landings int, done bool) {
	done = strings.Contains(c.Git("grep", "-h", "", "collab-state", "--", "tasks/*/"+task+".yaml"), "\nstatus: done\n")
	return len(strings.Fields(c.Git("rev-list", "--grep=^Collab-Task: "+task+"$", "main"))), done
}

func (c crew) requireSound(task, when string) {
	c.tb.Helper()
	if landings, done := c.outcome(task); landings > 1 || done && landings == 0 {
		c.tb.Fatalf("%s: %s has landed %d times, and done is %v", when, task, landings, done)
	}
}

func (c crew) requireLanded(task, when string) {
	c.tb.Helper()
	if landings, done := c.outcome(task); landings != 1 || !done || c.Git("show", "main:"+task) != task {
		c.tb.Fatalf("%s: %s has landed %d times, and done is %v", when, task, landings, done)
	}
}

// countRuns makes verify and the pre-push hook write a letter each, and returns what they have written.
func countRuns(machine *testhost.Machine) func() string {
	log := filepath.Join(machine.Home, "runs")
	machine.WriteFile(".git/hooks/pre-push", "#!/bin/sh\nprintf p >>"+log+"\n")
	machine.Collab("config", "verify", "printf v >>"+log)
	return func() string {
		runs, _ := os.ReadFile(log)
		return string(runs)
	}
}
