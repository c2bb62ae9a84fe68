package runner

import (
	"math"
	"strconv"
	"strings"

	"collab/claims"
	"collab/internal/adapter/provider"
	"collab/internal/domain/attempts"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
)

const mostJobs = 64

// Request is the command line of `collab run`.
type Request struct {
	provider.Choice
	Jobs *int `cli:"--jobs N" help:"how many agents work at once (default: 1)"`
	Stay bool `cli:"--stay"   help:"when nothing is left, wait for new tasks and overrides"`
	claims.Match
	Allow    []string `cli:"--allow TEXT"         help:"a further command that agents may run, like 'npm install'"`
	TaskTime string   `cli:"--task-time DURATION" help:"fail a task once clients have run on it this long (default: 1h)"`
	TaskCost string   `cli:"--task-cost USD"      help:"fail a task once it has cost this much (default: 10)"`
	Budget   string   `cli:"--budget USD"         help:"stop once this clone's runs have cost this much in 24 hours (default: 100)"`
	Yes      bool     `cli:"--yes"                help:"push without asking, if auto_push is off"`
}

func (r Request) jobs() (int, error) {
	switch {
	case r.Jobs == nil:
		return 1, nil
	case *r.Jobs < 1 || *r.Jobs > mostJobs:
		return 0, fault.New(fault.Invalid, "--jobs cannot be %d.", *r.Jobs).WithHint("Give a number from 1 to %d.", mostJobs)
	default:
		return *r.Jobs, nil
	}
}

func (r Request) caps() (caps attempts.Caps, err error) {
	caps = attempts.DefaultCaps()
	if r.TaskTime != "" {
		if caps.TaskTime, err = text.ParseDuration("--task-time", r.TaskTime); err != nil {
			return caps, err
		}
	}
	if caps.TaskCost, err = dollars("--task-cost", r.TaskCost, caps.TaskCost); err != nil {
		return caps, err
	}
	caps.DayCost, err = dollars("--budget", r.Budget, caps.DayCost)
	return caps, err
}

func dollars(option, typed string, usual float64) (float64, error) {
	if typed == "" {
		return usual, nil
	}
	amount, err := strconv.ParseFloat(strings.TrimPrefix(typed, "$"), 64)
	if err != nil || amount <= 0 || math.IsNaN(amount) || math.IsInf(amount, 0) {
		return 0, fault.New(fault.Invalid, "%s cannot be %q.", option, text.Line(typed, 40)).WithHint("Give an amount of US dollars above zero, like 2.50.")
	}
	return amount, nil
}

// Result is what became of the tasks that a run took, each list in the order of their ends.
type Result struct {
	Landed []string `json:"landed"`
	// Done are those finished without code, and Review those that wait for one.
	Done   []string `json:"done"`
	Review []string `json:"review"`
	Failed []string `json:"failed"`
	// Released are those given back unfinished.
	Released []string `json:"released"`
	// Denied is what the clients' permissions refused.
	Denied []string `json:"denied"`
	// Cost is in US dollars, as far as the clients report it.
	Cost float64 `json:"cost"`
	// Stopped says why the run ended.
	Stopped string `json:"stopped"`
	Logs    string `json:"logs"`
}

// Say puts a result into words.
func Say(p *words.Printer, r Result) {
	const mostNamed = 30
	p.Line("%s", r.Stopped)
	p.Facts([][]string{
		{"Landed", text.List(r.Landed, mostNamed)}, {"Done", text.List(r.Done, mostNamed)}, {"In review", text.List(r.Review, mostNamed)},
		{"Failed", text.List(r.Failed, mostNamed)}, {"Given back", text.List(r.Released, mostNamed)}, {"Cost", text.Dollars(r.Cost)}, {"Logs", r.Logs},
	})
	p.Optional("Permissions refused: %s. To allow a command, add --allow 'COMMAND'.", text.List(r.Denied, 5))
	if len(r.Failed) > 0 {
		p.Advise("`collab task show %s` has the reason, and `collab task reopen %[1]s` lets someone try again.", r.Failed[0])
	}
}
