package proc

import (
	"strings"
	"testing"
)

func TestTheShellGetsQuotesAsTheyAre(t *testing.T) {
	cmd := Shell(t.Context(), `git -c "a.b=two  words" config "a.b"`)
	Isolate(cmd)
	if out, err := cmd.CombinedOutput(); err != nil || strings.TrimSpace(string(out)) != "two  words" {
		t.Errorf("%v: %q", err, out)
	}
}
