package codebase

import (
	"strings"
	"testing"

	"collab/gitstate/git"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

// A clone is a real repository, with a remote, whose environment this process has adopted.
type clone struct {
	*testhost.Machine
	Code
	t *testing.T
}

func newClone(t *testing.T) clone {
	t.Helper()
	machine := testhost.NewPathTeam(t).Machine("ana")
	machine.Adopt()
	return clone{machine, Code{Repo: must(git.Discover(t.Context(), machine.Dir))(t), Remote: "origin"}, t}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// commit writes files, given as name and content in turn, and returns the new commit.
func (c clone) commit(message string, files ...string) string {
	for i := 0; i < len(files); i += 2 {
		c.WriteFile(files[i], files[i+1])
	}
	c.Git("add", "--all")
	c.Git("commit", "--quiet", "--message", message)
	return c.Git("rev-parse", "HEAD")
}

func (c clone) branch(name string) {
	c.Git("checkout", "--quiet", "--no-track", "-B", name, "origin/main")
}

func (c clone) look(tasks ...string) Upstream { return must(c.Look(c.t.Context(), tasks...))(c.t) }

func (c clone) squash(task string) (Squash, error) {
	ctx := c.t.Context()
	source := must(c.FindSource(ctx, task, must(c.CurrentBranch(ctx))(c.t), ""))(c.t)
	return c.Squash(ctx, must(c.Repo.Hooks(ctx))(c.t), c.look(), source, Description{Squash: landings.Squash{Task: task, Title: "Title of " + task, Landing: landings.NewID()}})
}

func (c clone) land(task string) string {
	c.t.Helper()
	commit := must(c.squash(task))(c.t).Commit
	c.Git("push", "--quiet", "origin", commit+":main")
	return commit
}

func wantFault(t *testing.T, err error, code fault.Code, mentions ...string) {
	t.Helper()
	if !fault.Is(err, code) {
		t.Fatalf("got %v; want %s", err, code)
	}
	for _, mention := range mentions {
		if !strings.Contains(err.Error(), mention) {
			t.Errorf("%q does not mention %q", err, mention)
		}
	}
}
