package ops

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"time"

	"collab/gitstate"
	"collab/gitstate/git"
	"collab/internal/leaf/fault"
)

// Caller is who asks, and from where.
type Caller struct {
	Repo git.Repo `json:"repo"`
	// Dir is the working directory.
	Dir string `json:"dir"`
	// Agent is the value of COLLAB_AGENT.
	Agent string `json:"agent,omitempty"`
	// PID is the model client's process, such as Claude Code's, and zero for a person at a shell.
	PID int `json:"pid,omitempty"`
	// ModelShell says that a model is calling although PID is zero.
	ModelShell bool `json:"model_shell,omitempty"`
	// Remote and Branch, if set, say where the state is.
	Remote string `json:"remote,omitempty"`
	Branch string `json:"branch,omitempty"`
	// SameAs, if set, is the user's word that the remote is the session's home, known by this other address.
	SameAs string `json:"same_as,omitempty"`
	// Fresh has reads ask the remote. Cached has them never wait for it, and leaves alerts for later.
	Fresh  bool `json:"fresh,omitempty"`
	Cached bool `json:"cached,omitempty"`
	// Background is a call that nobody typed: it takes no slot, and is no sign that anyone is there.
	Background bool `json:"background,omitempty"`
}

// modelShellMarks are set by the clients that give no process id, when they run a command for their model.
var modelShellMarks = []string{"CODEX_THREAD_ID", "CURSOR_AGENT", "GEMINI_CLI", "OPENCODE"}

// Locate describes a caller in dir (empty for the working directory), from the environment.
func Locate(ctx context.Context, dir string) (Caller, error) {
	caller := Caller{Dir: dir, Agent: os.Getenv("COLLAB_AGENT"), ModelShell: slices.ContainsFunc(modelShellMarks, func(name string) bool { return os.Getenv(name) != "" })}
	caller.PID, _ = strconv.Atoi(os.Getenv("CLAUDE_PID")) // Unset at a shell.
	var err error
	if dir == "" {
		if caller.Dir, err = os.Getwd(); err != nil {
			return Caller{}, fault.New(fault.NoRepository, "This folder no longer exists.").WithHint("Change to your clone.")
		}
	}
	caller.Repo, err = git.Discover(ctx, caller.Dir)
	return caller, err
}

// Request is one call of a hosted operation, as it crosses to the daemon.
type Request struct {
	Op     string          `json:"op"`
	Caller Caller          `json:"caller"`
	Input  json.RawMessage `json:"input"`
	// ID and Base are fixed before the first attempt, so that a second one, Repeated, can tell
	// whether the first was applied.
	ID       string `json:"id"`
	Base     string `json:"base"`
	Repeated bool   `json:"repeated,omitempty"`
	// Parks says that it only waits: worth starting a daemon for, but no reason for one to linger.
	Parks bool `json:"parks,omitempty"`
}

// Reply answers a Request.
type Reply struct {
	Result json.RawMessage `json:"result,omitempty"`
	Error  *fault.Error    `json:"error,omitempty"`
	// Alerts are things the caller must hear of whatever they asked, such as a lost lease.
	Alerts []string `json:"alerts,omitempty"`
}

// Daemon is the way to this clone's daemon.
type Daemon interface {
	// Call starts the daemon if need be. An error means no reply; unless it is ErrNoDaemon, the
	// request may have been carried out.
	Call(context.Context, Request) (Reply, error)
	// Start returns once the daemon answers. It does nothing if the daemon is disarmed.
	Start(context.Context) error
	// Stop returns once the daemon has gone.
	Stop(context.Context) error
	Info(context.Context) DaemonInfo
}

// ErrNoDaemon means that a request reached no daemon.
var ErrNoDaemon = errors.New("no daemon is running")

// ErrSandboxed means that the daemon can be neither started nor stopped from here.
var ErrSandboxed = errors.New("this command runs in a sandbox")

// DaemonInfo describes this clone's daemon.
type DaemonInfo struct {
	Running  bool      `json:"running"`
	Disarmed bool      `json:"disarmed"`
	PID      int       `json:"pid,omitempty"`
	Since    time.Time `json:"since,omitzero"`
	Log      string    `json:"log"`
	// Sandboxed says that the caller is in a sandbox, and the daemon, if it runs, outside.
	Sandboxed bool `json:"sandboxed,omitempty"`
}

// Client calls operations for one caller. It is safe for concurrent use, and cheap to copy.
type Client struct {
	Caller Caller
	// Service runs operations in this process.
	Service *Service
	// Daemon is nil where none may be used.
	Daemon Daemon
	// Alert, if set, is told what the caller must hear of.
	Alert func(string)
	// Confirm, if set, puts a yes-or-no question to a person.
	Confirm func(question string) bool
	// Progress takes what a long flow, and the programs it runs, have to say meanwhile.
	Progress io.Writer
	// Unwatched says that nobody is there to stop a program that hangs.
	Unwatched bool
}

// Client returns a client that runs everything in this process.
func (s *Service) Client(caller Caller) *Client {
	return &Client{Caller: caller, Service: s, Progress: io.Discard}
}

// Cached returns a client whose reads never wait for the network.
func (c *Client) Cached() *Client {
	cached := *c
	cached.Caller.Cached, cached.Caller.Fresh = true, false
	return &cached
}

// Fresh returns a client whose reads ask the remote.
func (c *Client) Fresh() *Client {
	fresh := *c
	fresh.Caller.Cached, fresh.Caller.Fresh = false, true
	return &fresh
}

// Do calls an operation.
func Do[Q, R any](ctx context.Context, c *Client, op *Op[Q, R], request Q) (result R, err error) {
	if err := op.spec.Check(&request); err != nil {
		return result, err
	}
	if op.flow != nil {
		return op.flow(ctx, c, request)
	}
	input, err := json.Marshal(request)
	if err != nil {
		return result, err
	}
	call := Request{Op: op.spec.Name, Caller: c.Caller, Input: input, Parks: op.parks}
	reply := c.dispatch(ctx, call, op.spec.ReadOnly)
	for _, feature := range c.Service.Features {
		if feature.Retry == nil {
			continue
		}
		again, err := feature.Retry(ctx, c, op, reply.Error)
		if err != nil {
			return result, err
		}
		if again {
			reply = c.dispatch(ctx, call, op.spec.ReadOnly)
		}
	}
	if reply.Error != nil {
		return result, reply.Error
	}
	return result, json.Unmarshal(reply.Result, &result)
}

// dispatch is the one place that decides between the daemon and this process.
func (c *Client) dispatch(ctx context.Context, request Request, readOnly bool) (reply Reply) {
	request.ID = gitstate.NewID()
	participant := c.Service.Local.Member()
	member := participant != nil && c.Caller.Means(participant)
	if member && !readOnly {
		request.Base = gitstate.ReadKnown(c.Service.storeDir(participant.URL, participant.Branch)).Tip
	}
	denied := false
	if c.Daemon != nil && member {
		answer, err := c.Daemon.Call(ctx, request)
		c.Tell(answer.Alerts...)
		// The daemon keeps the environment it started in, so this process may have keys that it lacks.
		denied = err == nil && answer.Error != nil && answer.Error.Code == fault.Denied
		if err == nil && !denied {
			return answer
		}
		request.Repeated = !errors.Is(err, ErrNoDaemon)
	}
	c.Service.Handle(ctx, request, func(answer Reply) error {
		reply = answer
		return nil
	})
	c.Tell(reply.Alerts...)
	if denied && reply.Error == nil {
		_ = c.Daemon.Stop(ctx) // The next command starts one that has them.
	}
	return reply
}

// Tell passes alerts on to the caller.
func (c *Client) Tell(alerts ...string) {
	for _, alert := range alerts {
		if c.Alert != nil {
			c.Alert(alert)
		}
	}
}

// Agreed reports whether a person is there, and answers a question with yes.
func (c *Client) Agreed(question string) bool { return c.Confirm != nil && c.Confirm(question) }

// Open opens the state in this process, for a flow that reads or writes it directly.
func (c *Client) Open(ctx context.Context) (*Call, error) {
	return c.Service.open(ctx, Request{Caller: c.Caller})
}

// Member is Open for a caller who must be in the session.
func (c *Client) Member(ctx context.Context) (*Call, error) {
	call, err := c.Open(ctx)
	if err != nil {
		return nil, err
	}
	return call, call.Member()
}

// StartDaemon starts the daemon, where one may be used.
func (c *Client) StartDaemon(ctx context.Context) error {
	if c.Daemon == nil {
		return nil
	}
	return c.Daemon.Start(ctx)
}

// StopDaemon stops it, so that the next one has the settings and the environment of its starter.
func (c *Client) StopDaemon(ctx context.Context) error {
	if c.Daemon == nil {
		return nil
	}
	return c.Daemon.Stop(ctx)
}
