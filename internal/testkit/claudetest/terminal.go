package claudetest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"collab/internal/leaf/proc"
	"collab/internal/testkit/testhost"
)

// Terminal is Claude Code as a person runs it, in a tmux server of its own. Monitors, the status
// line and questions to the user exist only here.
type Terminal struct {
	t       testing.TB
	program string
	env     []string
	socket  string
}

// Open starts the client in dir, past its first-run questions, and waits for its prompt.
func (c *Client) Open(t testing.TB, dir string, args ...string) *Terminal {
	t.Helper()
	seed := fmt.Sprintf(`{"hasCompletedOnboarding":true,"theme":"dark","customApiKeyResponses":{"approved":[%q]},"projects":{%s:{"hasTrustDialogAccepted":true}}}`,
		Key[len(Key)-20:], encode(dir))
	if err := os.WriteFile(filepath.Join(c.Home, ".claude.json"), []byte(seed), 0o600); err != nil {
		t.Fatal(err)
	}
	term := &Terminal{t: t, program: testhost.Tool(t, "tmux"), env: c.Env, socket: filepath.Join(testhost.TempDir(t), "tmux")}
	term.tmux(append([]string{"-u", "-f", os.DevNull, "new-session", "-d", "-x", "200", "-y", "60", "-c", dir, "--", "env", c.Path}, args...)...)
	t.Cleanup(term.close)
	term.Await("❯")
	return term
}

// Type enters a line at the prompt.
func (term *Terminal) Type(line string) {
	term.t.Helper()
	term.tmux("send-keys", "-l", "--", line)
	// Enter counts as part of a paste unless the text has been taken in first.
	term.Await("❯\u00a0" + line)
	term.tmux("send-keys", "Enter")
}

// Confirm takes the first option of a question. The client drops keys just after a question
// appears, so Enter is pressed until the question has gone.
func (term *Terminal) Confirm() {
	term.t.Helper()
	testhost.Eventually(term.t, "the question is answered", func() bool {
		term.tmux("send-keys", "Enter")
		return !strings.Contains(strings.ToLower(term.Screen()), "enter to select")
	})
}

// Screen is what the terminal shows.
func (term *Terminal) Screen() string {
	term.t.Helper()
	return term.tmux("capture-pane", "-p")
}

// Await waits until the terminal shows text.
func (term *Terminal) Await(text string) {
	term.t.Helper()
	testhost.Eventually(term.t, "the terminal shows "+text, func() bool { return strings.Contains(term.Screen(), text) })
}

// close waits for the client to end, as it writes to its home folder until then.
func (term *Terminal) close() {
	if term.t.Failed() {
		term.t.Log(term.Screen())
	}
	var pid int
	_, _ = fmt.Sscan(term.tmux("display-message", "-p", "#{pane_pid}"), &pid)
	client, _ := proc.Find(pid)
	term.tmux("kill-server")
	testhost.Eventually(term.t, "the client ends", func() bool { return !client.Alive() })
}

func (term *Terminal) tmux(args ...string) string {
	term.t.Helper()
	cmd := exec.CommandContext(context.Background(), term.program, append([]string{"-S", term.socket}, args...)...)
	cmd.Env = term.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		term.t.Fatalf("tmux %q: %v\n%s", args, err, out)
	}
	return string(out)
}
