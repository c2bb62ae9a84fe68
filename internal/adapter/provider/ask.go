package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
)

// ErrRejected marks a provider that ran, but whose answer cannot be used.
var ErrRejected = errors.New("answer was rejected")

var (
	errTimeout = errors.New("timeout")
	errTooLong = errors.New("too much output")
)

// Request is one question to a model.
type Request struct {
	// Instructions must hold no teammate's text: they may travel in arguments or settings.
	Instructions string
	// Input is encoded as JSON, and goes to standard input.
	Input   any
	Schema  json.RawMessage
	Timeout time.Duration
	// MaxCost stops a client that can count dollars.
	MaxCost float64
	// Started, if set, learns the process, so that it can be ended should this one die.
	Started func(proc.Process)
}

// Answer is a provider's output. Usage is set after a failure too.
type Answer struct {
	JSON  []byte
	Usage Usage
}

// Ask runs a resolved provider once. It never tries another provider or model.
func Ask(ctx context.Context, spec Spec, request Request) (answer Answer, err error) {
	chosen := clientFor(spec.Agent)
	if chosen.ask == nil || len(spec.Command) == 0 {
		return answer, failure(spec, "it is not set up")
	}
	// Outside the repository, since clients read instructions from every folder above their own.
	dir, err := os.MkdirTemp("", "collab-provider-")
	if err != nil {
		return answer, disk.Failure(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	q, err := newQuestion(request, dir)
	if err != nil {
		return answer, err
	}
	call, err := chosen.ask(spec, q)
	if err != nil {
		return answer, err
	}

	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer time.AfterFunc(request.Timeout, func() { stop(errTimeout) }).Stop()
	stdout := &capped{stop: stop}
	r, err := run(limited, spec, call, surroundings{
		dir: q.path(emptyFolder), stdout: stdout, stderr: &capped{stop: stop}, started: request.Started, progress: func(string, float64) {},
		env: func(inherited []string) []string { return slices.DeleteFunc(inherited, belongsToCaller) },
	})
	switch cause := context.Cause(limited); {
	case ctx.Err() != nil || err != nil:
		return answer, cmp.Or(ctx.Err(), err)
	case errors.Is(cause, errTooLong):
		return answer, Reject("it is over the limit of " + text.Size(maxOutput))
	case errors.Is(cause, errTimeout):
		return answer, failure(spec, "it timed out after "+text.Span(request.Timeout)+", and was stopped").
			WithHint("Find out what holds it up, or give a worker longer with `collab worker start --timeout DURATION`.")
	}

	r.stdout = stdout.data
	answer.JSON, err = chosen.answer(r)
	answer.Usage = r.Usage
	switch {
	case err == nil:
		answer.JSON, err = conform(answer.JSON, &q.parsedSchema)
	case !errors.Is(err, ErrRejected):
		err = failure(spec, err.Error())
	}
	return answer, err
}

// belongsToCaller picks the variables that would tie the program to the repository, the team or
// the agent that happened to start us.
func belongsToCaller(variable string) bool {
	return strings.HasPrefix(variable, "GIT_") || strings.HasPrefix(variable, "COLLAB_") || strings.HasPrefix(variable, "ABLY_KEY=")
}

// Reject is the error for an answer that breaks a rule. The reason has no full stop.
func Reject(reason string) error {
	return fault.New(fault.ProviderFailed, "The provider's %w: %s.", ErrRejected, text.Line(reason, 400)).
		WithHint("Nothing of it was used. Fix the adapter, or choose a stronger --model.")
}

func failure(spec Spec, reason string) *fault.Error {
	failed := fault.New(fault.ProviderFailed, "The provider %s failed: %s.", spec, safeReason(reason))
	if spec.Agent == Command {
		return failed.WithHint("Check that the adapter reads one JSON object, prints one, and exits with 0.")
	}
	return failed.WithHint("Check the model's name, and that %s runs and is signed in.", text.ShellWord(strings.Join(list.First(spec.Command, 1), "")))
}
