package git

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"

	"collab/internal/leaf/disk"
)

// ErrNotAServer means that something other than git answered at an HTTP address.
var ErrNotAServer = errors.New("the answer is not from a git server (is a sign-in page in the way?)")

// RunOverHTTP runs a command that lists an HTTP remote's refs, and checks that it was git that answered.
// Git takes any other page, such as a captive portal's, for an empty list in its old "dumb" protocol.
// The check needs a file for a moment, which is made under dir.
func (c Command) RunOverHTTP(ctx context.Context, dir string) (string, error) {
	dir, err := os.MkdirTemp(dir, "collab-trace-")
	if err != nil {
		return "", disk.Failure(err)
	}
	defer os.RemoveAll(dir)
	trace := filepath.Join(dir, "packets")
	out, err := c.With("GIT_TRACE_PACKET=" + trace).Run(ctx)
	packets, _ := os.ReadFile(trace) // Git makes the file only if it has a packet to note.
	if err == nil && out == "" && !bytes.Contains(packets, []byte("< version 2")) && !bytes.Contains(packets, []byte("< # service=")) {
		return "", ErrNotAServer
	}
	return out, err
}
