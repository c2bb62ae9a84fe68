package ops

import (
	"os"
	"slices"
)

// inModelShell reports whether a client that gives no process id runs this command for its model.
func inModelShell() bool {
	marks := []string{"CODEX_THREAD_ID", "CURSOR_AGENT", "GEMINI_CLI", "OPENCODE"}
	return slices.ContainsFunc(marks, func(name string) bool { return os.Getenv(name) != "" })
}
