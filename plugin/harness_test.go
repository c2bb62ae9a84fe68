package plugin_test

import (
	"os"
	"strings"
	"testing"

	"collab/internal/testkit/claudetest"
	"collab/internal/testkit/testhost"
)

func TestMain(m *testing.M) {
	claudetest.Offline()
	os.Exit(m.Run())
}

// pair is a session of ana and ben, with the plugin set up on both machines.
func pair(t *testing.T, tasks ...string) (ana, ben *testhost.Machine) {
	t.Helper()
	testhost.Tool(t, "claude")
	team := testhost.NewPathTeam(t)
	ana, ben = team.Machine("ana"), team.Machine("ben")
	ana.Collab("start")
	for _, title := range tasks {
		ana.Collab("task", "add", title)
	}
	ben.Collab("join")
	ana.Collab("setup", "claude")
	ben.Collab("setup", "claude")
	return ana, ben
}

// headless are the arguments for one prompt. Beyond editing, the client may do only what `setup` allowed.
func headless(prompt string, more ...string) []string {
	return append([]string{"-p", prompt, "--permission-mode", "dontAsk", "--allowedTools", "Edit(./**)"}, more...)
}

// prompt runs the client to the end of its turn, and returns the last thing that the model was sent.
func prompt(t *testing.T, m *testhost.Machine, typed string, model claudetest.Model, more ...string) claudetest.Request {
	t.Helper()
	api := claudetest.NewAPI(t, model)
	claudetest.On(t, "claude", m, api).Run(t, m.Dir, headless(typed, more...)...)
	return api.Last(t)
}

// slash types /collaborate, has the model do as the skill says, and returns the command's output.
func slash(t *testing.T, m *testhost.Machine, args string) string {
	t.Helper()
	return result(t, prompt(t, m, strings.TrimSpace("/collaborate "+args), claudetest.Script(runSlash())), 0)
}

func runSlash() claudetest.Reply { return claudetest.Bash("collab slash") }

// use calls one of the plugin's MCP tools, with arguments in JSON.
func use(tool, arguments string) claudetest.Reply {
	return claudetest.Call("mcp__plugin_collab_collab__"+tool, rawJSON(arguments))
}

type rawJSON string

func (r rawJSON) MarshalJSON() ([]byte, error) { return []byte(r), nil }

func write(path string) claudetest.Reply {
	return claudetest.Call("Write", map[string]string{"file_path": path, "content": "new\n"})
}

// before has something happen while the model is thinking of its reply to the nth result.
func before(n int, happen func(), model claudetest.Model) claudetest.Model {
	return func(r claudetest.Request) claudetest.Reply {
		if len(r.Tools) > 0 && len(r.Results()) == n {
			happen()
		}
		return model(r)
	}
}

// must runs collab from the mock's goroutine, which may not end the test.
func must(t *testing.T, m *testhost.Machine, args ...string) {
	t.Helper()
	if got := m.Try(args...); got.Exit != 0 {
		t.Error(got)
	}
}

func result(t *testing.T, r claudetest.Request, n int) string {
	t.Helper()
	if n >= len(r.Results()) {
		t.Fatalf("there is no result %d in:\n%s", n, r.Text())
	}
	return r.Results()[n].Text
}

func expect(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}
