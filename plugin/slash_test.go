package plugin_test

import (
	"os"
	"strings"
	"testing"

	"collab/internal/testkit/claudetest"
	"collab/internal/testkit/testhost"
)

func TestEverySubcommand(t *testing.T) {
	t.Parallel()
	testhost.Tool(t, "claude")
	team := testhost.NewPathTeam(t)
	ana, ben := team.Machine("ana"), team.Machine("ben")
	ana.Collab("setup", "claude")
	ben.Collab("setup", "claude")

	expect(t, slash(t, ana, "start --lease 20m"), "ana")
	expect(t, slash(t, ben, `join --role "tester"`), "ben", "tester")

	asked := prompt(t, ana, "/collaborate brainstorm the cache", claudetest.Script(runSlash(), claudetest.Say("Who needs it?")))
	expect(t, asked.Text(), "Ask one question", "the cache")
	if shown := ana.Collab("brainstorm", "show", "--json"); !strings.Contains(shown, `"ideas":[]`) {
		t.Errorf("ideas were written before the user accepted: %s", shown)
	}
	prompt(t, ana, "yes, share it", claudetest.Script(use("brainstorm", `{"text":"- Cache the feed"}`)), "--continue")

	var brief struct {
		Basis string
		Ideas []struct{ ID string }
	}
	ana.JSON(&brief, "brainstorm", "consolidate", "--begin")
	plan := `{"basis":"` + brief.Basis + `","tasks":[{"title":"Feed cache","ideas":["` + brief.Ideas[0].ID + `"]}]}`
	planned := prompt(t, ana, "/collaborate consolidate", claudetest.Script(runSlash(),
		claudetest.Call("mcp__plugin_collab_collab__brainstorm", map[string]string{"action": "consolidate", "plan": plan})))
	expect(t, result(t, planned, 0), "Cache the feed", brief.Basis, `"properties"`)
	expect(t, result(t, planned, 1), `"added":["T1"]`)

	expect(t, slash(t, ben, "claim t1"), "T1")
	ben.Collab("flag", "add", "T1", "Use Redis")
	expect(t, prompt(t, ben, "where was I?", claudetest.Script(), "--continue").Text(), `F1 on T1 (open): "Use Redis"`)
	expect(t, slash(t, ana, "status --fresh"), "T1", "ben")
	expect(t, slash(t, ana, "flags"), "F1", "Use Redis")

	const decision = "don't use $(touch ran)  or `touch ran`; \"memory\" \\n $1 --json"
	expect(t, slash(t, ana, "override F1 "+decision), "F1")
	var listed struct{ Flags []struct{ Decision string } }
	ana.JSON(&listed, "flags")
	if _, err := os.Stat(ana.Path("ran")); listed.Flags[0].Decision != decision || err == nil {
		t.Errorf("the decision arrived as %q", listed.Flags[0].Decision)
	}

	expect(t, slash(t, ana, "stop"), "not away")
	expect(t, slash(t, ana, "away"), "worker start")
	expect(t, slash(t, ben, "leave"), "T1")
	expect(t, ben.Try("whoami", "--json").Stdout, "not_joined")

	if err := os.Remove(ana.Path(".git/collab/.enabled")); err != nil {
		t.Fatal(err)
	}
	expect(t, slash(t, ana, "recover"), "stale_participant", "--yes")
	if _, err := os.Stat(ana.Path(".git/collab/participant.json")); err != nil {
		t.Errorf("recover acted unasked: %v", err)
	}
}

func TestTheModelCannotRepeatOrInventACommand(t *testing.T) {
	t.Parallel()
	ana, _ := pair(t, "One", "Two")
	last := prompt(t, ana, "/collaborate claim", claudetest.Script(runSlash(), runSlash(), claudetest.Bash("collab leave"), use("override", `{"id":"F1","decision":"x"}`)))
	expect(t, result(t, last, 0), "T1")
	expect(t, result(t, last, 1), "No /collaborate is waiting")
	expect(t, result(t, last, 2), "denied")
	expect(t, result(t, last, 3), "denied")
}

func TestWorkBuildsFlagsAndLandsUntilNothingIsReady(t *testing.T) {
	t.Parallel()
	ana, ben := pair(t, "Greeting")
	tree := worktreeOf(t, ana, "T1")
	last := prompt(t, ana, "/collaborate work", claudetest.Script(
		runSlash(),
		use("claim", `{"action":"work"}`),
		use("reserve", `{"globs":["hello.txt"]}`),
		write(tree+"/hello.txt"),
		use("flag", `{"task":"T1","decision":"Say it's \"new\"","alternatives":["hello"]}`),
		claudetest.Bash("git -C "+tree+" add -A && git -C "+tree+" commit -m Greet"),
		use("land", `{"id":"T1"}`),
		use("claim", `{"action":"work"}`),
	), "Bash(git *)")
	expect(t, result(t, last, 1), tree)
	expect(t, result(t, last, 4), `"F1"`)
	expect(t, result(t, last, 6), `"commit"`)
	expect(t, result(t, last, 7), "nothing_ready")
	ben.Git("fetch")
	expect(t, ben.Git("show", "origin/main:hello.txt"), "new")
}
