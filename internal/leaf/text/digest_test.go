package text

import "testing"

func TestADigestIsTheStartOfSHA256(t *testing.T) {
	if got := Digest("abc", 6); got != "ba7816bf8f01" {
		t.Errorf("got %s", got)
	}
}
