package assistant

import (
	"context"
	"fmt"
	"time"

	"collab/internal/adapter/provider"
	"collab/internal/domain/mail"
	"collab/internal/domain/turn"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/local"
	"collab/internal/state/worker"
)

// Status shows how the worker stands.
var Status = ops.Flow(spec.Op{Name: "worker status", Summary: "its state, queue, last error and next try", ReadOnly: true},
	func(ctx context.Context, c *ops.Client, request ops.None) (StatusResult, error) {
		status, err := ops.Do(ctx, c, readStatus, request)
		status.Daemon = c.Daemon != nil && c.Daemon.Info(ctx).Running
		return status, err
	}, sayStatus)

// StatusResult is how the worker stands.
type StatusResult struct {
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

var readStatus = ops.LocalRead(spec.Op{Name: "worker queue"}, func(r *ops.Reading, _ ops.None) (StatusResult, error) {
	state, err := load(r.Call.Service)
	return statusOf(r, state), err
}, nil).ForMembers()

func statusOf(r *ops.Reading, state worker.State) StatusResult {
	service := r.Call.Service
	now := service.Clock().Wall
	state.Age(now)
	status := StatusResult{
		On: state.On, Spec: state.Provider, Scope: state.Scope, Facts: len(state.Facts), Persona: state.Persona(), Soul: state.Soul,
		Pending: len(mail.Waiting(r.View, r.Me.Handle)), Attempts: len(state.Attempts), Budget: state.Budget,
		Error: state.Trouble.Error, Failures: state.Trouble.Failures,
	}
	if state.Started && state.Session == membership(service) {
		status.Queue = turn.Waiting(mail.Queue(r.View, r.Me.Handle, state.Cursor, state.Backlog), r.Me.Handle, state.HasPersona())
	}
	if state.On {
		status.Unsent = len(list.Keep(service.Local.Outbox().Waiting(), func(item local.Item) bool { return item.Op == post.Spec().Name }))
	}
	if state.Unsent != nil {
		status.Unsent++
	}
	status.State = state.Doing(status.Queue)
	if next := state.NextTry(); state.On && next.After(now) && (status.Queue > 0 || status.State == worker.BudgetSpent) {
		status.NextTry = next.UTC().Truncate(time.Second)
	}
	return status
}

func sayStatus(p *words.Printer, r StatusResult) {
	if r.Agent == "" {
		p.Line("The worker is off, and has never been started.")
		p.Advise("Start it with: %s", startCommand(r.Spec))
	} else {
		p.Line("The worker is %s.", map[string]string{
			worker.Off: "off", worker.Idle: "on, and listening", worker.Thinking: "on, and taking a turn", worker.Pausing: "on, and between turns",
			worker.Failing: "on, but failing", worker.BudgetSpent: "on, but has spent this hour's budget",
		}[r.State])
		p.Table(statusRows(r))
	}
	if r.Error != nil {
		p.Line("Last error: %s\n%s", r.Error.Message, r.Error.Hint)
	}
	if r.On && !r.Daemon {
		p.Line("No daemon is running, so it takes turns only during `collab worker run`.")
	}
	if r.Pending > 0 {
		p.Line("%s", leftToYou(r.Pending))
	}
}

func statusRows(r StatusResult) [][]string {
	rows := [][]string{
		{"provider", r.Spec.String()}, {"scope", words.Short(r.Scope)}, {"facts", fmt.Sprint(r.Facts)},
		{"queue", text.Count(r.Queue, "message")}, {"budget", fmt.Sprintf("%d of %d attempts used in the last hour", r.Attempts, r.Budget)},
	}
	if r.Soul != "" {
		rows = append(rows, []string{"persona", r.Persona + ", from " + r.Soul})
	}
	if r.Unsent > 0 {
		rows = append(rows, []string{"unsent", text.Count(r.Unsent, "turn") + ", waiting for the remote"})
	}
	if !r.NextTry.IsZero() {
		rows = append(rows, []string{"next try", r.NextTry.Local().Format("15:04:05")})
	}
	return rows
}

func leftToYou(questions int) string {
	return fmt.Sprintf("It left you %s: `collab worker pending`.", text.Count(questions, "question"))
}

// StatusLine is what `status` says of the worker, if anything.
func StatusLine(r *ops.Reading) string {
	state, err := load(r.Call.Service)
	if err != nil {
		return err.Error()
	}
	if !state.On && len(mail.Waiting(r.View, r.Me.Handle)) == 0 {
		return ""
	}
	status := statusOf(r, state)
	line := "Your worker is on: " + status.Spec.String() + "."
	switch status.State {
	case worker.Off:
		line = "Your worker is off."
	case worker.Failing:
		line = "Your worker is failing: see `collab worker status`."
	case worker.BudgetSpent:
		line = "Your worker has spent this hour's budget."
	}
	if status.Persona == worker.PersonaAway {
		line += " Your persona answers for you until `collab back`."
	}
	if status.Pending > 0 {
		line += " " + leftToYou(status.Pending)
	}
	return line
}

// Stats shows the totals since the worker was first started in this clone.
var Stats = ops.Flow(spec.Op{Name: "worker stats", Summary: "turns, tokens and cost so far", ReadOnly: true},
	func(_ context.Context, c *ops.Client, _ ops.None) (worker.Stats, error) {
		state, err := load(c.Service)
		return state.Stats, err
	}, sayStats)

func sayStats(p *words.Printer, r worker.Stats) {
	tokens, cost := "not reported", "not reported"
	if r.InputTokens+r.OutputTokens > 0 {
		tokens = fmt.Sprintf("%d in, %d out", r.InputTokens, r.OutputTokens)
	}
	if r.CostUSD > 0 {
		cost = fmt.Sprintf("$%.4f", r.CostUSD)
	}
	p.Table([][]string{
		{"turns", fmt.Sprintf("%d, of which %d as your persona", r.Turns, r.PersonaTurns)},
		{"attempts", fmt.Sprintf("%d, of which %d failed", r.Attempts, r.Failures)},
		{"replies", fmt.Sprint(r.Replies)}, {"escalations", fmt.Sprint(r.Escalations)}, {"tokens", tokens}, {"cost", cost},
	})
}
