// Package fault defines the error that every layer returns and every surface translates:
// a stable code, what happened, and what to do next.
package fault

import (
	"errors"
	"fmt"
	"slices"
)

// Code is the stable, machine-readable name of a failure.
type Code string

// The codes, grouped by class.
const (
	Internal       Code = "internal"
	NotJoined      Code = "not_joined"
	NoRepository   Code = "no_repository"
	NoRemote       Code = "no_remote"
	NoSession      Code = "no_session"
	NotHome        Code = "not_home"
	EmptyRemote    Code = "empty_remote"
	FormatTooNew   Code = "format_too_new"
	NeedsRecovery  Code = "needs_recovery"
	Unsupported    Code = "unsupported"
	Unconfirmed    Code = "unconfirmed"
	LocalDisk      Code = "local_disk"
	BrokenRecord   Code = "broken_record"
	VerifyFailed   Code = "verify_failed"
	ProviderFailed Code = "provider_failed"
	Invalid        Code = "invalid"
	TooLarge       Code = "too_large"
	Secret         Code = "secret"
	Held           Code = "held"
	NotHeld        Code = "not_held"
	Blocked        Code = "blocked"
	LeaseLost      Code = "lease_lost"
	Finished       Code = "finished"
	Reserved       Code = "reserved"
	MergeConflict  Code = "merge_conflict"
	Outdated       Code = "outdated"
	Unsettled      Code = "unsettled"
	Ended          Code = "ended"
	Untrusted      Code = "untrusted"
	Unlanded       Code = "unlanded"
	BaseBroken     Code = "base_broken"
	Frozen         Code = "frozen"
	NotFound       Code = "not_found"
	Unreachable    Code = "unreachable"
	Denied         Code = "denied"
	Throttled      Code = "throttled"
	UnknownOutcome Code = "unknown_outcome"
	NothingReady   Code = "nothing_ready"
	Timeout        Code = "timeout"
)

// Class says where the cause of a failure lies, and so whether trying again can help.
type Class int

// The classes.
const (
	// Local is this machine, its set-up, or anything not named below.
	Local Class = iota + 1
	// BadInput is what the caller gave.
	BadInput
	// Refused is the team's state, which says no.
	Refused
	// Missing is something that does not exist.
	Missing
	// Remote is the host, or the way to it.
	Remote
	// NotYet is nothing wrong: there is only nothing to report so far.
	NotYet
)

// Class is the code's.
func (c Code) Class() Class {
	switch c {
	case Invalid, TooLarge, Secret:
		return BadInput
	case Held, NotHeld, Blocked, LeaseLost, Finished, Reserved, MergeConflict, Outdated, Unsettled, Ended, Untrusted, Unlanded, BaseBroken, Frozen:
		return Refused
	case NotFound:
		return Missing
	case Unreachable, Denied, Throttled, UnknownOutcome:
		return Remote
	case NothingReady, Timeout:
		return NotYet
	default:
		return Local
	}
}

// Final reports whether the same request would fail again, however long it waited.
func (c Class) Final() bool { return c == BadInput || c == Refused || c == Missing }

// Exit is the process exit status for the code. Each class has its own.
func (c Code) Exit() int { return int(c.Class()) }

// ClassOf is an error's class, and zero for nil.
func ClassOf(err error) Class {
	if err == nil {
		return 0
	}
	return From(err).Code.Class()
}

// Error is a failure as users see it.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`

	cause error
}

// New describes a failure in a full sentence. A %w verb keeps the cause for errors.Is.
func New(code Code, format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	return &Error{Code: code, Message: cause.Error(), cause: cause}
}

// WithHint returns a copy that also names the next step.
func (e *Error) WithHint(format string, args ...any) *Error {
	hinted := *e
	hinted.Hint = fmt.Sprintf(format, args...)
	return &hinted
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// From returns the Error inside err. Any other error becomes an Internal one; nil stays nil.
func From(err error) *Error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return New(Internal, "%w", err).WithHint("Run `collab doctor` to look for the cause.")
}

// Is reports whether err carries one of the codes.
func Is(err error, codes ...Code) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(codes, known.Code)
}
