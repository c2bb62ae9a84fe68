package claudetest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"collab/internal/leaf/proc"
	"collab/internal/testkit/testhost"
)

// Key is the made-up API key that clients get.
const Key = "made-up-key-for-the-loopback-mock"

// Client is one of the project's installed agent clients, with a home folder of its own.
type Client struct {
	Path string
	Home string
	// Env is the client's whole environment: nothing is inherited. Later entries win.
	Env []string
}

// New prepares Claude Code to talk to api. The programs in the folders of bin are on its PATH.
func New(t testing.TB, api *API, bin ...string) *Client {
	t.Helper()
	return Other(t, "claude", api, bin...)
}

// Other is New for any installed client: "claude", "codex" or "opencode".
func Other(t testing.TB, name string, api *API, bin ...string) *Client {
	t.Helper()
	path, home := testhost.Tool(t, name), testhost.TempDir(t)
	return &Client{Path: path, Home: home, Env: []string{
		"HOME=" + home,
		"TMPDIR=" + testhost.TempDir(t),
		"PATH=" + strings.Join(append(bin, basics(t), "/usr/bin", "/bin"), string(os.PathListSeparator)),
		"SHELL=/bin/bash",
		"LANG=C.UTF-8",
		"GIT_CONFIG_NOSYSTEM=1",
		"ANTHROPIC_API_KEY=" + Key,
		"ANTHROPIC_BASE_URL=" + api.URL,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"OPENCODE_DISABLE_AUTOUPDATE=1",
		"OPENCODE_DISABLE_MODELS_FETCH=1",
		// Where Offline has no network namespace to offer, other traffic still ends at the mock.
		"HTTPS_PROXY=" + api.URL,
		"HTTP_PROXY=" + api.URL,
		"NO_PROXY=127.0.0.1,localhost",
	}}
}

// basics is a folder with just the programs that clients need, wherever those are installed, so
// that a client of the user's own, beside them, stays off the PATH.
func basics(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"git", "node"} {
		path, err := exec.LookPath(name)
		if err == nil {
			err = os.Symlink(path, filepath.Join(dir, name))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// On prepares an installed client for the person at m, with their home folder, git and collab.
func On(t testing.TB, name string, m *testhost.Machine, api *API) *Client {
	t.Helper()
	c := Other(t, name, api, filepath.Dir(testhost.Binary(t)))
	c.Home, c.Env = m.Home, slices.Concat(m.Env, c.Env, []string{"HOME=" + m.Home})
	return c
}

// Command prepares a run in dir. It ends, with its children, when the test does or after Patience.
func (c *Client) Command(t testing.TB, dir string, args ...string) *exec.Cmd {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, c.Path, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, c.Env, 5*time.Second
	proc.Isolate(cmd)
	return cmd
}

// Run returns all that the client printed, and fails the test if the client fails.
func (c *Client) Run(t testing.TB, dir string, args ...string) string {
	t.Helper()
	out, err := c.Command(t, dir, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", filepath.Base(c.Path), args, err, out)
	}
	return string(out)
}
