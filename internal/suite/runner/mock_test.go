//go:build unix

package runner

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/tidwall/gjson"

	"collab/internal/testkit/claudetest"
	"collab/internal/testkit/testhost"
)

// A move is one turn of a model, in terms that fit every client. The zero value ends the conversation.
type move struct {
	shell         string
	file, content string
	tool          string
	arguments     map[string]string
	// status makes the API fail.
	status int
}

// A model sees a request's whole body, and how many of its moves have been answered.
type model func(body string, answered int) move

// refusal is what each API says along with a status.
const refusal = "You have hit your usage limit"

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// withClient returns the machine in an installed client's empty environment, and the options of
// `collab run` that have that client talk to the model.
func withClient(t *testing.T, name string, m *testhost.Machine, next model) (*testhost.Machine, []string) {
	t.Helper()
	api := claudetest.NewAPI(t, anthropic(next))
	client := claudetest.On(t, name, m, api)
	m = m.With(client.Env...)
	command, options := []string{client.Path}, []string{"run", "--agent", name}
	switch name {
	case "codex":
		m = m.With("CODEX_API_KEY=" + claudetest.Key)
		command = append(command, "-c", "openai_base_url="+strconv.Quote(openAI(t, next, responses)))
		options = append(options, "--model", "mock")
	case "opencode":
		m.WriteFile(m.Home+"/.config/opencode/opencode.json", `{"permission":{"*":"allow","bash":"allow"},"provider":{"mock":{"npm":"@ai-sdk/openai-compatible",
			"options":{"baseURL":"`+openAI(t, next, completions)+`","apiKey":"`+claudetest.Key+`"},"models":{"small":{}}}}}`)
		options = append(options, "--model", "mock/small")
	}
	return m, append(options, "--command", encode(command))
}

func anthropic(next model) claudetest.Model {
	return func(r claudetest.Request) claudetest.Reply {
		if len(r.Tools) == 0 {
			return claudetest.Say("Done.")
		}
		switch m := next(r.Body, len(r.Results())); {
		case m.status != 0:
			return claudetest.Reply{Status: m.status, Text: refusal}
		case m.shell != "":
			return claudetest.Bash(m.shell)
		case m.file != "":
			return claudetest.Call("Write", map[string]string{"file_path": m.file, "content": m.content})
		case m.tool != "":
			return claudetest.Call("mcp__plugin_collab_collab__"+m.tool, m.arguments)
		default:
			return claudetest.Say("Done.")
		}
	}
}

// A dialect is one of OpenAI's two APIs.
type dialect struct {
	// answers is the GJSON path that counts the results of tools.
	answers string
	events  func(m move, id string) []string
}

var responses = dialect{`input.#(type=="function_call_output")#|#`, func(m move, id string) []string {
	call := func(name, more string, arguments any) string {
		return fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":%q,%s"arguments":%s}`, id, name, more, encode(encode(arguments)))
	}
	item := `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done."}]}`
	switch {
	case m.shell != "":
		item = call("exec_command", "", map[string]any{"cmd": m.shell, "login": false, "yield_time_ms": 30000})
	case m.file != "":
		item = call("exec_command", "", map[string]any{"cmd": "printf '" + m.content + "' >" + m.file, "login": false, "yield_time_ms": 30000})
	case m.tool != "":
		item = call(m.tool, `"namespace":"mcp__collab",`, m.arguments)
	}
	return []string{
		`{"type":"response.output_item.done","item":` + item + `}`,
		`{"type":"response.completed","response":{"id":"r","usage":{"input_tokens":11,"output_tokens":7,"total_tokens":18}}}`,
	}
}}

var completions = dialect{`messages.#(role=="tool")#|#`, func(m move, id string) []string {
	call := func(name string, arguments any) string {
		return fmt.Sprintf(`{"tool_calls":[{"index":0,"id":%q,"type":"function","function":{"name":%q,"arguments":%s}}]},"finish_reason":"tool_calls"`, id, name, encode(encode(arguments)))
	}
	delta := `{"content":"Done."},"finish_reason":"stop"`
	switch {
	case m.shell != "":
		delta = call("bash", map[string]string{"command": m.shell, "description": "A step"})
	case m.file != "":
		delta = call("write", map[string]string{"filePath": m.file, "content": m.content})
	case m.tool != "":
		delta = call("collab_"+m.tool, m.arguments)
	}
	return []string{`{"choices":[{"index":0,"delta":` + delta + `}],"usage":{"prompt_tokens":11,"completion_tokens":7}}`}
}}

func openAI(t *testing.T, next model, api dialect) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			w.WriteHeader(http.StatusUpgradeRequired) // Tells Codex that there is no WebSocket.
			return
		}
		body, _ := io.ReadAll(r.Body)
		answered := int(gjson.GetBytes(body, api.answers).Int())
		m := next(string(body), answered)
		if m.status != 0 {
			http.Error(w, `{"error":{"type":"usage_limit_reached","message":"`+refusal+`"}}`, m.status)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range api.events(m, fmt.Sprint("call_", answered)) {
			fmt.Fprintf(w, "data: %s\n\n", event)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}
