package testhost

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// ToolsDir is where .ci/install puts outside programs: $COLLAB_TOOLS, or else .tools in the checkout.
func ToolsDir() string {
	return cmp.Or(toolsOverride, filepath.Join(ProjectRoot(), ".tools"))
}

// Both are read before a test can adopt a Machine's environment.
var (
	toolsOverride = os.Getenv("COLLAB_TOOLS")
	inCI          = os.Getenv("CI") != ""
)

// Tool is the path of a program that .ci/install provides. PATH is never searched, so a developer's
// own agent client, with its account, is never run. Without the program the test is skipped,
// except in CI, where it fails.
func Tool(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(filepath.Join(ToolsDir(), "bin", name))
	switch {
	case err == nil:
	case inCI:
		tb.Fatalf("CI needs %s: %v", name, err)
	default:
		tb.Skipf("%s is not in %s: run .ci/install", name, ToolsDir())
	}
	return path
}
