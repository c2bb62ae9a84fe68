package cli

import (
	"os"
	"strconv"
	"strings"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
)

// blameSandbox adds the likeliest cause to a failure to reach the remote from inside a sandbox.
func blameSandbox(failure *fault.Error) *fault.Error {
	client, _ := strconv.Atoi(os.Getenv("CLAUDE_PID")) // Unset at a shell.
	if !fault.Is(failure, fault.Unreachable, fault.Denied) || !proc.Sandboxed(client) {
		return failure
	}
	const advice = "This ran in a sandbox, which may block the host or your keys. The user can allow the host there, or run the command in a terminal."
	return failure.WithHint("%s", strings.TrimSpace(failure.Hint+"\n"+advice))
}
