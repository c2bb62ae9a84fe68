package ops

import (
	"context"
	"fmt"
	"time"

	"collab/internal/adapter/provider"
	"collab/internal/domain/mail"
	"collab/internal/domain/turn"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/state/notebook"
)

// WorkerStatusResult is how the worker stands.
type WorkerStatusResult struct {
	On bool `json:"on"`
	// State is off, idle, thinking, pausing, failing or budget_spent.
	State string `json:"state"`
	provider.Spec
	Scope string `json:"scope"`
	Facts int    `json:"facts"`
	// Persona is none, stopped, on or away.
	Persona string `json:"persona"`
	Soul    string `json:"soul,omitempty"`
	// Queue counts messages that wait for the worker, Pending escalations that wait for its owner,
	// and Unsent turns that wait for the remote.
	Queue   int `json:"queue"`
	Pending int `json:"pending"`
	Unsent  int `json:"unsent"`
	// Attempts are those of the last hour.
	Attempts int          `json:"attempts"`
	Budget   int          `json:"budget"`
	Error    *fault.Error `json:"last_error,omitempty"`
	Failures int          `json:"failures"`
	NextTry  time.Time    `json:"next_retry,omitzero"`
	// Daemon is false if only `worker run` can take turns.
	Daemon bool `json:"daemon"`
}

// Running returns an error unless the worker is on.
func (r WorkerStatusResult) Running() error {
	if !r.On {
		return workerIsOff(r.Spec)
	}
	return nil
}

// WorkerStatus shows the worker's state, queue, error and next try.
var WorkerStatus = flow("worker.status", func(ctx context.Context, c *Client, _ None) (WorkerStatusResult, error) {
	status, err := Do(ctx, c, workerQueue, None{})
	status.Daemon = c.Daemon != nil && c.Daemon.Info(ctx).Running
	return status, err
}).reading()

var workerQueue = memberRead("worker.queue", func(s *State, _ None) (WorkerStatusResult, error) { return s.workerStatus() })

func (s *State) workerStatus() (WorkerStatusResult, error) {
	service := s.call.Service
	state, err := service.worker()
	now := service.Clock().Wall
	state.Age(now)
	status := WorkerStatusResult{
		On: state.On, Spec: state.Provider, Scope: state.Scope, Facts: len(state.Facts), Persona: state.Persona(), Soul: state.Soul,
		Pending: len(mail.Waiting(s.View, s.Me.Handle)), Attempts: len(state.Attempts), Budget: state.Budget,
		Error: state.Trouble.Error, Failures: state.Trouble.Failures,
	}
	if state.Started && state.Session == service.membership() {
		status.Queue = turn.Waiting(mail.Queue(s.View, s.Me.Handle, state.Cursor, state.Backlog), s.Me.Handle, state.HasPersona())
	}
	if state.Unsent != nil {
		status.Unsent++
	}
	if state.On {
		for _, item := range service.outbox().waiting() {
			if item.Op == workerPost.Name() {
				status.Unsent++
			}
		}
	}
	status.State = state.Doing(status.Queue)
	if next := state.NextTry(); state.On && next.After(now) && (status.Queue > 0 || status.State == notebook.BudgetSpent) {
		status.NextTry = next.UTC().Truncate(time.Second)
	}
	return status, err
}

// workerLine is what `status` says of the worker, if anything.
func workerLine(s *State) string {
	if state, err := s.call.Service.worker(); err != nil {
		return err.Error()
	} else if !state.On && len(mail.Waiting(s.View, s.Me.Handle)) == 0 {
		return ""
	}
	status, _ := s.workerStatus() // The file has just been read.
	line := "Your worker is on: " + status.Spec.String() + "."
	switch status.State {
	case notebook.Off:
		line = "Your worker is off."
	case notebook.Failing:
		line = "Your worker is failing: see `collab worker status`."
	case notebook.BudgetSpent:
		line = "Your worker has spent this hour's budget."
	}
	if status.Persona == notebook.PersonaAway {
		line += " Your persona answers for you until `collab back`."
	}
	if status.Pending > 0 {
		line += fmt.Sprintf(" It left you %s: `collab worker pending`.", text.Count(status.Pending, "question"))
	}
	return line
}

// WorkerStats shows the totals since the worker was first started in this clone.
var WorkerStats = flow("worker.stats", func(_ context.Context, c *Client, _ None) (notebook.Stats, error) {
	state, err := c.Service.worker()
	return state.Stats, err
}).reading()
