//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"collab/claims"
	"collab/internal/feature/messages"
	"collab/internal/leaf/text"
	"collab/internal/testkit/testhost"
)

func TestBadInputIsRefusedBeforeItReachesTheBranch(t *testing.T) {
	t.Parallel()
	team := testhost.NewTeam(t)
	ana := direct(team, "ana")
	ana.Collab("start")
	team.Host.ResetCounts()
	token := "ghp_" + strings.Repeat("a1", 18)
	var tooMany strings.Builder
	for i := range claims.MaxTasks + 1 {
		fmt.Fprintln(&tooMany, "- task", i)
	}
	for _, test := range []struct {
		code, stdin string
		args        []string
	}{
		{"too_large", strings.Repeat("x", text.MaxText+1), []string{"send", "all", "-"}},
		{"too_large", strings.Repeat("x", text.MaxImport+1), []string{"task", "import", "-"}},
		{"too_large", tooMany.String(), []string{"task", "import", "-"}},
		{"secret", "", []string{"task", "add", "Deploy", "--body", token}},
		{"secret", "- fine\n- " + token, []string{"task", "import", "-"}},
		{"secret", "", []string{"activity", token}},
		{"secret", "", []string{"done", "T1", "--note", token}},
		{"invalid", "", []string{"send", "all", "caf\xe9"}},
		{"invalid", "", []string{"task", "add", " "}},
		{"invalid", "", []string{"task", "import", "missing.md"}},
		{"invalid", "", []string{"join", "--as", "../ana"}},
	} {
		result := ana.Stdin(test.stdin).Try(append(test.args, "--json")...)
		if result.Exit != 2 || !strings.Contains(result.Stdout, `"code":"`+test.code) || strings.Contains(result.Stdout, token) {
			t.Errorf("%.40q: %.300s", test.args, result)
		}
	}
	if pushes := team.Host.Counts().Pushes; pushes != 0 {
		t.Errorf("%d pushes", pushes)
	}
}

func TestTextArrivesWholeAndIsPrintedInert(t *testing.T) {
	t.Parallel()
	team := testhost.NewPathTeam(t)
	ana, ben := direct(team, "ana"), direct(team, "ben")
	ana.Collab("start")
	ben.Collab("join")
	hostile := " \x1b]0;title\a\u009b2J\u202e\r\n\t- 🍕: \"x\" \\n\n\n"
	for _, args := range [][]string{
		{"ask", "ben", "-"}, {"task", "add", hostile, "--body", hostile, "--category", hostile}, {"claim", "T1"},
		{"release", "T1", "--note", hostile}, {"activity", hostile, "--blocked-on", "ben"}, {"join", "--model", hostile},
	} {
		ana.Stdin(hostile).Collab(args...)
	}
	var inbox messages.ItemsResult
	ben.JSON(&inbox, "inbox")
	if inbox.Items[0].Text != hostile {
		t.Errorf("got %q", inbox.Items[0].Text)
	}
	for _, args := range [][]string{{"status"}, {"inbox"}, {"task", "list"}, {"task", "show", "T1"}, {"log"}, {"thread", "M1"}, {"wait", "--peek"}, {"join", "--role", "tester"}} {
		for _, format := range []string{"--json", "--fresh"} {
			if said := ben.Collab(append(args, format)...); strings.ContainsAny(said, "\x1b\a\r\u009b\u202e") || !strings.Contains(said, "title") {
				t.Errorf("%v %s: %q", args, format, said)
			}
		}
	}
}

func TestCredentialsInAURLAppearNowhere(t *testing.T) {
	t.Parallel()
	team := testhost.NewTeam(t)
	ana := team.Machine("ana")
	must(t, os.Remove(filepath.Join(ana.Home, ".git-credentials")))
	if result := ana.Try("start"); result.Exit != 5 || !strings.Contains(result.Stderr, "git ls-remote origin") {
		t.Fatalf("without credentials: %s", result)
	}
	ana.Git("remote", "add", "state", strings.Replace(team.URL, "://", "://ana:"+testhost.WriteToken+"@", 1))
	everything := ana.Collab("start", "--remote", "state") + ana.Collab("status", "--json") + ana.Collab("doctor") + team.Git("log", "--patch", "collab-state")
	team.Host.SetWriteToken("revoked")
	everything += ana.Try("task", "add", "One").String() + ana.Try("send", "all", "hi").String() + ana.Try("doctor").String()
	ana.Collab("daemon", "stop")
	must(t, filepath.WalkDir(ana.Path(".git/collab"), func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		everything += string(content)
		return err
	}))
	if at := strings.Index(everything, testhost.WriteToken); at >= 0 || !strings.Contains(everything, "did not let you in") {
		t.Fatalf("at %d in:\n%.3000s", at, everything[max(0, at-200):])
	}
}
