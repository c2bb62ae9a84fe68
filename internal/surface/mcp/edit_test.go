package mcp

import (
	"context"
	"encoding/json"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"collab/internal/testkit/testhost"
)

func TestAnAgentSteersTheBacklog(t *testing.T) {
	ana := testhost.NewPathTeam(t).Machine("ana").With("COLLAB_NO_DAEMON=1")
	ana.Collab("start")
	ana.Collab("task", "add", "API", "--priority", "3", "--label", "old")
	ana.Collab("task", "add", "Page")
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(context.WithoutCancel(t.Context()), &sdk.CommandTransport{Command: ana.Command("collab", "mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	for _, step := range []struct{ tool, arguments, path, want string }{
		{"edit_task", `{"id":"T1","title":"Orders","body":"","labels":[],"priority":0}`, "[title,priority,labels]", `["Orders",3,["old"]]`},
		{"edit_task", `{"id":"T1","priority":0,"title":null}`, "[title,priority]", `["Orders",0]`},
		{"edit_task", `{"id":"T1","labels":[""],"for":"me"}`, "[labels,for]", `["ana"]`},
		{"edit_task", `{"id":"T1","body":"Old","category":"old"}`, "category", "old"},
		{"edit_task", `{"id":"T1","body":" ","category":" "}`, "error", ""},
		{"show", `{"id":"T1"}`, "[body,category]", `[""]`},
		{"edit_task", `{"action":"label","id":"T1","labels":["API"],"priority":0}`, "labels", `["api"]`},
		{"edit_task", `{"action":"depend","id":"T2","after":[1]}`, "[state,after]", `["blocked",["T1"]]`},
		{"edit_task", `{"action":"depend","id":"T1","after":["T2"]}`, "error.code", "invalid"},
		{"edit_task", `{"action":"split","id":"T1","titles":["Read","Write"],"in_order":true}`, "parts.#.state", `["ready","blocked"]`},
		{"show", `{"id":"T2"}`, "after", `["T3","T4"]`},
		{"edit_task", `{"action":"cancel","ids":["T3","T4"],"note":"no time"}`, "error", ""},
		{"show", `{"id":"T2"}`, "state", "ready"},
		{"edit_task", `{"action":"reopen","id":"T3"}`, "[state,already]", `["ready",false]`},
		{"edit_task", `{"action":"reopen","id":"T3"}`, "already", "true"},
		{"edit_task", `{"action":"depend","id":"T2","after":["T3"],"remove":true}`, "[state,after]", `["ready",["T4"]]`},
		{"edit_task", `{"id":"T2"}`, "error.hint", `Give at least one field, as in edit_task(action="edit", id="ID", title="TITLE").`},
		{"claim", `{"id":"T3"}`, "next", `Get its worktree with claim(action="work", id="T3"), and finish with land(id="T3"). Or give it back with finish(action="release", id="T3").`},
		{"add_task", `{"title":"Compare","type":"research","priority":9}`, "id", "T5"},
		{"claim", `{}`, "next", `Finish with finish(action="done", id="T5"), or give it back with finish(action="release", id="T5").`},
		{"message", `{"action":"activity","note":"x","state":"busy"}`, "error.hint", `Add one, as in message(action="activity", note="NOTE", state="busy", eta="20m").`},
	} {
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: step.tool, Arguments: json.RawMessage(step.arguments)})
		if err != nil {
			t.Fatal(err)
		}
		answer := result.Content[0].(*sdk.TextContent).Text
		if got := gjson.Get(answer, step.path).String(); got != step.want {
			t.Errorf("%s %s: %s is %s, want %s, in %s", step.tool, step.arguments, step.path, got, step.want, answer)
		}
	}
}
