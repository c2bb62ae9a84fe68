package cli

import (
	"slices"
	"strings"
	"testing"
)

func TestNoWordIsDroppedInSilence(t *testing.T) {
	for line, want := range map[string]string{
		"-v":                              "--version",
		"version":                         "--version",
		"done -h":                         "done --help",
		"help task add":                   "task add --help",
		"send all -- run it with -v":      "send all run it with -v",
		"done T1 --note -h":               "done --note=-h T1",
		"send all --room ui hi all":       "send --room=ui all hi all",
		"send all hi all --json":          "send --json all hi all",
		"ack M1 --json M2":                "ack --json M1 M2",
		"done T1 -v":                      "",
		"-v done T1":                      "",
		"next --version":                  "",
		"version next":                    "",
		"task version":                    "",
		"send all run it with -v":         "",
		"done T1 -h":                      "",
		"send all try --help":             "",
		"help send all me":                "",
		"send all use --fresh to see it":  "",
		"task add Push --branch main now": "",
	} {
		got := ""
		a, err := arrange(commands(), strings.Fields(line))
		if err == nil {
			got = strings.Join(slices.Concat(a.path, a.options, a.arguments), " ")
		}
		if got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
	}
}

func TestErrorsAreJSONHoweverThatWasAskedFor(t *testing.T) {
	for line, want := range map[string]bool{
		"done --json": true, "done -json": true, "done --json=true": true, "done -json=1": true, "--json=T done": true, "done --json=TRUE": true,
		"done --json=yes": true, "nonsense --json=true": true, "done --nonsense --json=true": true, "done T1 -v --json=t": true,
		"done --json=false": false, "done --json --json=0": false, "done --note --json": false, "send -- --json": false,
	} {
		var stdout, stderr strings.Builder
		status := Run(t.Context(), Env{Args: strings.Fields(line), Stdout: &stdout, Stderr: &stderr})
		if got := strings.HasPrefix(stdout.String(), `{"error":{"code":"invalid"`); status != 2 || got != want || got != (stderr.Len() == 0) {
			t.Errorf("%s: exit %d, with %q and %q", line, status, &stdout, &stderr)
		}
	}
}
