// Package board serves the team's overview as a live web page, to this machine only.
//
// The page can act as the member who started it, so a request must name a loopback host (against
// DNS rebinding), come from no other origin (against other pages in the same browser), and carry
// the token (against other users of the machine). The token is the first part of the path, since a
// cookie would also be sent to every other port.
package board

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"collab/internal/domain/overview"
	"collab/internal/feature/views"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/surface/live"
)

//go:embed assets
var assets embed.FS

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// maxAction leaves room for the longest text with every character escaped.
const maxAction = 8 * text.MaxText

// Board is a listening board.
type Board struct {
	team     live.Team
	actions  []live.Action
	token    string
	listener net.Listener
}

// Listen takes a loopback port; 0 means any that is free.
func Listen(ctx context.Context, team live.Team, port int) (*Board, error) {
	if port < 0 || port > 65535 {
		return nil, fault.New(fault.Invalid, "%d is not a port.", port).WithHint("Give 1 to 65535, or leave out --port to take any that is free.")
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, fault.New(fault.Invalid, "The board cannot start: %w.", err).WithHint("Choose another --port, or leave it out to take any that is free.")
	}
	return &Board{team: team, actions: live.Actions(), token: strings.ToLower(rand.Text()), listener: listener}, nil
}

// URL is the page's address, with the token.
func (b *Board) URL() string { return "http://" + b.listener.Addr().String() + "/" + b.token + "/" }

// Serve answers requests until ctx ends.
func (b *Board) Serve(ctx context.Context) error {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /overview", b.look)
	routes.HandleFunc("POST /action", b.act)
	routes.HandleFunc("GET /{name...}", serveAsset)
	server := &http.Server{
		Handler:           b.guard(http.StripPrefix("/"+b.token, routes)),
		ReadHeaderTimeout: 10 * time.Second,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(b.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (b *Board) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		token, _, slash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch {
		case !fromThisPage(r):
			http.Error(w, "The board answers only its own page, on this machine.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(token), []byte(b.token)) != 1:
			http.Error(w, "Open the whole address that `collab board` printed. It is new at each start.", http.StatusForbidden)
		case !slash:
			http.Redirect(w, r, "/"+b.token+"/", http.StatusFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// fromThisPage allows any port, so that the board works through `ssh -L`.
func fromThisPage(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	origin := r.Header.Get("Origin")
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead
	return slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host) && (origin == "http://"+r.Host || origin == "" && reads)
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := path.Join("assets", r.PathValue("name"))
	// The system's table of types may be wrong about scripts, and browsers then refuse them.
	if strings.HasSuffix(name, ".js") {
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	}
	http.ServeFileFS(w, r, assets, name)
}

func (b *Board) look(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	wanted := views.OverviewRequest{Filter: query.Get("filter")}
	wanted.Rows, _ = strconv.Atoi(query.Get("rows")) // Anything else asks for the usual number.
	wanted.Open = list.Map(query["open"], func(ref string) overview.Ref { return overview.Ref(ref) })
	seen, err := b.team.Look(r.Context(), query.Get("after"), wanted)
	respond(w, reply{Overview: seen, Actions: b.actions, Error: fault.From(err)})
}

func (b *Board) act(w http.ResponseWriter, r *http.Request) {
	var action live.Request
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxAction)).Decode(&action); err != nil {
		refusal := fault.New(fault.Invalid, "The board cannot read what the page sent.").WithHint("Reload the page.")
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			refusal = fault.New(fault.TooLarge, "The text is too large.").WithHint("Keep it under %s.", text.Size(text.MaxText))
		}
		respond(w, reply{Error: refusal})
		return
	}
	// Closing the tab must not abandon a write half-way.
	outcome, err := b.team.Do(context.WithoutCancel(r.Context()), action)
	respond(w, reply{Outcome: outcome, Error: fault.From(err)})
}

type reply struct {
	Overview *overview.Overview `json:"overview,omitempty"`
	Actions  []live.Action      `json:"actions,omitempty"`
	Outcome  string             `json:"outcome,omitempty"`
	Error    *fault.Error       `json:"error,omitempty"`
}

func respond(w http.ResponseWriter, body reply) {
	w.Header().Set("Content-Type", "application/json")
	if body.Error != nil {
		w.WriteHeader(http.StatusUnprocessableEntity)
	}
	_ = json.NewEncoder(w).Encode(body) // Only a browser that has gone can make this fail.
}
