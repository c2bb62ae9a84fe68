package transport

import (
	"errors"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

func (e Endpoint) probeCommand() string {
	return "git ls-remote " + text.ShellWord(text.Redact(e.Name))
}

// unreachable is a remote that was not reached at all, so that nothing can have been applied.
func (e Endpoint) unreachable(cause string) *Failure {
	return &Failure{Fault: fault.New(fault.Unreachable, "Cannot reach %s: %s", e, hostWords(cause)).
		WithHint("Check your network and the address with `%s`, then try again.", e.probeCommand())}
}

// interrupted is a request that was, or may have been, sent and got no whole answer.
func (e Endpoint) interrupted(cause string) *Failure {
	failure := e.unreachable(cause)
	failure.Transient, failure.Uncertain = true, true
	return failure
}

func (e Endpoint) unauthenticated(cause string) *Failure {
	return &Failure{Fault: fault.New(fault.Denied, "%s did not let you in: %s", e, hostWords(cause)).
		WithHint("collab never prompts. Get `%s` to work without a prompt: store a token with a credential helper (`gh auth setup-git` does), or load your key with `ssh-add`.", e.probeCommand())}
}

func (e Endpoint) refused(cause string) *Failure {
	return &Failure{Refused: true, Fault: fault.New(fault.Denied, "%s refused: %s", e, hostWords(cause)).
		WithHint("Check the address and your access to it, or keep the state elsewhere with --remote NAME. `collab doctor` tests both.")}
}

func (e Endpoint) throttled() *Failure {
	return &Failure{Transient: true, Fault: fault.New(fault.Throttled, "%s is limiting requests.", e).WithHint("Wait a minute and try again.")}
}

// beforePush is for the error of a request that only prepares a push, and so leaves none in doubt.
func beforePush(err error) error {
	if failure, ok := errors.AsType[*Failure](err); ok {
		failure.Uncertain = false
	}
	return err
}

// speaksOfLimits reports whether the words of an ERR line are about a rate limit.
func speaksOfLimits(words string) bool {
	return text.Mentions(words, "rate limit", "rate-limit", "limiting", "too many requests", "throttl")
}

func (e Endpoint) sha256() *Failure {
	return &Failure{Fault: fault.New(fault.Unsupported, "%s is a SHA-256 repository; collab keeps its state in SHA-1 repositories only.", e).
		WithHint("Keep the state in a SHA-1 repository beside it: collab start --remote URL")}
}

// isLocal reports a failure that is about this machine or a limit, and not the connection.
func isLocal(err error) bool {
	return fault.Is(err, fault.LocalDisk, fault.TooLarge, fault.Unsupported)
}
