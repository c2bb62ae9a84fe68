package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"collab/internal/testkit/testhost"
)

// BenchmarkFeatures takes a task through its life by each interface, in a session of the usual
// size and in one of ten times that, and prints a table. The host has no delay, so the times are
// those of collab and of git's own server.
func BenchmarkFeatures(b *testing.B) {
	usual, large := newTour(b, 1), newTour(b, 10)
	for b.Loop() {
		usual.walk()
		large.walk()
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "step\tusual ms\t10x ms\tratio")
	worst := 0.0
	for _, step := range usual.steps {
		small, big := median(usual.times[step]).Seconds()*1000, median(large.times[step]).Seconds()*1000
		worst = max(worst, big/small)
		fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.1f\n", step, small, big, big/small)
	}
	if err := table.Flush(); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(worst, "worst-ratio")
}

// A tour is ana's way through every feature, with ben as her teammate.
type tour struct {
	b        *testing.B
	ana, ben *testhost.Machine
	tools    *mcp.ClientSession
	board    string
	round    int
	steps    []string
	times    map[string][]time.Duration
}

func lines(n int, format string) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintf(&all, format+"\n", i, i*7919%1009, i*104729%997)
	}
	return all.String()
}

// newTour fills a session with scale times 200 tasks, 50 ideas, 100 messages and 20 flags.
func newTour(b *testing.B, scale int) *tour {
	team := testhost.NewTeam(b)
	t := &tour{b: b, ana: team.Machine("ana"), ben: team.Machine("ben"), times: map[string][]time.Duration{}}
	t.ana.Collab("start")
	t.ben.Collab("join")
	t.ana.Stdin(lines(200*scale, "- Build part%d with w%d and v%d")).Collab("task", "import", "-")
	t.ana.Stdin(lines(50*scale, "- Offer idea%d for w%d and v%d")).Collab("brainstorm", "add", "-")
	t.ana.Collab("brainstorm", "consolidate")
	t.ben.Collab("claim", "T1")
	t.ben.Collab("reserve", "src/api/**")
	var senders sync.WaitGroup
	for range 20 {
		senders.Go(func() {
			for range scale {
				for range 5 {
					t.ben.Try("send", "ana", "An old message")
				}
				t.ben.Try("flag", "add", "T1", "An old decision")
			}
		})
	}
	senders.Wait()
	t.ana.Collab("status", "--fresh")
	t.connect()
	return t
}

func (t *tour) check(err error) {
	if err != nil {
		t.b.Fatal(err)
	}
}

func (t *tour) connect() {
	var err error
	server := t.ana.With("COLLAB_AGENT=mcp").Command("collab", "mcp")
	t.tools, err = mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(t.b.Context(), &mcp.CommandTransport{Command: server}, nil)
	t.check(err)
	board := t.ana.Command("collab", "board", "--json", "--port=0")
	said, err := board.StdoutPipe()
	t.check(err)
	t.check(board.Start())
	t.b.Cleanup(func() {
		_, _, _ = t.tools.Close(), board.Process.Kill(), board.Wait()
	})
	var address struct{ URL string }
	t.check(json.NewDecoder(bufio.NewReader(said)).Decode(&address))
	t.board = address.URL
}

func (t *tour) timed(step string, work func()) {
	start := time.Now()
	work()
	if t.times[step] == nil {
		t.steps = append(t.steps, step)
	}
	t.times[step] = append(t.times[step], time.Since(start))
}

// created holds whichever of these a result has.
type created struct{ ID, Task, Path string }

func (t *tour) cli(command string, args ...string) (result created) {
	t.timed("cli "+command, func() { t.ana.JSON(&result, append(strings.Fields(command), args...)...) })
	return result
}

func (t *tour) tool(step, arguments string) (result created) {
	name, _, _ := strings.Cut(step, " ")
	t.timed("mcp "+step, func() {
		answer, err := t.tools.CallTool(t.b.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
		t.check(err)
		structured, err := json.Marshal(answer.StructuredContent)
		t.check(err)
		if answer.IsError {
			t.b.Fatalf("%s: %s", step, structured)
		}
		t.check(json.Unmarshal(structured, &result))
	})
	return result
}

func (t *tour) hook(event, fields string) {
	input := fmt.Sprintf(`{"hook_event_name":%q,"cwd":%q%s}`, event, t.ana.Dir, fields)
	t.timed("hook "+event, func() { t.ana.Stdin(input).Collab("hook") })
}

func (t *tour) page(step, method, path, body string) {
	request, err := http.NewRequestWithContext(t.b.Context(), method, t.board+path, strings.NewReader(body))
	t.check(err)
	request.Header.Set("Origin", "http://"+request.Host)
	t.timed("board "+step, func() {
		response, err := http.DefaultClient.Do(request)
		t.check(err)
		defer response.Body.Close()
		answer, _ := io.ReadAll(response.Body)
		if response.StatusCode != http.StatusOK {
			t.b.Fatalf("%s: %s", step, answer)
		}
	})
}

func (t *tour) walk() {
	t.round++
	t.readEverything()
	t.talk()
	t.buildByCommandLine()
	t.buildByTools()
}

func (t *tour) readEverything() {
	for _, command := range []string{"status", "whoami", "claims", "task list", "flags", "inbox", "sync", "log", "log --since=8h", "brainstorm show", "config", "recover", "doctor", "worker status"} {
		t.cli(command)
	}
	t.cli("task show", "T2")
	t.cli("route", "who knows about w5?")
	t.hook("SessionStart", `,"source":"startup"`)
	t.hook("PreToolUse", fmt.Sprintf(`,"tool_name":"Write","tool_input":{"file_path":%q}`, t.ana.Path("src/api/a.go")))
	t.hook("PostToolUse", "")
	t.hook("UserPromptSubmit", `,"prompt":"go on"`)
	t.hook("Stop", "")
	t.tool("status", `{}`)
	for _, action := range []string{"tasks", "flags", "inbox", "ideas"} {
		t.tool("show "+action, fmt.Sprintf(`{"action":%q}`, action))
	}
	t.tool("wait sync", `{"action":"sync"}`)
	t.page("overview", http.MethodGet, "overview", "")
}

func (t *tour) talk() {
	t.cli("send", "ben", "Hello")
	t.cli("answer", t.cli("ask", "ben", "Which one?").ID, "--withdraw", "Never mind")
	t.cli("ack", fmt.Sprint("M", t.round))
	t.cli("activity", "Measuring")
	t.ana.WriteFile("../idea.md", fmt.Sprintf("- Something%d new%[1]d", t.round))
	t.cli("brainstorm add", "../idea.md")
	t.cli("brainstorm consolidate")
	t.tool("message send", `{"action":"send","to":"ben","text":"Hello"}`)
	t.page("add task", http.MethodPost, "action", `{"op":"task add","values":{"title":"From the board"}}`)
}

func (t *tour) buildByCommandLine() {
	task := t.cli("task add", "From the shell").ID
	t.cli("task edit", task, "--priority=1")
	t.cli("claim", task)
	t.cli("release", task)
	task = t.cli("next").Task
	t.cli("reserve", "docs/**")
	flag := t.cli("flag add", task, "Use REST").ID
	t.cli("override", flag, "Use GraphQL")
	t.cli("flag ack", flag)
	worktree := t.ana.In(t.cli("work", task).Path)
	worktree.WriteFile(task+".txt", task)
	worktree.Git("add", ".")
	worktree.Git("commit", "--quiet", "--message=Build it")
	t.cli("checkpoint", task)
	t.cli("conflicts")
	t.cli("check")
	t.cli("land", task)
	t.cli("task reopen", task)
	t.cli("task cancel", task)
}

func (t *tour) buildByTools() {
	t.tool("add_task", fmt.Sprintf(`{"title":"From a tool %d"}`, t.round))
	task := t.tool("claim", `{"action":"claim"}`).Task
	flag := t.tool("flag add", fmt.Sprintf(`{"action":"add","task":%q,"decision":"Use REST"}`, task)).ID
	t.page("override", http.MethodPost, "action", fmt.Sprintf(`{"op":"override","id":%q,"values":{"decision":"Use GraphQL"}}`, flag))
	t.tool("flag ack", fmt.Sprintf(`{"action":"ack","ids":[%q]}`, flag))
	t.tool("finish done", fmt.Sprintf(`{"action":"done","id":%q}`, task))
}
