package text

import "testing"

func TestExactHidesNothing(t *testing.T) {
	for command, want := range map[string]string{
		`go test -run 'A\b' ./...`: `go test -run 'A\b' ./...`,
		"a\rb\x1b[2K\nc":           `(escaped) "a\rb\x1b[2K\nc"`,
		"a\u200b\u202e\u0430":      `(escaped) "a\u200b\u202e\u0430"`,
		"a     b":                  `(escaped) "a\x20\x20\x20\x20 b"`,
		`(escaped) "a"`:            `(escaped) "(escaped) \"a\""`,
	} {
		if got := Exact(command); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
