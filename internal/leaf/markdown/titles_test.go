package markdown

import (
	"strings"
	"testing"
)

func TestTitlesLoseOnlyTheMarksOfAList(t *testing.T) {
	for typed, want := range map[string]string{
		"- Read|- Write":             "Read|Write",
		"1. Read|2) Write|Test":      "Read|Write|Test",
		"• Read|* [ ] Write|(c) Log": "Read|Write|Log",
		"Read|Write":                 "Read|Write",
		"A. Lincoln's bust|Write":    "A. Lincoln's bust|Write",
		"-v flag|-q flag":            "-v flag|-q flag",
		"404: gone|500: broken":      "404: gone|500: broken",
		"2FA|3D view":                "2FA|3D view",
	} {
		if got := strings.Join(Unmarked(strings.Split(typed, "|")), "|"); got != want {
			t.Errorf("%q became %q, want %q", typed, got, want)
		}
	}
}
