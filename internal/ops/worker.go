package ops

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"collab/gitstate"
	"collab/internal/adapter/provider"
	"collab/internal/domain/inbox"
	"collab/internal/domain/mail"
	"collab/internal/domain/presence"
	"collab/internal/domain/turn"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/state/notebook"
)

func workerOps() []Operation {
	return []Operation{
		WorkerStart, workerArm, WorkerOff, WorkerContext, WorkerStatus, workerQueue, WorkerStats,
		WorkerSend, WorkerPending, WorkerReply, WorkerDismiss, WorkerStep, WorkerTry, workerBriefing, workerPost, workerAlarm,
		Away, Back, PersonaAsk, personaRecord, personaEscalate, AnsweredOnScreen,
	}
}

func workerSettings() []setting {
	settings := []setting{{Key: "worker.agent", Choices: provider.Names(), About: "the provider for the worker, unless --agent is given"}}
	for _, name := range provider.Names() {
		settings = append(settings,
			setting{Key: "worker." + name + ".model", About: "the model for --agent " + name},
			setting{Key: "worker." + name + ".command", About: "the program for --agent " + name + ", as a path or a JSON list", Check: func(value string) error {
				_, err := provider.ParseCommand(value)
				return err
			}})
	}
	return settings
}

// ProviderChoice is a provider as far as a command line names it. Local settings supply the rest.
type ProviderChoice struct {
	Agent   string   `json:"agent,omitempty"`
	Model   string   `json:"model,omitempty"`
	Command []string `json:"command,omitempty"`
}

// chooseProvider completes a choice: from previous, if it names no provider, and else from the settings.
func (c *Client) chooseProvider(choice ProviderChoice, previous provider.Spec) (spec provider.Spec, err error) {
	if spec = previous; choice.Agent != "" || previous.Agent == "" {
		settings := c.Service.Settings()
		if spec.Agent, err = provider.ParseName(cmp.Or(choice.Agent, settings["worker.agent"])); err != nil {
			return spec, err
		}
		prefix := "worker." + string(spec.Agent)
		spec.Model = settings[prefix+".model"]
		if spec.Command, err = provider.ParseCommand(settings[prefix+".command"]); err != nil {
			return spec, err
		}
	}
	if spec.Model = cmp.Or(choice.Model, spec.Model); len(choice.Command) > 0 {
		spec.Command = choice.Command
	}
	return spec.Resolve(c.Caller.Dir)
}

func (s *Service) notebook() notebook.Notebook {
	return notebook.Notebook(filepath.Join(s.Dir, "worker"))
}

// membership names the session and the person that this clone is now, and the joining that made it so.
func (s *Service) membership() string {
	participant, _ := s.markers.Participant()
	if participant == nil {
		return ""
	}
	return strings.Join([]string{sessionKey(participant.URL, participant.Branch), participant.Handle, participant.Clone}, " ")
}

// worker reads the worker's state. It is off once the clone has left the session that it was started in.
func (s *Service) worker() (notebook.State, error) {
	state, err := s.notebook().Read()
	state.On = state.On && state.Session == s.membership()
	return state, err
}

// workerOn keeps the daemon alive and polling briskly.
func workerOn(s *Service) bool {
	state, _ := s.worker() // `worker status` reports a damaged file.
	return state.On
}

// WorkerStartRequest turns the worker on. What it leaves out stays as it was.
type WorkerStartRequest struct {
	ProviderChoice
	Scope string `json:"scope,omitempty"`
	// Soul is the path of the persona's file; NoSoul drops the persona.
	Soul    string `json:"soul,omitempty"`
	NoSoul  bool   `json:"no_soul,omitempty"`
	Budget  *int   `json:"budget,omitempty"`
	Pause   string `json:"pause,omitempty"`
	Timeout string `json:"timeout,omitempty"`
}

func (r WorkerStartRequest) limits(limits notebook.Limits) (_ notebook.Limits, err error) {
	const mostAttempts = 3600
	if limits == (notebook.Limits{}) {
		limits = notebook.DefaultLimits()
	}
	if r.Budget != nil {
		limits.Budget = *r.Budget
	}
	if limits.Pause, err = parseDuration("--pause", cmp.Or(r.Pause, limits.Pause.String())); err != nil {
		return limits, err
	}
	if limits.Timeout, err = parseDuration("--timeout", cmp.Or(r.Timeout, limits.Timeout.String())); err != nil {
		return limits, err
	}
	switch {
	case limits.Budget < 1 || limits.Budget > mostAttempts:
		err = fault.New(fault.Invalid, "--budget cannot be %d.", limits.Budget).WithHint("Give 1 to %d attempts an hour, or run `collab worker off`.", mostAttempts)
	case limits.Timeout == 0:
		err = fault.New(fault.Invalid, "--timeout cannot be zero.").WithHint("Give a length like 60s.")
	}
	return limits, err
}

func (r WorkerStartRequest) settings(c *Client, settings notebook.Settings) (_ notebook.Settings, err error) {
	if settings.Scope = cmp.Or(strings.TrimSpace(r.Scope), settings.Scope); settings.Scope == "" {
		return settings, fault.New(fault.Invalid, "The worker needs a scope: what it may speak about.").WithHint(`Give one like --scope "the API and its schedule".`)
	}
	if len(settings.Scope) > notebook.MaxScope {
		return settings, fault.New(fault.TooLarge, "The scope is over the limit of %s.", text.Size(notebook.MaxScope)).WithHint("Give the details as facts, with `collab worker context`.")
	}
	if err = text.Check("the scope", settings.Scope); err != nil {
		return settings, err
	}
	if settings.Limits, err = r.limits(settings.Limits); err != nil {
		return settings, err
	}
	if settings.Provider, err = c.chooseProvider(r.ProviderChoice, settings.Provider); err != nil {
		return settings, err
	}
	if settings.Soul = cmp.Or(r.Soul, settings.Soul); r.NoSoul || settings.Soul == "" {
		settings.Soul = ""
		return settings, nil
	}
	if !filepath.IsAbs(settings.Soul) {
		settings.Soul = filepath.Join(c.Caller.Dir, settings.Soul)
	}
	_, err = notebook.ReadSoul(settings.Soul)
	return settings, err
}

// WorkerStart turns the worker on. It restarts the daemon, so that providers get the caller's keys and PATH.
var WorkerStart = flow("worker.start", func(ctx context.Context, c *Client, request WorkerStartRequest) (WorkerStatusResult, error) {
	state, err := c.Service.worker()
	if err != nil {
		return WorkerStatusResult{}, err
	}
	settings, err := request.settings(c, state.Settings)
	if err != nil {
		return WorkerStatusResult{}, err
	}
	if c.Daemon != nil {
		// Before it is on, or the old daemon could spend an attempt that the restart cuts short.
		if err := c.Daemon.Stop(ctx); err != nil {
			return WorkerStatusResult{}, err
		}
	}
	if _, err := Do(ctx, c, workerArm, settings); err != nil {
		return WorkerStatusResult{}, err
	}
	return Do(ctx, c.Cached(), WorkerStatus, None{})
})

var workerArm = hosted("worker.arm", func(ctx context.Context, c *Call, settings notebook.Settings) (None, error) {
	if err := c.Member(); err != nil {
		return None{}, err
	}
	var cursor, backlog int
	c.Caller.Fresh = true
	if err := c.Read(ctx, func(s *State) error {
		if cursor, backlog = mail.FirstCursor(s.View), inbox.Last(s.View); s.Session.Ended() {
			return sessionEnded(s.Session)
		}
		return nil
	}); err != nil {
		return None{}, err
	}
	_, err := c.Service.notebook().Update(func(state *notebook.State) error {
		if state.Enter(c.Service.membership()); !state.Started {
			state.Started, state.Cursor, state.Backlog = true, cursor, backlog
		}
		state.On, state.Settings, state.PersonaStopped, state.Trouble = true, settings, false, notebook.Trouble{}
		return nil
	})
	return None{}, err
})

// WorkerOffResult says whether there was anything to turn off.
type WorkerOffResult struct {
	On    bool `json:"on"`
	WasOn bool `json:"was_on"`
}

// WorkerOff stops the worker, in the middle of a turn if need be, and keeps its state.
var WorkerOff = flow("worker.off", func(_ context.Context, c *Client, _ None) (WorkerOffResult, error) {
	before, err := c.Service.worker()
	if err != nil || !before.Started {
		return WorkerOffResult{}, err
	}
	state, err := c.Service.notebook().Update(func(state *notebook.State) error {
		state.On = false
		state.ComeBack()
		return nil
	})
	_ = state.Running.End() // It may have ended by itself; its answer is dropped either way.
	return WorkerOffResult{WasOn: before.On}, err
})

// WorkerContextRequest adds a fact, after clearing the others if asked. An empty one only lists them.
type WorkerContextRequest struct {
	Text  string `json:"text,omitempty"`
	Clear bool   `json:"clear,omitempty"`
}

// WorkerContextResult is the facts that are kept, oldest first.
type WorkerContextResult struct {
	Facts []string `json:"facts"`
	// Dropped counts the older ones that made room.
	Dropped int `json:"dropped"`
}

// WorkerContext supplies what the worker may tell teammates. It starts no turn.
var WorkerContext = flow("worker.context", func(_ context.Context, c *Client, request WorkerContextRequest) (result WorkerContextResult, _ error) {
	if !c.Service.Joined() {
		return result, notJoined("This clone is not in a session.")
	}
	state, err := c.Service.notebook().Update(func(state *notebook.State) (err error) {
		if state.Enter(c.Service.membership()); request.Clear {
			// The summary may repeat what is to be forgotten.
			state.Facts, state.Summary = nil, ""
		}
		if request.Text != "" {
			result.Dropped, err = state.AddFact(strings.TrimSpace(text.Newlines(request.Text)))
		}
		return err
	})
	result.Facts = orEmpty(state.Facts)
	return result, err
})

// WorkerSend queues exact words as the worker's, with no model call.
var WorkerSend = queued("worker.send", func(s *State, request SendRequest) (SendResult, error) {
	if _, err := s.Roster().Known(request.To); err != nil && request.To != presence.Everyone && s.Delivery == nil {
		return SendResult{}, err
	}
	if request.Room != "" {
		return SendResult{}, fault.New(fault.Invalid, "A worker does not write to rooms.").WithHint("Give a handle, an agent or all.")
	}
	message := s.address(request.To)
	message.Kind, message.Via, message.Text = inbox.Note, mail.ViaWorker, gitstate.Text(request.Text)
	return s.Say(message), nil
})

// WorkerPendingResult is what the worker has left to its owner, oldest first.
type WorkerPendingResult struct {
	Pending []mail.Pending `json:"pending"`
}

// WorkerPending lists the escalations that wait for the caller.
var WorkerPending = memberRead("worker.pending", func(s *State, _ None) (WorkerPendingResult, error) {
	return WorkerPendingResult{Pending: mail.Waiting(s.View, s.Me.Handle)}, nil
})

// WorkerReply answers an escalation: the words go to whoever first asked, in their thread.
var WorkerReply = queued("worker.reply", func(s *State, request AnswerRequest) (SendResult, error) {
	if _, err := mail.Find(s.View, s.Me.Handle, request.ID); err != nil && s.Delivery == nil {
		return SendResult{}, err
	}
	return Answer.apply(s, request)
})

// WorkerDismiss closes an escalation without a word to the asker.
var WorkerDismiss = write("worker.dismiss", func(s *State, request ThreadRequest) (mail.Pending, error) {
	return mail.Dismiss(s.Tx, s.speaker(), request.ID)
})

// WorkerTryRequest is a question as a teammate might put it.
type WorkerTryRequest struct {
	Text string `json:"text"`
}

// Validate checks the text.
func (r *WorkerTryRequest) Validate() error { return text.Require("the question", r.Text) }

// WorkerTry shows what the worker would say, and sends nothing. It costs an attempt.
var WorkerTry = flow("worker.try", func(ctx context.Context, c *Client, request WorkerTryRequest) (turn.Output, error) {
	state, err := c.Service.worker()
	if err != nil || !state.On {
		return turn.Output{}, cmp.Or(err, workerIsOff(state.Provider))
	}
	question := turn.Event{ID: "Q1", Kind: turn.Question, From: "a teammate", Text: turn.Clip(request.Text, turn.MaxEventText)}
	return c.takeTurnNow(ctx, turn.Conversation, []turn.Event{question})
})

func workerIsOff(previous provider.Spec) error {
	return fault.New(fault.Invalid, "The worker is off.").WithHint("Start it with: %s", startCommand(previous))
}

// startCommand leaves a worker that has run before with its own provider and scope.
func startCommand(previous provider.Spec) string {
	if previous.Agent != "" {
		return "collab worker start"
	}
	return `collab worker start --agent claude --scope "what it may speak about"`
}
