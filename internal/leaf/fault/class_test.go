package fault

import (
	"errors"
	"fmt"
	"testing"
)

func TestAClassGivesTheExitStatusAndSaysWhetherToTryAgain(t *testing.T) {
	for _, c := range []struct {
		exit  int
		final bool
		codes []Code
	}{
		{1, false, []Code{Internal, NotJoined, LocalDisk, BrokenRecord, FormatTooNew, NeedsRecovery, "from_a_later_version"}},
		{2, true, []Code{Invalid, TooLarge, Secret}},
		{3, true, []Code{Held, NotHeld, Blocked, LeaseLost, Finished, Reserved, MergeConflict, Outdated, Unsettled, Ended}},
		{4, true, []Code{NotFound}},
		{5, false, []Code{Unreachable, Denied, Throttled, UnknownOutcome}},
		{6, false, []Code{NothingReady, Timeout}},
	} {
		for _, code := range c.codes {
			wrapped := fmt.Errorf("wrapped: %w", New(code, "No."))
			if code.Exit() != c.exit || ClassOf(wrapped).Final() != c.final {
				t.Errorf("%s: exit %d, final %v", code, code.Exit(), ClassOf(wrapped).Final())
			}
		}
	}
	if ClassOf(nil) != 0 || ClassOf(errors.New("plain")) != Local {
		t.Error("nil should have no class, and a plain error be local")
	}
}
