package plugin_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"collab/internal/state/view"
	"collab/internal/testkit/claudetest"
	"collab/internal/testkit/testhost"
)

// sandbox turns on the client's own sandbox at m, with no way around it. The team's remote is a
// folder, so it is allowed as a host would be.
func sandbox(t *testing.T, m *testhost.Machine) {
	t.Helper()
	testhost.Tool(t, "socat")
	if got := m.Run(testhost.Tool(t, "bwrap"), "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"); got.Exit != 0 {
		t.Skipf("this system allows no sandbox: %v", got)
	}
	m.WriteFile(".claude/settings.local.json", fmt.Sprintf(
		`{"sandbox":{"enabled":true,"failIfUnavailable":true,"allowUnsandboxedCommands":false,"filesystem":{"allowWrite":[%q]}}}`,
		m.Git("remote", "get-url", "origin")))
}

func daemonLog(t *testing.T, m *testhost.Machine) string {
	t.Helper()
	log, err := os.ReadFile(m.Path(".git/collab/daemon/log"))
	if err != nil {
		t.Error(err)
	}
	return string(log)
}

func TestInTheSandboxTwoClientsAreTwoAgents(t *testing.T) {
	t.Parallel()
	ana, _ := pair(t, "One", "Two")
	sandbox(t, ana)
	script := func(task string, more ...claudetest.Reply) claudetest.Model {
		return claudetest.Script(append([]claudetest.Reply{runSlash(), claudetest.Bash("collab whoami --json"), use("claim", `{"id":"`+task+`"}`)}, more...)...)
	}
	api := claudetest.NewAPI(t, script("T2", claudetest.Bash("collab leave")))
	second := claudetest.On(t, "claude", ana, api).Command(t, ana.Dir, headless("/collaborate claim T2", "Bash(collab *)")...)
	first := prompt(t, ana, "/collaborate claim T1", before(1, func() {
		if out, err := second.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, out)
		}
	}, script("T1", claudetest.Bash("collab daemon status"), claudetest.Bash("collab daemon stop"))), "Bash(collab *)")
	for agent, last := range map[string]claudetest.Request{"ana": first, "ana/2": api.Last(t)} {
		expect(t, last.Text(), "you are "+agent+" in")
		expect(t, result(t, last, 1), `"agent":"`+agent+`"`)
		expect(t, result(t, last, 2), `"holder":"`+agent+`"`)
	}
	expect(t, result(t, first, 0), "T1")
	expect(t, result(t, api.Last(t), 0), "T2")
	expect(t, result(t, api.Last(t), 3), "T2")
	expect(t, ana.Collab("claims"), "T1")
	expect(t, result(t, first, 3), "running outside this sandbox")
	expect(t, result(t, first, 4), "cannot be stopped", "outside the sandbox")
	if log := daemonLog(t, ana); strings.Count(log, "started as") != 1 || strings.Contains(log, "stopped") {
		t.Errorf("the daemon was disturbed:\n%s", log)
	}
}

func TestInTheSandboxAClientJoinsAndItsClaimIsRenewedAfterClear(t *testing.T) {
	t.Parallel()
	testhost.Tool(t, "claude")
	team := testhost.NewPathTeam(t)
	ana, ben := team.Machine("ana"), team.Machine("ben")
	ana.Collab("start", "--lease", "10s")
	ana.Collab("task", "add", "Cache")
	ben.Collab("setup", "claude")
	sandbox(t, ben)
	api := claudetest.NewAPI(t, func(r claudetest.Request) claudetest.Reply {
		if len(r.Tools) > 0 && len(r.Results()) == 0 {
			return runSlash()
		}
		return claudetest.Say("Carried out.")
	})
	term := claudetest.On(t, "claude", ben, api).Open(t, ben.Dir, "--permission-mode", "acceptEdits")
	term.Type("/collaborate join")
	term.Await("Carried out.")
	awaitIdle(t, ben)
	term.Type("/clear")
	testhost.Eventually(t, "/clear has ended", func() bool { return !strings.Contains(term.Screen(), "Carried out.") })
	term.Type("/collaborate claim T1")
	term.Await("Carried out.")
	expect(t, api.Last(t).Text(), "you are ben in")

	renewal := func() time.Time {
		var held struct{ Claims []view.Claim }
		ana.JSON(&held, "claims", "--fresh")
		if len(held.Claims) != 1 || held.Claims[0].Holder != "ben" {
			t.Fatalf("the claims are %+v after: %s", held.Claims, result(t, api.Last(t), 0))
		}
		return held.Claims[0].RenewedAt
	}
	claimed := renewal()
	testhost.Eventually(t, "the claim is renewed", func() bool { return renewal().After(claimed) })
}
