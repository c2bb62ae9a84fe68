package provider

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"collab/internal/leaf/text"
)

// notNowStatus is how a program says "not now": EX_TEMPFAIL.
const notNowStatus = 75

var (
	errOverCost = errors.New("it reached the cap on cost")
	// errUnavailable is for a client that gives the kind of its failure as data.
	errUnavailable = errors.New("the model is unavailable")
)

// classify tells whose failure it was. Clients give little but sentences to go by.
func classify(agent Name, reported, exit error, used Usage) Ending {
	exited, ran := errors.AsType[*exec.ExitError](exit)
	switch {
	case errors.Is(reported, errOverCost):
		return OverCost
	case exit != nil && !ran:
		return Unusable
	case ran && exited.ExitCode() == notNowStatus, errors.Is(reported, errUnavailable):
		return NotNow
	case ran && (exited.ExitCode() < 0 || exited.ExitCode() > 128), agent == Command:
		return Failed // Killed, or a program's own verdict.
	case passesWithTime(reported.Error()):
		return NotNow
	case used.InputTokens == 0:
		return Unusable
	default:
		return Failed
	}
}

func passesWithTime(reason string) bool {
	return text.Mentions(reason,
		"usage limit", "rate limit", "rate_limit", "hit your", "limit reached", "quota", "credit", "billing", "too many requests",
		"log in", "login", "logged in", "sign in", "signed in", "api key", "authenticat", "unauthorized", "token has expired",
		"overloaded", "high demand", "at capacity", "service unavailable", "bad gateway", "internal server error",
		"unable to connect", "cannot connect", "connection", "disconnected", "timed out", "error sending request",
	)
}

// apiFailure marks a failure of a model's API whose HTTP status may pass with time, or a new sign-in.
func apiFailure(status int, reason string) error {
	if status >= 500 || slices.Contains([]int{401, 402, 403, 408, 429}, status) {
		return fmt.Errorf("%w: %s", errUnavailable, reason)
	}
	return errors.New(reason)
}
