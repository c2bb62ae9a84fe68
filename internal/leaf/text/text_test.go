package text

import (
	"strings"
	"testing"
	"time"

	"collab/internal/leaf/fault"
)

func TestOutputIsInert(t *testing.T) {
	for _, test := range [][2]string{
		{Terminal("a\x1b[2J\u009b\u202eb\r\nc\rd"), `a\x1b[2J\u009b\u202eb` + "\n" + `c\x0dd`},
		{Line("one\n  two\tthree", 9), "one two …"},
		{Redact("fatal: https://ana:p@ss@host/x and https://token@host/y, ssh://git@host/z"), "fatal: https://host/x and https://host/y, ssh://git@host/z"},
		{ShellWord("don't $(x)"), `'don'\''t $(x)'`},
		{Slug("José  Núñez/../x", 12), "jose-nunez-x"},
		{Span(3*time.Hour + 5*time.Minute), "3h5m"},
	} {
		if test[0] != test[1] {
			t.Errorf("got %q, want %q", test[0], test[1])
		}
	}
}

func TestReadTakesFilesAsTheyAreSaved(t *testing.T) {
	for _, saved := range []string{"é\r\n", "\xef\xbb\xbfé\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00"} {
		if got, err := Read(strings.NewReader(saved), "the file", MaxText); got != "é\r\n" {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
	for saved, code := range map[string]fault.Code{"caf\xe9": fault.Invalid, "a\x00b": fault.Invalid, strings.Repeat("x", MaxText+1): fault.TooLarge} {
		if _, err := Read(strings.NewReader(saved), "the file", MaxText); !fault.Is(err, code) {
			t.Errorf("%.10q: got %v", saved, err)
		}
	}
}

func TestSecretsAreRefusedAndNotRepeated(t *testing.T) {
	filler := strings.Repeat("A1", 20)
	for _, secret := range []string{"ghp_" + filler, "glpat-" + filler, "sk-ant-" + filler, "AKIA" + filler[:16], "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n" + filler, "DB_PASSWORD=" + filler} {
		if err := Check("the note", "use\n"+secret); !fault.Is(err, fault.Secret) || strings.Contains(err.Error(), secret) {
			t.Errorf("%s: got %v", secret, err)
		}
	}
	for _, harmless := range []string{"set ghp_ tokens aside", "task-" + filler, "rotate the PRIVATE KEY"} {
		if err := Check("the note", harmless); err != nil {
			t.Errorf("%s: got %v", harmless, err)
		}
	}
}
