package membership

import (
	"strings"
	"testing"

	"collab/gitstate/git"
	"collab/internal/runtime/ops"
	"collab/internal/state/local"
	"collab/internal/testkit/testhost"
)

func TestJoinAsksOnlyAPersonToApprove(t *testing.T) {
	team := testhost.NewPathTeam(t)
	ana, ben := team.Machine("ana"), team.Machine("ben")
	ana.Collab("start")
	ana.Collab("config", "team_setup", "npm ci")
	ben.Adopt()
	repo, err := git.Discover(t.Context(), ben.Dir)
	if err != nil {
		t.Fatal(err)
	}
	client := ops.Open(ops.Options{Repo: repo, Features: []ops.Feature{Feature()}}).Client(ops.Caller{Repo: repo, Dir: ben.Dir})
	defer client.Service.Close()
	for _, c := range []struct{ model, agrees, approved bool }{{true, true, false}, {false, false, false}, {false, true, true}} {
		client.Caller.ModelShell = c.model
		client.Confirm = func(question string) bool { return c.agrees && strings.Contains(question, "team_setup: npm ci") }
		if _, err := ops.Do(t.Context(), client, Join, JoinRequest{}); err != nil {
			t.Fatal(err)
		}
		if _, err := client.Service.Local.Command(local.Setup, "npm ci"); (err == nil) != c.approved {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
