package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"collab/internal/leaf/text"
	"collab/internal/testkit/testhost"
)

func TestReadsAreBoundedAndTheirPagesHoldEverything(t *testing.T) {
	ana := testhost.NewPathTeam(t).Machine("ana").With("COLLAB_NO_DAEMON=1")
	long := strings.Repeat("a <b> \"é\" 語\x01\n", 3000) + "end"
	var tasks, ideas strings.Builder
	reserve := []string{"reserve"}
	for i := range 90 {
		words := strings.Repeat("word ", 60)
		fmt.Fprintf(&tasks, "- Task %d %s\n", i, words)
		fmt.Fprintf(&ideas, "- Idea %d %s\n", i, words)
		reserve = append(reserve, fmt.Sprintf("src/%d/%s", i, strings.Repeat("d", 200)))
	}
	ana.Collab("start")
	ana.Collab("task", "add", "Long", "--body", long)
	ana.Stdin(tasks.String()).Collab("task", "import", "-")
	ana.Stdin(ideas.String()).Collab("brainstorm", "add")
	ana.Collab("claim", "T1")
	ana.Collab("send", "all", long)
	ana.Collab("flag", "add", "T1", long)
	ana.Collab(reserve...)

	// The server outlives the test's own context only until Close.
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(context.WithoutCancel(t.Context()), &sdk.CommandTransport{Command: ana.Command("collab", "mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	for _, test := range []struct {
		tool, arguments, path string
		command               []string
	}{
		{"show", `"action":"task","id":"T1"`, "[body]", []string{"task", "show", "T1"}},
		{"show", `"action":"task","id":"T1"`, "decisions.#.decision", []string{"task", "show", "T1"}},
		{"show", `"action":"tasks"`, "tasks.#.title", []string{"task", "list"}},
		{"show", `"action":"flags"`, "flags.#.decision", []string{"flags"}},
		{"show", `"action":"thread","id":"M1"`, "items.#.text", []string{"thread", "M1"}},
		{"show", `"action":"ideas"`, "ideas.#.text", []string{"brainstorm", "show"}},
		{"show", `"action":"reservations"`, "reservations.#.glob", []string{"reservations"}},
		{"status", `"limit":100`, "ready.#.title", []string{"status"}},
	} {
		joined := func(result string) (all string) {
			for _, part := range gjson.Get(result, test.path).Array() {
				all += part.Str
			}
			return all
		}
		got, number := "", 0
		for more := true; more; {
			number++
			result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: test.tool, Arguments: json.RawMessage(fmt.Sprintf(`{%s,"page":%d}`, test.arguments, number))})
			if err != nil {
				t.Fatal(err)
			}
			said, ok := result.Content[0].(*sdk.TextContent)
			if !ok || result.IsError || len(said.Text) > text.MaxOutput || !json.Valid([]byte(said.Text)) {
				t.Fatalf("%s, page %d: got %.300v", test.arguments, number, result.Content[0])
			}
			got += joined(said.Text)
			more = strings.Contains(gjson.Get(said.Text, "page.left_out").Str, fmt.Sprint("page ", number+1))
		}
		if want := joined(ana.Collab(append(test.command, "--json")...)); got != want || want == "" || number < 2 {
			t.Errorf("%s: %d pages hold %d bytes of %s, want %d", test.arguments, number, len(got), test.path, len(want))
		}
	}
}

func TestAResultThatFitsIsItsOnlyPage(t *testing.T) {
	const result = `{"title":"One","id":"T1"}`
	if got, err := page([]byte(result), 1); string(got) != result {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := page([]byte(result), 2); err == nil {
		t.Error("a page after the last is no error")
	}
}
