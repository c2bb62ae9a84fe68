package text

import (
	"strings"
	"testing"
)

func TestExcerpt(t *testing.T) {
	for output, want := range map[string]string{
		" \n":                                "",
		"\n    x =  1 +\r\n\t       ^  \n\n": "\n      x =  1 +\n  \t       ^",
		"\x1b[2Jgone":                        "\n  \\x1b[2Jgone",
		"old\n" + strings.Repeat("a\n", 15):  strings.Repeat("\n  a", 15),
		strings.Repeat("é", 301):             "\n  " + strings.Repeat("é", 299) + "…",
	} {
		if got := Excerpt(output); got != want {
			t.Errorf("%q gives %q; want %q", output, got, want)
		}
	}
}
