package queue

import "collab/internal/leaf/fault"

// Cause is why a change did not land.
type Cause string

// The causes. The first four are for the change's author to mend.
const (
	// Fails is a verify that fails with the change, and passes without it.
	Fails Cause = "fails"
	// Clashes is a change that passes alone, and fails with something that has landed since it began.
	Clashes Cause = "clashes"
	// Conflicts is a change that does not merge.
	Conflicts Cause = "conflicts"
	// HookRefuses is the user's commit-msg or pre-push hook.
	HookRefuses Cause = "hook_refuses"
	// BrokenBase is a base that fails alone, and has a task to mend it.
	BrokenBase Cause = "broken_base"
	// FlakyBase is a base whose tree has both passed and failed.
	FlakyBase Cause = "flaky_base"
	// BaseFailsHere is a base that fails alone on one machine, which may itself be the trouble.
	BaseFailsHere Cause = "base_fails_here"
)

// Own reports whether the change is to blame, so that working on it can help.
func (c Cause) Own() bool { return c != BrokenBase && c != FlakyBase && c != BaseFailsHere }

// Failure is inside every verify_failed, merge_conflict and base_broken error of land.
type Failure struct {
	Fault *fault.Error
	Cause Cause
	// Fix is the task to mend the base, if there is one.
	Fix string
}

func (f *Failure) Error() string { return f.Fault.Error() }

func (f *Failure) Unwrap() error { return f.Fault }
