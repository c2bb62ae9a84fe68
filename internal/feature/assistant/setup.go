package assistant

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"collab/internal/adapter/provider"
	"collab/internal/domain/inbox"
	"collab/internal/domain/mail"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/worker"
)

// Start turns the worker on. It restarts the daemon, so that providers get the caller's keys and PATH.
var Start = ops.Flow(spec.Op{
	Name: "worker start", Summary: "turn the worker on; it spends model usage",
	Details: "It can only talk: it answers from your facts and the board, and leaves the rest to you.\nOptions that you leave out stay as they were, so a bare `collab worker start` resumes it.",
}, start, func(p *words.Printer, r StatusResult) {
	sayStatus(p, r)
	if r.Facts == 0 {
		p.Line("It knows only the board so far: give it facts with `collab worker context TEXT`.")
	}
	p.Advise("Check it with `collab worker try QUESTION`, and end it with `collab worker off`.")
})

// StartRequest changes the worker's settings. What it leaves out stays as it was.
type StartRequest struct {
	provider.Choice
	Scope   string `cli:"--scope TEXT"       help:"what it may speak about"`
	Soul    string `cli:"--soul PATH"        help:"a file of your preferences, from which a persona answers your own agents"`
	NoSoul  bool   `cli:"--no-soul"          help:"drop the persona"`
	Budget  *int   `cli:"--budget N"         help:"at most this many attempts in any hour (default: 60)"`
	Pause   string `cli:"--pause DURATION"   help:"the time between turns (default: 5s)"`
	Timeout string `cli:"--timeout DURATION" help:"the time after which a turn is ended (default: 60s)"`
}

func start(ctx context.Context, c *ops.Client, request StartRequest) (none StatusResult, err error) {
	state, err := load(c.Service)
	if err != nil {
		return none, err
	}
	settings, err := request.settings(c, state.Settings)
	if err != nil {
		return none, err
	}
	// Before it is on, or the old daemon could spend an attempt that the restart cuts short.
	if err := c.StopDaemon(ctx); err != nil {
		return none, err
	}
	if _, err := ops.Do(ctx, c, turnOn, settings); err != nil {
		return none, err
	}
	return ops.Do(ctx, c.Cached(), Status, ops.None{})
}

func (r StartRequest) settings(c *ops.Client, previous worker.Settings) (s worker.Settings, err error) {
	s = worker.Settings{Scope: cmp.Or(strings.TrimSpace(r.Scope), previous.Scope), Soul: cmp.Or(r.Soul, previous.Soul), Limits: cmp.Or(previous.Limits, worker.DefaultLimits())}
	if r.Budget != nil {
		s.Budget = *r.Budget
	}
	var badPause, badTimeout error
	s.Pause, badPause = text.ParseDuration("--pause", cmp.Or(r.Pause, s.Pause.String()))
	s.Timeout, badTimeout = text.ParseDuration("--timeout", cmp.Or(r.Timeout, s.Timeout.String()))
	if err := cmp.Or(badPause, badTimeout, s.Check()); err != nil {
		return s, err
	}
	if s.Provider, err = r.Complete(previous.Provider, c.Service.Local.Settings(), c.Caller.Dir); err != nil {
		return s, err
	}
	if r.NoSoul || s.Soul == "" {
		s.Soul = ""
		return s, nil
	}
	if !filepath.IsAbs(s.Soul) {
		s.Soul = filepath.Join(c.Caller.Dir, s.Soul)
	}
	_, err = worker.ReadSoul(s.Soul)
	return s, err
}

var turnOn = ops.Hosted(spec.Op{Name: "worker on"}, func(ctx context.Context, c *ops.Call, settings worker.Settings) (none ops.None, err error) {
	var cursor, backlog int
	err = c.Fresh().Read(ctx, func(r *ops.Reading) error {
		cursor, backlog = mail.FirstCursor(r.View), inbox.Last(r.View)
		return r.Session.CheckOpen()
	})
	if err != nil {
		return none, err
	}
	_, err = update(c.Service, func(state *worker.State) {
		state.Enter(membership(c.Service))
		state.TurnOn(settings, cursor, backlog)
	})
	return none, err
}, nil).ForMembers()

// Off stops the worker, in the middle of a turn if need be.
var Off = ops.Flow(spec.Op{Name: "worker off", Summary: "turn the worker off, and keep its state"}, off, func(p *words.Printer, r OffResult) {
	if r.WasOn {
		p.Line("The worker is off. Its facts and queue are kept: `collab worker start` resumes it.")
	} else {
		p.Line("The worker was already off.")
	}
})

// OffResult says whether there was anything to turn off.
type OffResult struct {
	On    bool `json:"on"`
	WasOn bool `json:"was_on"`
}

func off(_ context.Context, c *ops.Client, _ ops.None) (OffResult, error) {
	before, err := load(c.Service)
	if err != nil || !before.Started {
		return OffResult{}, err
	}
	state, err := update(c.Service, func(state *worker.State) {
		state.On = false
		state.ComeBack()
	})
	_ = state.Running.End() // It may have ended by itself; its answer is dropped either way.
	return OffResult{WasOn: before.On}, err
}

// Context supplies what the worker may tell teammates. It starts no turn.
var Context = ops.Flow(spec.Op{
	Name: "worker context", Summary: "give it a fact that it may pass on, or list them",
	Details: "The latest 8 facts within 16 KiB are kept. Any teammate may be told any of them.",
}, changeFacts, sayFacts)

// ContextRequest adds a fact, after clearing the others if asked. Without one it only lists them.
type ContextRequest struct {
	Text  *string `cli:"[TEXT...]"`
	Clear bool    `cli:"--clear" help:"forget the facts so far"`
}

// ContextResult is the facts that are kept, oldest first.
type ContextResult struct {
	Facts []string `json:"facts"`
	// Dropped counts the older ones that made room.
	Dropped int `json:"dropped"`

	added bool
}

func changeFacts(_ context.Context, c *ops.Client, request ContextRequest) (result ContextResult, _ error) {
	if !c.Service.Joined() {
		return result, ops.NotJoined("This clone is not in a session.")
	}
	state, err := worker.Open(c.Service.Local).Update(func(state *worker.State) (err error) {
		state.Enter(membership(c.Service))
		if request.Clear {
			// The summary may repeat what is to be forgotten.
			state.Facts, state.Summary = nil, ""
		}
		if request.Text != nil {
			result.Dropped, err = state.AddFact(strings.TrimSpace(text.Newlines(*request.Text)))
		}
		return err
	})
	result.Facts, result.added = list.OrEmpty(state.Facts), request.Text != nil
	return result, err
}

func sayFacts(p *words.Printer, r ContextResult) {
	p.Line("The worker has %s.", text.Count(len(r.Facts), "fact"))
	if r.Dropped > 0 {
		p.Line("It forgot %s to make room: it keeps the latest %d within %s.", text.Count(r.Dropped, "older one"), worker.MaxFacts, text.Size(worker.MaxFactBytes))
	}
	if !r.added {
		for i, fact := range r.Facts {
			p.Section(fact, "Fact %d", i+1)
		}
	}
}
