package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"collab/internal/adapter/provider"
	"collab/internal/domain/mail"
	"collab/internal/domain/turn"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/ops"
	"collab/internal/state/notebook"
	"collab/internal/surface/worker"
)

func workerCommands() []command {
	return []command{
		{name: "worker", summary: "a model that answers teammates for you, within a scope", sub: workerSubcommands()},
		{name: "away", summary: "let your persona answer Claude Code's questions to you", run: func(in *invocation) error {
			return do(in, ops.Away, ops.None{}, func(p *printer, _ ops.AwayResult) {
				p.line("Your persona now answers Claude Code's questions, and records each answer as a flag.")
				p.line("Destructive or irreversible ones wait for you. `collab back`, or your next typed prompt, ends this.")
			})
		}},
		{
			name: "back", summary: "take the questions back from your persona",
			options: []cli.Flag{toggle("stop", "also stop it answering your agents' `collab ask`, until your next `collab away`")},
			run: func(in *invocation) error {
				return do(in, ops.Back, ops.BackRequest{Stop: in.options.Bool("stop")}, printBack)
			},
		},
	}
}

func workerSubcommands() []command {
	return []command{
		{
			name: "start", summary: "turn the worker on; it spends model usage", run: runWorkerStart,
			details: "It can only talk: it answers from your facts and the board, and leaves the rest to you.\nOptions that you leave out stay as they were, so a bare `collab worker start` resumes it.",
			options: append(providerOptions(),
				value("scope", "`TEXT` that says what it may speak about"),
				value("soul", "a `FILE` of your preferences, from which a persona answers your own agents"), toggle("no-soul", "drop the persona"),
				&cli.IntFlag{Name: "budget", Usage: "at most `N` attempts in any hour", DefaultText: "60"},
				value("pause", "the `DURATION` between turns (default: 5s)"), value("timeout", "the `DURATION` after which a turn is ended (default: 60s)")),
		},
		{name: "off", summary: "turn the worker off, and keep its state", run: func(in *invocation) error {
			return do(in, ops.WorkerOff, ops.None{}, func(p *printer, r ops.WorkerOffResult) {
				if r.WasOn {
					p.line("The worker is off. Its facts and queue are kept: `collab worker start` resumes it.")
				} else {
					p.line("The worker was already off.")
				}
			})
		}},
		{name: "status", summary: "its state, queue, last error and next try", run: func(in *invocation) error {
			return do(in, ops.WorkerStatus, ops.None{}, printWorkerStatus)
		}},
		{
			name: "context", args: "[TEXT...]", summary: "give it a fact that it may pass on, or list them", run: runWorkerContext,
			details: "The latest 8 facts within 16 KiB are kept. Any teammate may be told any of them.", options: []cli.Flag{toggle("clear", "forget the facts so far")},
		},
		{name: "try", args: "QUESTION...", summary: "see what it would answer a teammate; nothing is sent", run: func(in *invocation) error {
			question, err := in.text(0)
			if err != nil {
				return err
			}
			return do(in, ops.WorkerTry, ops.WorkerTryRequest{Text: question}, printTrial)
		}},
		{name: "send", args: "TEXT...", summary: "send exact words as the worker, with no model call", run: runWorkerSend, options: []cli.Flag{value("to", "`WHO`: a handle, an agent or all")}},
		{name: "pending", summary: "the questions that it has left to you", run: func(in *invocation) error {
			return do(in, ops.WorkerPending, ops.None{}, printPending)
		}},
		{name: "reply", args: "MESSAGE TEXT...", summary: "answer a pending question; it goes to whoever first asked", run: func(in *invocation) error {
			answer, err := in.text(1)
			if err != nil {
				return err
			}
			return do(in, ops.WorkerReply, ops.AnswerRequest{ID: in.arg(0), Text: answer}, printSent)
		}},
		{name: "dismiss", args: "MESSAGE", summary: "close a pending question without answering it", run: func(in *invocation) error {
			return do(in, ops.WorkerDismiss, ops.ThreadRequest{ID: in.arg(0)}, func(p *printer, closed mail.Pending) {
				p.line("Dismissed %s. %s was told nothing.", closed.ID, short(closed.From))
			})
		}},
		{name: "stats", summary: "turns, tokens and cost so far", run: func(in *invocation) error {
			return do(in, ops.WorkerStats, ops.None{}, printWorkerStats)
		}},
		{name: "run", summary: "take turns in this process, where there is no daemon", run: runWorkerHere, options: []cli.Flag{toggle("once", "work through the queue, and exit")}},
	}
}

// providerOptions choose a provider; providerChoice reads them.
func providerOptions() []cli.Flag {
	return []cli.Flag{
		value("agent", "the `PROVIDER`: "+strings.Join(provider.Names(), ", ")),
		value("model", "the provider's `MODEL`"),
		value("command", "the adapter, or the client's path, as a `JSON` list: [\"/path\", \"argument\"]"),
	}
}

func providerChoice(in *invocation) (ops.ProviderChoice, error) {
	words, err := provider.ParseCommand(in.options.String("command"))
	return ops.ProviderChoice{Agent: in.options.String("agent"), Model: in.options.String("model"), Command: words}, err
}

func runWorkerStart(in *invocation) (err error) {
	request := ops.WorkerStartRequest{Soul: in.options.String("soul"), NoSoul: in.options.Bool("no-soul"), Pause: in.options.String("pause"), Timeout: in.options.String("timeout")}
	if in.options.IsSet("budget") {
		request.Budget = new(in.options.Int("budget"))
	}
	if request.ProviderChoice, err = providerChoice(in); err != nil {
		return err
	}
	if request.Scope, err = in.textOption("scope"); err != nil {
		return err
	}
	return do(in, ops.WorkerStart, request, func(p *printer, r ops.WorkerStatusResult) {
		if printWorkerStatus(p, r); r.Facts == 0 {
			p.line("It knows only the board so far: give it facts with `collab worker context TEXT`.")
		}
		p.line("Check it with `collab worker try QUESTION`, and end it with `collab worker off`.")
	})
}

func runWorkerContext(in *invocation) error {
	fact, err := in.text(0)
	if len(in.args) > 0 {
		err = cmp.Or(err, text.Require("the fact", fact))
	}
	if err != nil {
		return err
	}
	return do(in, ops.WorkerContext, ops.WorkerContextRequest{Text: fact, Clear: in.options.Bool("clear")}, func(p *printer, r ops.WorkerContextResult) {
		if p.line("The worker has %s.", text.Count(len(r.Facts), "fact")); r.Dropped > 0 {
			p.line("It forgot %s to make room: it keeps the latest %d within %s.", text.Count(r.Dropped, "older one"), notebook.MaxFacts, text.Size(notebook.MaxFactBytes))
		}
		if fact != "" {
			return
		}
		for i, kept := range r.Facts {
			p.heading("Fact %d", i+1)
			p.quote(kept)
		}
	})
}

func runWorkerSend(in *invocation) error {
	message, err := in.text(0)
	if err != nil {
		return err
	}
	if in.options.String("to") == "" {
		return fault.New(fault.Invalid, "--to is missing.").WithHint("Usage: collab worker send --to WHO TEXT")
	}
	return do(in, ops.WorkerSend, ops.SendRequest{To: in.options.String("to"), Text: message}, printSent)
}

func runWorkerHere(in *invocation) error {
	client, err := in.connect()
	if err != nil {
		return err
	}
	if err := worker.Drain(in.ctx, client); err != nil {
		return err
	}
	status, err := ops.Do(in.ctx, client.Cached(), ops.WorkerStatus, ops.None{})
	if err = cmp.Or(err, status.Running()); err != nil {
		return err
	}
	if err := show(in, status, printWorkerStatus); err != nil || in.options.Bool("once") {
		return err
	}
	client.Service.Log = func(format string, args ...any) { client.Alert(fmt.Sprintf(format, args...)) }
	worker.Serve(in.ctx, client.Service)
	return nil
}

func printWorkerStatus(p *printer, r ops.WorkerStatusResult) {
	if r.Agent == "" {
		p.line("The worker is off, and has never been started.")
		p.line(`Start it with: collab worker start --agent claude --scope "what it may speak about"`)
	} else {
		p.line("The worker is %s.", map[string]string{
			notebook.Off: "off", notebook.Idle: "on, and listening", notebook.Thinking: "on, and taking a turn", notebook.Pausing: "on, and between turns",
			notebook.Failing: "on, but failing", notebook.BudgetSpent: "on, but has spent this hour's budget",
		}[r.State])
		p.table(workerRows(r))
	}
	if r.Error != nil {
		p.line("Last error: %s\n%s", r.Error.Message, r.Error.Hint)
	}
	if r.On && !r.Daemon {
		p.line("No daemon is running, so it takes turns only during `collab worker run`.")
	}
	if r.Pending > 0 {
		p.line("It left you %s: `collab worker pending`.", text.Count(r.Pending, "question"))
	}
}

func workerRows(r ops.WorkerStatusResult) [][]string {
	rows := [][]string{
		{"provider", r.Spec.String()}, {"scope", short(r.Scope)}, {"facts", fmt.Sprint(r.Facts)},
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

func printPending(p *printer, r ops.WorkerPendingResult) {
	if len(r.Pending) == 0 {
		p.line("Nothing waits for you.")
	}
	for _, pending := range r.Pending {
		p.heading("%s", short(fmt.Sprintf("%s %s, for %s (%s), %s", pending.ID, pending.Reason, pending.From, pending.InReplyTo, pending.At.Local().Format("Jan 2 15:04"))))
		p.quote(string(pending.Question))
		p.line("  Answer with: collab worker reply %s TEXT", pending.ID)
	}
}

func printTrial(p *printer, out turn.Output) {
	for _, reply := range out.Replies {
		p.heading("It would tell %s", short(reply.To))
		p.quote(reply.Text)
	}
	for _, escalation := range out.Escalations {
		p.heading("It would ask you (%s)", escalation.Reason)
		p.quote(escalation.Question)
	}
	if len(out.Replies)+len(out.Escalations) == 0 {
		p.line("It would say nothing.")
	}
}

func printWorkerStats(p *printer, r notebook.Stats) {
	tokens, cost := "not reported", "not reported"
	if r.InputTokens+r.OutputTokens > 0 {
		tokens = fmt.Sprintf("%d in, %d out", r.InputTokens, r.OutputTokens)
	}
	if r.CostUSD > 0 {
		cost = fmt.Sprintf("$%.4f", r.CostUSD)
	}
	p.table([][]string{
		{"turns", fmt.Sprintf("%d, of which %d as your persona", r.Turns, r.PersonaTurns)},
		{"attempts", fmt.Sprintf("%d, of which %d failed", r.Attempts, r.Failures)},
		{"replies", fmt.Sprint(r.Replies)}, {"escalations", fmt.Sprint(r.Escalations)}, {"tokens", tokens}, {"cost", cost},
	})
}

func printBack(p *printer, r ops.BackResult) {
	switch {
	case r.Stopped:
		p.line("Your persona is stopped until your next `collab away`. The worker still answers teammates.")
	case r.WasAway:
		p.line("Welcome back. Claude Code's questions come to you again.")
	default:
		p.line("You were not away.")
	}
	if len(r.Decisions) > 0 {
		p.heading("Your persona decided (change one with `collab override FLAG DECISION`)")
		p.quote(strings.Join(r.Decisions, "\n"))
	}
}
