//go:build unix

package landing

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"collab/internal/testkit/testhost"
)

// killingGit runs git and then kills the caller, if this is its STEP-th run of git.
const killingGit = `#!/bin/sh
step=$STEP
unset STEP
%s "$@"
status=$?
if [ -n "$step" ]; then
	echo >>"$STEPS"
	[ "$(wc -l <"$STEPS")" -lt "$step" ] || kill -9 $PPID
fi
exit $status
`

// Each run dies one step later than the last, and starts from what that one left.
func TestAKillAfterAnyRunOfGit(t *testing.T) {
	onEachHost(t, func(t *testing.T, c crew) {
		ana := c.member("ana")
		git, err := exec.LookPath("git")
		if err != nil {
			t.Fatal(err)
		}
		ana.Install("git", fmt.Sprintf(killingGit, git))
		there := begin(ana, "T1")
		there.Collab("checkpoint")
		for step := 1; ; step++ {
			result := there.With(fmt.Sprint("STEP=", step), "STEPS="+filepath.Join(ana.Home, fmt.Sprint("steps", step))).Try("land", "--verify", "true")
			c.requireSound("T1", fmt.Sprint("killed at step ", step))
			if result.Exit != -1 {
				result.Must(t)
				if step < 15 {
					t.Fatalf("land took only %d steps", step)
				}
				break
			}
		}
		c.requireLanded("T1", "at last")
		if left := c.Git("for-each-ref", "refs/heads/collab/") + there.Git("status", "--porcelain"); left != "" {
			t.Errorf("left behind: %s", left)
		}
	})
}

// killAtPush kills land while its nth push is in the network. The push arrives when deliver is called.
func (c crew) killAtPush(there *testhost.Machine, n int) (deliver func()) {
	var pushes atomic.Int32
	caught, release, served := make(chan struct{}), make(chan struct{}), make(chan struct{})
	c.Host.SetFault(func(request testhost.Request) testhost.Fault {
		if request.Kind != testhost.Push || int(pushes.Add(1)) != n {
			return testhost.Fault{}
		}
		close(caught)
		return testhost.Fault{Hold: release, Served: func() { close(served) }}
	})
	land, ended := there.Command("collab", "land"), make(chan error, 1)
	if err := land.Start(); err != nil {
		c.tb.Fatal(err)
	}
	go func() {
		_, err := land.Process.Wait()
		ended <- err
	}()
	select {
	case <-caught:
		_ = land.Process.Kill()
		<-ended
	case <-ended:
		c.tb.Fatalf("land ended before push %d", n)
	}
	return func() {
		close(release)
		<-served
	}
}

func TestAKillAtAnyPushThenATakeover(t *testing.T) {
	onEachHost(t, func(t *testing.T, c crew) {
		ana, ben := c.member("ana"), c.member("ben")
		moments, tasks := []string{"before the takeover", "after the takeover", "after the second landing"}, 0
		// In steps, the pushes are the record, the code and the finish.
		arrivals := map[int][]string{1: moments[:1], 2: moments, 3: moments[1:2]}
		if c.atomic {
			arrivals = map[int][]string{1: moments[:2]}
		}
		for push := 1; push <= len(arrivals); push++ {
			for _, arrives := range arrivals[push] {
				tasks++
				task, when := fmt.Sprint("T", tasks), fmt.Sprintf("push %d arrives %s", push, arrives)
				there := begin(ana, task)
				there.Collab("checkpoint")
				deliver := c.killAtPush(there, push)
				at := func(moment string) {
					if moment == arrives {
						deliver()
					}
					c.requireSound(task, when)
				}
				at("before the takeover")
				takeover := ben.Try("work", task, "--steal")
				if landings, done := c.outcome(task); landings == 1 != done || done != strings.Contains(takeover.Stderr, "already done") {
					t.Fatalf("%s: the takeover left %d landings unsettled: %v", when, landings, takeover)
				}
				at("after the takeover")
				if takeover.Exit == 0 {
					ben.Collab("land", task)
				}
				at("after the second landing")
				c.requireLanded(task, when)
			}
		}
	})
}

func TestRecoverSettlesALanding(t *testing.T) {
	team := testhost.NewTeam(t)
	team.Git("config", "receive.advertiseAtomic", "false")
	c := crew{team, t, false}
	ana := c.member("ana")
	c.killAtPush(begin(ana, "T1"), 2)()
	var result struct {
		Class   string
		Applied bool
	}
	ana.JSON(&result, "recover")
	if result.Class != "unsettled_landing" || result.Applied {
		t.Fatalf("got %+v", result)
	}
	ana.Collab("recover", "--yes")
	c.requireLanded("T1", "after recover")
}
