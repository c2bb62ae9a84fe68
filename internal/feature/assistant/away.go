package assistant

import (
	"context"
	"strings"
	"time"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/worker"
)

// Away lets the persona answer what a client would ask the owner, until Back.
var Away = ops.Flow(spec.Op{Name: "away", Summary: "let your persona answer Claude Code's questions to you"}, away, func(p *words.Printer, _ AwayResult) {
	p.Line("Your persona now answers Claude Code's questions, and records each answer as a flag.")
	p.Line("Destructive or irreversible ones wait for you. `collab back`, or your next typed prompt, ends this.")
})

// AwayResult says since when the persona has answered on the owner's screen.
type AwayResult struct {
	Away  bool      `json:"away"`
	Since time.Time `json:"since"`
}

func away(_ context.Context, c *ops.Client, _ ops.None) (AwayResult, error) {
	state, err := load(c.Service)
	if err != nil {
		return AwayResult{}, err
	}
	if !state.On || state.Soul == "" {
		return AwayResult{}, fault.New(fault.Invalid, "Nobody would answer for you: no worker with a persona is on.").
			WithHint("Start one with: %s --soul SOUL.md", startCommand(state.Provider))
	}
	if _, err := worker.ReadSoul(state.Soul); err != nil {
		return AwayResult{}, err
	}
	state, err = update(c.Service, func(state *worker.State) {
		state.PersonaStopped = false
		if state.AwaySince.IsZero() {
			state.AwaySince = c.Service.Clock().Wall.UTC().Truncate(time.Second)
		}
	})
	return AwayResult{Away: true, Since: state.AwaySince}, err
}

// Back ends the owner's absence. It reads one local file, and is cheap enough for every prompt.
var Back = ops.Flow(spec.Op{Name: "back", Summary: "take the questions back from your persona"}, back, sayBack)

// BackRequest may also end the persona's other answers.
type BackRequest struct {
	Stop bool `cli:"--stop" help:"also stop it answering your agents' questions in collab, until you are next away"`
}

// BackResult is what happened meanwhile.
type BackResult struct {
	WasAway bool `json:"was_away"`
	// Stopped says that there was a persona, and that it has been stopped.
	Stopped bool `json:"stopped"`
	// Decisions has a line for each of the latest that the persona made on the owner's screen.
	Decisions []string `json:"decisions"`
}

func back(_ context.Context, c *ops.Client, request BackRequest) (BackResult, error) {
	state, err := load(c.Service)
	result := BackResult{WasAway: state.Away(), Stopped: request.Stop && state.HasPersona(), Decisions: []string{}}
	if err != nil || !result.WasAway && !result.Stopped {
		return result, err
	}
	_, err = update(c.Service, func(state *worker.State) {
		result.Decisions, state.PersonaStopped = list.OrEmpty(state.ComeBack()), request.Stop
	})
	return result, err
}

func sayBack(p *words.Printer, r BackResult) {
	switch {
	case r.Stopped:
		p.Line("Your persona is stopped until your next `collab away`. The worker still answers teammates.")
	case r.WasAway:
		p.Line("Welcome back. Claude Code's questions come to you again.")
	default:
		p.Line("You were not away.")
	}
	p.Section(strings.Join(r.Decisions, "\n"), "Your persona decided (change one with `collab override FLAG DECISION`)")
}
