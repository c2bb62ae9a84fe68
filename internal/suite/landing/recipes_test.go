package landing

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"collab/internal/testkit/testhost"
)

// recipe is the fenced block of docs/ci.md that starts with a comment.
func recipe(t *testing.T, comment string) string {
	page, err := os.ReadFile(filepath.Join(testhost.ProjectRoot(), "docs", "ci.md"))
	_, rest, found := strings.Cut(string(page), "\n# "+comment+"\n")
	if !found {
		t.Fatalf("docs/ci.md has no recipe for %s: %v", comment, err)
	}
	block, _, _ := strings.Cut(rest, "```")
	return block
}

func TestTheGitHubRecipePassesActionlint(t *testing.T) {
	for _, workflow := range []string{"collab.yml", "agents.yml"} {
		lint := exec.Command(testhost.Tool(t, "actionlint"), "-")
		lint.Stdin = strings.NewReader(recipe(t, ".github/workflows/"+workflow))
		if said, err := lint.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, said)
		}
	}
}

// The client and npm are stand-ins here. The real client runs in the runner's own suite.
func TestTheRecipeForAgentsLandsATask(t *testing.T) {
	t.Parallel()
	c := crew{testhost.NewTeam(t), t, true}
	ana, job := c.member("ana"), c.Machine("job")
	ana.Collab("config", "team_verify", "false")
	ana.Collab("task", "add", "Write T1")
	job.Install("npm", "#!/bin/sh\n")
	job.Install("claude", "#!/bin/sh\necho T1 >T1; git add T1; git commit -qm Write; echo '{\"type\": \"result\"}'\n")
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	if err := yaml.Unmarshal([]byte(recipe(t, ".github/workflows/agents.yml")), &workflow); err != nil {
		t.Fatal(err)
	}
	job.Run("sh", "-ec", workflow.Jobs["build"].Steps[1].Run).Must(t)
	c.requireLanded("T1", "after the job")
}

func TestTheGitLabAndPlainGitRecipesRun(t *testing.T) {
	c := crew{testhost.NewTeam(t), t, true}
	ana, ben := c.member("ana"), c.member("ben")
	ben.Collab("reserve", "T1")
	begin(ana, "T1").Collab("checkpoint")
	job := c.Machine("ci", "--single-branch", "--branch", "collab/task/T1")
	job.SetToken(c.URL, testhost.ReadToken)
	job.Git("checkout", "--quiet", "--detach")

	if said := job.Run("sh", "-ec", recipe(t, "Who holds what")).Must(t); !strings.Contains(said, "claims/T1.yaml:holder: ana") {
		t.Errorf("plain git showed %q", said)
	}
	var pipeline map[string]struct {
		Stage  string
		Script []string
	}
	if err := yaml.Unmarshal([]byte(recipe(t, ".gitlab-ci.yml")), &pipeline); err != nil {
		t.Fatal(err)
	}
	check := pipeline["collab-check"]
	if len(pipeline) != 1 || check.Stage != ".post" {
		t.Errorf("the recipe can start a pipeline of its own, which would replace the team's as the merge gate: %+v", pipeline)
	}
	for _, kind := range []string{"CI_COMMIT_BRANCH=collab/task/T1", "CI_MERGE_REQUEST_DIFF_BASE_SHA=" + c.Git("rev-parse", "main")} {
		result := job.With(kind, "CI_DEFAULT_BRANCH=main", "CI_COMMIT_REF_NAME=collab/task/T1").Run("sh", "-ec", strings.Join(check.Script, "\n"))
		if result.Exit != 3 || strings.Count(result.Stdout, "error: ") != 1 || !strings.Contains(result.Stdout, "T1 is reserved by ben") {
			t.Errorf("with %s the job ended so: %v", kind, result)
		}
	}
}
