package doorbell

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
)

const ablyKey = "app123.key456:made-up-secret"

// fakeAbly answers as Ably's REST and SSE references say.
type fakeAbly struct {
	*http.ServeMux
	mu        sync.Mutex
	streams   map[chan string]string
	published []string
	requests  int
	// intercept may answer a request in Ably's place.
	intercept func(http.ResponseWriter, *http.Request) bool
}

func newFakeAbly() *fakeAbly {
	a := &fakeAbly{ServeMux: http.NewServeMux(), streams: map[chan string]string{}}
	a.HandleFunc("POST /channels/{name}/messages", a.guarded(a.publish))
	a.HandleFunc("GET /sse", a.guarded(a.subscribe))
	return a
}

func ablyError(w http.ResponseWriter, code int, message string) {
	w.WriteHeader(code / 100)
	fmt.Fprintf(w, `{"error":{"code":%d,"message":%q,"statusCode":%d}}`, code, message, code/100)
}

func (a *fakeAbly) guarded(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		a.requests++
		intercept := a.intercept
		a.mu.Unlock()
		if name, secret, _ := r.BasicAuth(); name+":"+secret != ablyKey {
			ablyError(w, 40101, "invalid key "+name+":"+secret)
		} else if intercept == nil || !intercept(w, r) {
			handle(w, r)
		}
	}
}

func (a *fakeAbly) setIntercept(intercept func(http.ResponseWriter, *http.Request) bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.intercept = intercept
}

func (a *fakeAbly) seen() (requests int, published []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.requests, a.published
}

func (a *fakeAbly) publish(w http.ResponseWriter, r *http.Request) {
	var message struct{ Name, Data string }
	if r.Header.Get("Content-Type") != "application/json" || json.NewDecoder(r.Body).Decode(&message) != nil {
		ablyError(w, 40001, "invalid request body")
		return
	}
	a.mu.Lock()
	a.published = append(a.published, message.Data)
	a.mu.Unlock()
	a.emit(r.PathValue("name"), ablyMessage(message.Data))
	w.WriteHeader(http.StatusCreated)
	fmt.Fprintf(w, `{"channel":%q,"messageId":"m"}`, r.PathValue("name"))
}

func ablyMessage(data string) string {
	return fmt.Sprintf("id: 1\nevent: message\ndata: {\"id\":\"m:0\",\"name\":\"tip\",\"timestamp\":1,\"data\":%q}\n\n", data)
}

func (a *fakeAbly) emit(channel, event string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for stream, subscribed := range a.streams {
		if subscribed == channel {
			stream <- event
		}
	}
}

func (a *fakeAbly) subscribe(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("v") != "1.2" || r.FormValue("channels") == "" {
		ablyError(w, 40000, "channels and v are mandatory")
		return
	}
	stream := make(chan string, 1000)
	a.mu.Lock()
	a.streams[stream] = r.FormValue("channels")
	a.mu.Unlock()
	defer func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.streams, stream)
	}()
	w.Header().Set("Content-Type", "text/event-stream")
	for event := ":keepalive\n\n"; ; {
		fmt.Fprint(w, event)
		if http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case event = <-stream:
		case <-r.Context().Done():
			return
		}
	}
}
