package ops

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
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
	// Background is a call that nobody typed: it takes no seat, and is no sign that anyone is there.
	Background bool `json:"background,omitempty"`
}

// Locate describes a caller in dir (empty for the working directory), from the environment.
func Locate(ctx context.Context, dir string) (Caller, error) {
	caller := Caller{Dir: dir, Agent: os.Getenv("COLLAB_AGENT"), ModelShell: inModelShell()}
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

// Do calls an operation.
func Do[Q, R any](ctx context.Context, c *Client, op *Op[Q, R], request Q) (result R, err error) {
	if err := validate(&request); err != nil {
		return result, err
	}
	if op.isFlow() {
		return op.flow(ctx, c, request)
	}
	input, err := json.Marshal(request)
	if err != nil {
		return result, err
	}
	output, err := c.Call(ctx, op, input)
	if err != nil {
		return result, err
	}
	return result, json.Unmarshal(output, &result)
}

// Call is Do for an operation from the table, in JSON.
func (c *Client) Call(ctx context.Context, op Operation, input json.RawMessage) (json.RawMessage, error) {
	if op.isFlow() {
		return op.runFlow(ctx, c, input)
	}
	reply := c.dispatch(ctx, op, input)
	if reply.Error != nil && reply.Error.Code == fault.Unsettled {
		if err := settleLandings(ctx, c); err != nil {
			return nil, err
		}
		reply = c.dispatch(ctx, op, input)
	} else if reviewsMerged(ctx, c, op, reply.Error) {
		reply = c.dispatch(ctx, op, input)
	}
	if reply.Error != nil {
		return nil, reply.Error
	}
	return reply.Result, nil
}

// dispatch is the one place that decides between the daemon and this process.
func (c *Client) dispatch(ctx context.Context, op Operation, input json.RawMessage) (reply Reply) {
	defer func() { c.alert(reply.Alerts...) }()
	request := Request{Op: op.Name(), Caller: c.Caller, Input: input, ID: gitstate.NewID()}
	participant, _ := c.Service.markers.Participant()
	member := participant != nil && c.Service.markers.Enabled() && c.Caller.means(participant)
	if member && !op.ReadOnly() {
		request.Base = gitstate.ReadStanding(c.Service.storeDir(participant.URL, participant.Branch)).Tip
	}
	denied := false
	if c.Daemon != nil && member {
		answer, err := c.Daemon.Call(ctx, request)
		// The daemon keeps the environment it started in, so this process may have keys that it lacks.
		if denied = err == nil && answer.Error != nil && answer.Error.Code == fault.Denied; err == nil && !denied {
			return answer
		}
		c.alert(answer.Alerts...)
		request.Repeated = !errors.Is(err, ErrNoDaemon)
	}
	c.Service.Handle(ctx, request, func(answer Reply) error {
		reply = answer
		return nil
	})
	if denied && reply.Error == nil {
		_ = c.Daemon.Stop(ctx) // The next command starts one that has them.
	}
	return reply
}

func (c *Client) alert(alerts ...string) {
	for _, alert := range alerts {
		if c.Alert != nil {
			c.Alert(alert)
		}
	}
}

// Local opens the state in this process, for a flow that reads or writes it directly.
func (c *Client) Local(ctx context.Context) (*Call, error) {
	return c.Service.open(ctx, Request{Caller: c.Caller})
}

// RestartDaemon replaces the daemon with one that has this process's environment and settings.
func (c *Client) RestartDaemon(ctx context.Context) error {
	if c.Daemon == nil {
		return nil
	}
	if err := c.Daemon.Stop(ctx); err != nil {
		return err
	}
	return c.Daemon.Start(ctx)
}
