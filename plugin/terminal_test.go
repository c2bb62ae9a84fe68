package plugin_test

import (
	"os"
	"strings"
	"testing"

	"collab/internal/testkit/claudetest"
	"collab/internal/testkit/testhost"
)

func open(t *testing.T, m *testhost.Machine, model claudetest.Model) (*claudetest.Terminal, *claudetest.API) {
	t.Helper()
	api := claudetest.NewAPI(t, model)
	term := claudetest.On(t, "claude", m, api).Open(t, m.Dir, "--permission-mode", "acceptEdits")
	awaitIdle(t, m)
	return term, api
}

// awaitIdle returns once the hook that ends a start or a turn has run.
func awaitIdle(t *testing.T, m *testhost.Machine) {
	t.Helper()
	testhost.Eventually(t, "the agent is idle", func() bool {
		record, _ := os.ReadFile(m.Path(".git/collab/conversations.json"))
		return strings.Contains(string(record), `"idle":true`)
	})
}

func TestAnIdleAgentIsWokenAndBriefedAfterCompactionAndClear(t *testing.T) {
	t.Parallel()
	ana, ben := pair(t, "Cache")
	ana.Collab("claim", "T1")
	ana.Collab("flag", "add", "T1", "Use Redis")
	term, api := open(t, ana, claudetest.Script(use("message", `{"action":"answer","id":"M2","text":"8080"}`)))
	term.Await("collab ana · T1 Cache")

	ben.Collab("ask", "ana", "Which port?")
	expect(t, api.Await(t, "Which port?").Text(), "<task-notification>", "question from ben")
	awaitIdle(t, ana)
	expect(t, ben.Collab("inbox", "--fresh"), "8080")

	ana.Collab("flag", "add", "T1", "Expire hourly")
	for _, c := range []struct{ command, forgets, next string }{{"/compact", "Which port?", "first question"}, {"/clear", "first question", "second question"}} {
		term.Type(c.command)
		testhost.Eventually(t, c.command+" has ended", func() bool { return strings.Contains(term.Screen(), "Compacted") == (c.command == "/compact") })
		term.Type(c.next)
		said := api.Await(t, c.next).Text()
		expect(t, said, "you are ana in", `T1 "Cache"`, "Use Redis", "Expire hourly")
		if strings.Contains(said, c.forgets) {
			t.Errorf("the conversation outlived %s", c.command)
		}
		awaitIdle(t, ana)
	}
}

func question(text string) claudetest.Reply {
	return claudetest.Call("AskUserQuestion", rawJSON(`{"questions":[{"question":"`+text+`","header":"Choice","multiSelect":false,`+
		`"options":[{"label":"First","description":"one way"},{"label":"Second","description":"another way"}]}]}`))
}

func TestDuringWorkOnlyAnIrreversibleQuestionReachesTheUser(t *testing.T) {
	t.Parallel()
	ana, _ := pair(t, "Cache")
	ana.Collab("claim", "T1")
	term, api := open(t, ana, claudetest.Script(runSlash(), question("Which library?"), question("Delete the production database?")))
	term.Type("/collaborate work")
	term.Await("Delete the production database?")
	expect(t, result(t, api.Last(t), 1), "Choose the best option yourself, flag it")
}
