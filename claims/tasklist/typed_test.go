package tasklist

import (
	"testing"

	"collab/claims"
)

func TestAVerdictAfterADashCancels(t *testing.T) {
	for typed, want := range map[string]string{
		"Telex - WONTFIX": "Telex", "Telex — won't do": "Telex", "Telex - CANCELLED": "Telex", "List orders - cancelled": "", "Telex - SOON": "",
	} {
		var e Entry
		if title := e.CutEnding(typed); (e.Status == claims.Cancelled) != (want != "") || want != "" && title != want {
			t.Errorf("%s: got %q, %q", typed, title, e.Status)
		}
	}
}
