package manual

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"collab/internal/testkit/testhost"
)

var writeWalkthrough = flag.Bool("write-walkthrough", false, "rewrite the output in docs/walkthrough.md")

// command matches a prompt and its command, with a here-document if it has one.
var command = regexp.MustCompile("(?m)^(ana|ben)\\$ (.*<<EOF\n(?s:.*?)\nEOF|.*)\n")

// varying matches what differs between runs: hashes and the session's code, dates, times and durations.
var varying = regexp.MustCompile(`\b[0-9a-f]{8,12}\b|\b\d{4}-\d\d-\d\d\b|\b[A-Z][a-z]{2} \d\d? \d\d:\d\d\b|\b\d\d:\d\d(:\d\d)?\b|\b(\d+[ms])+\b`)

func TestTheWalkthroughShowsRealOutput(t *testing.T) {
	t.Parallel()
	testhost.Binary(t)
	team := testhost.NewTeam(t)
	people := map[string]*testhost.Machine{"ana": newMachine(team, "ana"), "ben": newMachine(team, "ben")}
	asShown := strings.NewReplacer(team.URL, "https://git.example.com/team/app.git",
		people["ana"].Home, "/home/ana", people["ben"].Home, "/home/ben")

	path := pagePath("walkthrough.md")
	rest := read(t, path)
	var rewritten strings.Builder
	var last string
	for at := command.FindStringSubmatchIndex(rest); at != nil; at = command.FindStringSubmatchIndex(rest) {
		who := rest[at[2]:at[3]]
		last = rest[at[4]:at[5]]
		rewritten.WriteString(rest[:at[1]])
		rest = rest[at[1]:]
		shown := outputAtStart(rest)
		rest = rest[len(shown):]

		printed, dir := typeIn(t, people[who], last)
		people[who], printed = people[who].In(dir), asShown.Replace(printed)
		rewritten.WriteString(printed)
		if !*writeWalkthrough && varying.ReplaceAllString(printed, "…") != varying.ReplaceAllString(shown, "…") {
			t.Errorf("%s$ %s\nprints:\n%s\nbut the page shows (renew it with -write-walkthrough):\n%s", who, last, printed, shown)
		}
	}
	if last != "collab report" {
		t.Fatalf("the walkthrough ends with %q, and not with the report", last)
	}
	if *writeWalkthrough {
		if err := os.WriteFile(path, []byte(rewritten.String()+rest), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// outputAtStart is the text before the next command or the end of the block.
func outputAtStart(text string) string {
	output, _, _ := strings.Cut(text, "```")
	if next := command.FindStringIndex(output); next != nil {
		return output[:next[0]]
	}
	return output
}

// typeIn runs a line in a shell, and returns what it printed and the folder that it ended in.
// The line must succeed, unless its comment says "refused": then it must exit with 3.
func typeIn(t *testing.T, m *testhost.Machine, line string) (printed, dir string) {
	t.Helper()
	result := m.Run("sh", "-ec", "exec 2>&1; trap 'pwd >~/.cwd' EXIT\n"+line)
	want := 0
	if strings.HasSuffix(line, "# refused") {
		want = 3
	}
	if result.Exit != want {
		t.Fatalf("want exit %d from %s", want, result)
	}
	return result.Stdout, strings.TrimSpace(read(t, filepath.Join(m.Home, ".cwd")))
}
