package landing

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"collab/internal/testkit/testhost"
)

func TestSixLandAtOnce(t *testing.T) {
	onEachHost(t, func(t *testing.T, c crew) {
		var agents []*testhost.Machine
		for _, name := range []string{"ana", "ben", "cy"} {
			machine := c.member(name)
			for _, agent := range []string{"one", "two"} {
				agents = append(agents, begin(machine.With("COLLAB_AGENT="+agent), fmt.Sprint("T", len(agents)+1)))
			}
		}
		results := make([]testhost.Result, len(agents))
		var landing sync.WaitGroup
		for i, agent := range agents {
			landing.Go(func() { results[i] = agent.Try("land") })
		}
		landing.Wait()
		for i, result := range results {
			result.Must(t)
			c.requireLanded(fmt.Sprint("T", i+1), "after the race")
		}
		if merges, commits := c.Git("rev-list", "--merges", "main"), c.Git("rev-list", "--count", "main"); merges != "" || commits != "7" {
			t.Errorf("main has %s commits, and merges %q", commits, merges)
		}
	})
}

// overtake holds ana's first push after she has entered the queue while something else happens, and returns how her land ended.
func (c crew) overtake(there *testhost.Machine, meanwhile func()) testhost.Result {
	release, ended := make(chan struct{}), make(chan testhost.Result, 1)
	var pushes atomic.Int32
	c.Host.SetFault(func(request testhost.Request) testhost.Fault {
		if request.Kind != testhost.Push || pushes.Add(1) != 3 {
			return testhost.Fault{}
		}
		return testhost.Fault{Hold: release}
	})
	go func() { ended <- there.Try("land", "--json") }()
	testhost.Eventually(c.tb, "the third push", func() bool { return pushes.Load() >= 3 })
	meanwhile()
	close(release)
	return <-ended
}

func TestOnlyAMovedDefaultBranchRepeatsVerifyAndTheHook(t *testing.T) {
	onEachHost(t, func(t *testing.T, c crew) {
		ana, ben := c.member("ana"), c.member("ben")
		runs := countRuns(ana)
		c.overtake(begin(ana, "T1"), func() { ben.Collab("send", "all", "hello") }).Must(t)
		c.requireLanded("T1", "after a race on the state")
		if runs() != "pv" {
			t.Errorf("a race on the state alone ran %q", runs())
		}
		rival := begin(ben, "T2")
		c.overtake(begin(ana, "T3"), func() { rival.Git("push", "--quiet", "origin", "HEAD:main") }).Must(t)
		c.requireLanded("T3", "after a race on main")
		if runs() != "pvpvvp" {
			t.Errorf("a race on main ran %q in all", runs())
		}

		result := c.overtake(begin(ana, "T4"), func() { ben.Collab("claim", "T4", "--steal") })
		if landings, done := c.outcome("T4"); landings > 0 || done || !strings.Contains(result.Stdout, `"lease_lost"`) {
			t.Errorf("a lease lost at the last moment landed %d times: %v", landings, result)
		}
	})
}

func TestAHostThatAllowsNoDeletionsStillLands(t *testing.T) {
	onEachHost(t, func(t *testing.T, c crew) {
		c.Git("config", "receive.denyDeletes", "true")
		there := begin(c.member("ana"), "T1")
		there.Collab("checkpoint")
		if said := there.Collab("land"); !strings.Contains(said, "would not delete collab/task/T1") {
			t.Errorf("land said %q", said)
		}
		c.requireLanded("T1", "without deletions")
	})
}

func TestALostAnswerIsNotASecondLanding(t *testing.T) {
	onEachHost(t, func(t *testing.T, c crew) {
		there := begin(c.member("ana"), "T1")
		c.Host.SetFault(func(request testhost.Request) testhost.Fault { return testhost.Fault{LoseAnswer: movesMain(request)} })
		there.Collab("land")
		c.requireLanded("T1", "after a lost answer")
	})
}

func movesMain(request testhost.Request) bool {
	return request.Kind == testhost.Push && strings.Contains(string(request.Body), " refs/heads/main")
}

func TestAProtectedBranchOnGiteaMeansReview(t *testing.T) {
	t.Parallel()
	team, gitea := testhost.NewGiteaTeam(t)
	c := crew{team, t, true}
	ana := c.member("ana")
	begin(ana, "T1").Collab("land")
	c.requireLanded("T1", "before the protection")
	gitea.Protect("main")
	var result struct{ State, Commit, Refusal string }
	begin(ana, "T2").JSON(&result, "land")
	if result.State != "review" || !strings.Contains(result.Refusal, "protected") || c.Git("rev-parse", "collab/task/T2") != result.Commit {
		t.Errorf("got %+v", result)
	}
}

func TestLandingFromOtherKindsOfClone(t *testing.T) {
	t.Parallel()
	c := crew{testhost.NewTeam(t), t, true}
	c.Git("config", "uploadpack.allowFilter", "true")
	var agents []*testhost.Machine
	for i, options := range [][]string{{"--depth=1"}, {"--filter=blob:none", "--sparse"}, {"--bare"}} {
		c.Git("update-ref", "refs/heads/main", c.Git("commit-tree", "-p", "main", "-m", "History", "main^{tree}"))
		agents = append(agents, begin(c.member(fmt.Sprint("user", i), options...), fmt.Sprint("T", i+1)))
	}
	for i, agent := range agents {
		agent.Collab("checkpoint")
		agent.Collab("land", "--verify", "test -f T1")
		c.requireLanded(fmt.Sprint("T", i+1), "from its clone")
	}
}
