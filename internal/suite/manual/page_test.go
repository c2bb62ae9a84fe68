package manual

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"collab/internal/testkit/testhost"
)

func pagePath(name string) string { return filepath.Join(testhost.ProjectRoot(), "docs", name) }

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

// newMachine has no daemon, so that each read sees the write before it without waiting for a poll.
func newMachine(team *testhost.Team, name string) *testhost.Machine {
	m := team.Machine(name)
	m.Setenv("COLLAB_NO_DAEMON", "1")
	return m
}
