package text

import "testing"

func TestComparingIgnoresLetterCase(t *testing.T) {
	if got := Fold("  Fix\tthe  ÉTÉ page\n"); got != "fix the été page" {
		t.Errorf("folded to %q", got)
	}
	for said, want := range map[string]bool{"Rate Limit exceeded": true, "access DENIED": true, "rate": false, "": false} {
		if got := Mentions(said, "rate limit", "denied"); got != want {
			t.Errorf("%q: got %v", said, got)
		}
	}
}
