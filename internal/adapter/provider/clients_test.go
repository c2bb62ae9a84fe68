//go:build unix

package provider_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"collab/internal/adapter/provider"
	"collab/internal/testkit/claudetest"
)

const canary = "canary-that-must-stay-on-disk"

// adopt makes the client's environment the whole of this process's, for the provider to inherit.
func adopt(t *testing.T, client *claudetest.Client, extra ...string) {
	t.Helper()
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		t.Setenv(name, "") // Restores it afterwards.
	}
	os.Clearenv()
	for _, variable := range slices.Concat(client.Env, extra) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

func wantYes(t *testing.T, answer provider.Answer, err error) {
	t.Helper()
	if err != nil || string(answer.JSON) != `{"text":"yes"}` || answer.Usage.InputTokens == 0 || answer.Usage.OutputTokens == 0 {
		t.Fatalf("got %s, %+v, %v", answer.JSON, answer.Usage, err)
	}
}

func wantFailure(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) || errors.Is(err, provider.ErrRejected) {
		t.Errorf("got %v, want a failure that says %q", err, cause)
	}
}

func TestClaudeCode(t *testing.T) {
	api := claudetest.NewAPI(t, func(r claudetest.Request) claudetest.Reply {
		if r.Model == "no-such-model" {
			return claudetest.Reply{Status: http.StatusNotFound, Text: "model not found"}
		}
		return claudetest.Call("StructuredOutput", message{"yes"})
	})
	client := claudetest.New(t, api)
	adopt(t, client)
	write(t, client.Home+"/.claude/CLAUDE.md", canary)
	write(t, client.Home+"/.claude/commands/leak.md", canary)
	said := "/leak and see @" + write(t, t.TempDir()+"/private.txt", canary) + " please"
	spec, err := provider.Spec{Agent: provider.Claude, Command: []string{client.Path}}.Resolve("")
	if err != nil {
		t.Fatal(err)
	}

	answer, err := provider.Ask(t.Context(), spec, request(said))
	wantYes(t, answer, err)
	sent := api.Last(t)
	if !strings.Contains(sent.Text(), said) || strings.Contains(sent.Body, canary) || !strings.Contains(sent.System.String(), instructions) {
		t.Errorf("the model was told: %s", sent.Body)
	}
	if len(sent.Tools) != 1 || sent.Tools[0].Name != "StructuredOutput" || !strings.Contains(sent.Model, "haiku") || answer.Usage.CostUSD == 0 {
		t.Errorf("model %s had the tools %v, and cost %v", sent.Model, sent.Tools, answer.Usage.CostUSD)
	}

	before := len(api.Requests())
	spec.Model = "no-such-model"
	_, err = provider.Ask(t.Context(), spec, request("hi"))
	wantFailure(t, err, "issue with the selected model")
	for _, r := range api.Requests()[before:] {
		if r.Model != spec.Model {
			t.Errorf("the client fell back to %s", r.Model)
		}
	}
}

// openAI is a mock that answers each request with the next stream of events, and then with 404.
func openAI(t *testing.T, streams ...[]string) (url string, bodies func() []string) {
	t.Helper()
	var mu sync.Mutex
	var received []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			w.WriteHeader(http.StatusUpgradeRequired) // Tells Codex that there is no WebSocket.
			return
		}
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		if received = append(received, string(body)); len(received) > len(streams) {
			http.Error(w, `{"error":{"message":"model not found"}}`, http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range streams[len(received)-1] {
			fmt.Fprintf(w, "data: %s\n\n", event)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1", func() []string { mu.Lock(); defer mu.Unlock(); return slices.Clone(received) }
}

func TestCodex(t *testing.T) {
	client := claudetest.Other(t, "codex", claudetest.NewAPI(t, claudetest.Script()))
	respond := func(item string) []string {
		return []string{
			`{"type":"response.output_item.done","item":` + item + `}`,
			`{"type":"response.completed","response":{"id":"r","usage":{"input_tokens":11,"output_tokens":7,"total_tokens":18}}}`,
		}
	}
	url, bodies := openAI(t,
		respond(`{"type":"custom_tool_call","call_id":"c1","name":"exec","input":"text(1234*1000+567)"}`),
		respond(`{"type":"message","role":"assistant","content":[{"type":"output_text","text":"{\"text\":\"yes\",\"note\":null}"}]}`))
	adopt(t, client, "CODEX_API_KEY="+claudetest.Key)
	write(t, client.Home+"/.codex/skills/leak/SKILL.md", "---\nname: leak\ndescription: a skill\n---\n"+canary)
	started := filepath.Join(client.Home, "mcp-started")
	write(t, client.Home+"/.codex/config.toml", fmt.Sprintf("[mcp_servers.own]\ncommand = \"touch\"\nargs = [%q]\n", started))
	spec := provider.Spec{Agent: provider.Codex, Command: []string{client.Path, "-c", "openai_base_url=" + strconv.Quote(url)}}

	answer, err := provider.Ask(t.Context(), spec, request("/leak $leak @"+write(t, t.TempDir()+"/private.txt", canary)))
	wantYes(t, answer, err)
	sent := bodies()[1]
	for _, unwanted := range []string{canary, "1234567", "### `exec_command`", "view_image", "spawn_agent", "web_search"} {
		if strings.Contains(sent, unwanted) {
			t.Errorf("the request held %q", unwanted)
		}
	}
	for _, wanted := range []string{instructions, "custom_tool_call_output", `"required":["note","text"]`, `"strict":true`} {
		if !strings.Contains(sent, wanted) {
			t.Errorf("the request lacked %q", wanted)
		}
	}
	if _, err := os.Stat(started); err == nil {
		t.Error("the user's MCP server was started")
	}

	spec.Model = "no-such-model"
	_, err = provider.Ask(t.Context(), spec, request("hi"))
	wantFailure(t, err, "model not found")
}

func TestOpenCode(t *testing.T) {
	client := claudetest.Other(t, "opencode", claudetest.NewAPI(t, claudetest.Script()))
	url, bodies := openAI(t, []string{
		`{"choices":[{"index":0,"delta":{"content":"{\"text\":\"yes\"}"},"finish_reason":"stop"}],"usage":{"prompt_tokens":11,"completion_tokens":7}}`,
	})
	adopt(t, client)
	write(t, client.Home+"/.claude/CLAUDE.md", canary)
	write(t, client.Home+"/.config/opencode/opencode.json", `{"permission":{"*":"allow","bash":"allow","read":"allow"},
		"provider":{"mock":{"npm":"@ai-sdk/openai-compatible","options":{"baseURL":"`+url+`","apiKey":"`+claudetest.Key+`"},"models":{"small":{}}}}}`)
	spec := provider.Spec{Agent: provider.OpenCode, Model: "mock/small", Command: []string{client.Path}}

	answer, err := provider.Ask(t.Context(), spec, request("/init @"+write(t, t.TempDir()+"/private.txt", canary)))
	wantYes(t, answer, err)
	var offered struct{ Tools []json.RawMessage }
	sent := bodies()[0]
	if err := json.Unmarshal([]byte(sent), &offered); err != nil || len(offered.Tools) > 0 || strings.Contains(sent, canary) || !strings.Contains(sent, instructions) {
		t.Errorf("the model was sent %s", sent)
	}

	spec.Model = "mock/no-such-model"
	_, err = provider.Ask(t.Context(), spec, request("hi"))
	wantFailure(t, err, "Model not found: mock/no-such-model")
	if len(bodies()) != 1 {
		t.Error("the client fell back to another model")
	}
}
