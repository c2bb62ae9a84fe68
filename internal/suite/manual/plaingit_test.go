package manual

import (
	"strings"
	"testing"

	"collab/internal/testkit/testhost"
)

func TestThePlainGitRecipeClaimsAndFinishes(t *testing.T) {
	t.Parallel()
	_, rest, found := strings.Cut(read(t, pagePath("format.md")), "\n# task.sh ")
	if !found {
		t.Fatal("docs/format.md has no task.sh")
	}
	script, _, _ := strings.Cut("# "+rest, "```")

	team := testhost.NewTeam(t)
	ana, cy := newMachine(team, "ana"), team.Machine("cy")
	cy.WriteFile("task.sh", script)
	ana.Collab("start")
	ana.Collab("task", "add", "Schema")
	ana.Collab("task", "add", "API", "--after", "T1")
	refused := func(why string, args ...string) {
		t.Helper()
		before := team.Git("rev-parse", "collab-state")
		result := cy.Run("sh", append([]string{"task.sh"}, args...)...)
		if result.Exit == 0 || team.Git("rev-parse", "collab-state") != before {
			t.Fatalf("although %s: %s", why, result)
		}
	}

	ana.Collab("claim", "T1")
	refused("ana holds it", "claim", "T1", "cy")
	refused("ana holds it", "done", "T1", "cy")
	refused("there is no such task", "claim", "T9", "cy")
	ana.Collab("release", "T1")

	cy.Run("sh", "task.sh", "claim", "T1", "cy").Must(t)
	if result := ana.Try("claim", "T1"); result.Exit != 3 || !strings.Contains(result.Stderr, "held by cy") {
		t.Fatalf("collab does not honour the claim: %s", result)
	}
	if claim := team.Git("show", "collab-state:claims/T1.yaml"); !strings.Contains(claim, "generation: 2\n") {
		t.Errorf("the claim is not the second generation:\n%s", claim)
	}

	cy.Run("sh", "task.sh", "done", "T1", "cy").Must(t)
	refused("it is done", "claim", "T1", "cy")
	if said := ana.Collab("next"); !strings.Contains(said, "T2") {
		t.Errorf("finishing T1 did not unblock T2: %s", said)
	}
}
