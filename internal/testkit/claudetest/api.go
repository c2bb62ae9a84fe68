// Package claudetest runs the project's own copy of Claude Code against a scripted Messages API
// on loopback. The model is the only thing that is mocked.
package claudetest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Patience bounds every wait for a client. It is generous, for loaded machines.
const Patience = 3 * time.Minute

// Reply is one turn of the model: text, a call of a tool, or a failure of the API.
type Reply struct {
	Text  string
	Tool  string
	Input any
	// Status, if set, makes the API fail with this HTTP status and Text as its message.
	Status int
}

// Say ends the model's turn with text.
func Say(text string) Reply { return Reply{Text: text} }

// Call makes the model call a tool.
func Call(tool string, input any) Reply { return Reply{Tool: tool, Input: input} }

// Bash makes the model run a shell command.
func Bash(command string) Reply { return Call("Bash", map[string]string{"command": command}) }

// A Model answers the client's requests. It may block, and is called concurrently.
type Model func(Request) Reply

// Script gives the replies in order, and "Done." ever after. Requests that offer no tools, such
// as the one for a conversation's title, do not use up a reply.
func Script(replies ...Reply) Model {
	var mu sync.Mutex
	return func(r Request) Reply {
		mu.Lock()
		defer mu.Unlock()
		if len(r.Tools) == 0 || len(replies) == 0 {
			return Say("Done.")
		}
		next := replies[0]
		replies = replies[1:]
		return next
	}
}

// API is the mock. It keeps every request, for tests to assert on.
type API struct {
	URL string

	model    Model
	mu       sync.Mutex
	requests []Request
	arrived  chan struct{}
}

// NewAPI serves model on loopback until the test ends.
func NewAPI(t testing.TB, model Model) *API {
	t.Helper()
	api := &API{model: model, arrived: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(api.serve))
	t.Cleanup(server.Close)
	api.URL = server.URL
	return api
}

// Requests returns the requests so far, oldest first.
func (a *API) Requests() []Request {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.requests)
}

// Last returns the latest request that offered tools.
func (a *API) Last(t testing.TB) Request {
	t.Helper()
	for _, r := range slices.Backward(a.Requests()) {
		if len(r.Tools) > 0 {
			return r
		}
	}
	t.Fatal("the client asked the model nothing")
	return Request{}
}

// Await returns the first request that offers tools and contains text, waiting for it if need be.
func (a *API) Await(t testing.TB, text string) Request {
	t.Helper()
	deadline := time.After(Patience)
	for {
		a.mu.Lock()
		requests, arrived := a.requests, a.arrived
		a.mu.Unlock()
		for _, r := range requests {
			if len(r.Tools) > 0 && strings.Contains(r.Text(), text) {
				return r
			}
		}
		select {
		case <-arrived:
		case <-deadline:
			t.Fatalf("none of %d requests contained %q", len(requests), text)
		}
	}
}

func (a *API) serve(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost || r.URL.Path != "/v1/messages" || r.URL.IsAbs() {
		http.NotFound(w, r)
		return
	}
	var request Request
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &request)
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	request.Body = string(body)

	a.mu.Lock()
	a.requests = append(a.requests, request)
	serial := len(a.requests)
	close(a.arrived)
	a.arrived = make(chan struct{})
	a.mu.Unlock()

	if reply := a.model(request); reply.Status != 0 {
		refuse(w, reply.Status, reply.Text)
	} else {
		stream(w, request.Model, serial, reply)
	}
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Should-Retry", "false")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"type":"error","error":{"type":"invalid_request_error","message":%s}}`, encode(message))
}

func stream(w http.ResponseWriter, model string, serial int, reply Reply) {
	block, stop := `{"type":"text","text":""}`, "end_turn"
	delta := fmt.Sprintf(`{"type":"text_delta","text":%s}`, encode(reply.Text))
	if reply.Tool != "" {
		block, stop = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%s,"input":{}}`, serial, encode(reply.Tool)), "tool_use"
		delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, encode(encode(reply.Input)))
	}
	w.Header().Set("Content-Type", "text/event-stream")
	event := func(kind, fields string, args ...any) {
		_, _ = fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fmt.Sprintf(fields, args...))
	}
	event("message_start", `,"message":{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[],"usage":{"input_tokens":100,"output_tokens":1}}`, serial, encode(model))
	event("content_block_start", `,"index":0,"content_block":%s`, block)
	event("content_block_delta", `,"index":0,"delta":%s`, delta)
	event("content_block_stop", `,"index":0`)
	event("message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":20}`, stop)
	event("message_stop", "")
}

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
