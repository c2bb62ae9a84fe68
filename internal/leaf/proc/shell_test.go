package proc

import (
	"strings"
	"testing"
)

func TestTheShellGetsQuotesAsTheyAre(t *testing.T) {
	var out strings.Builder
	err := Tied{Line: `git -c "a.b=two  words" config "a.b"`, Output: &out}.Run(t.Context())
	if err != nil || strings.TrimSpace(out.String()) != "two  words" {
		t.Errorf("%v: %q", err, out.String())
	}
}
