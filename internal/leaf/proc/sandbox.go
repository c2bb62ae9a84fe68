package proc

import "os"

// Sandboxed reports whether this process runs in a sandbox that its model client is outside of.
// There the ids of outside processes name nothing, or something else, and whatever is started
// ends with the command, or stays confined. client is the id that the client gave, or zero.
func Sandboxed(client int) bool {
	if os.Getenv("SANDBOX_RUNTIME") == "1" { // Claude Code's mark.
		return true
	}
	if client <= 0 || !inNestedNamespace() {
		return false
	}
	_, running := Find(client)
	return !running || !findsOwnNamespace()
}
