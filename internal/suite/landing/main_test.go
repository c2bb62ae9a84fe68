//go:build unix

package landing

import (
	"os"
	"os/signal"
	"syscall"
	"testing"

	"collab/internal/testkit/testhost"
)

// Under nohup, children would inherit an ignored SIGHUP. One that is caught here reaches them as usual.
func TestMain(m *testing.M) {
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	testhost.KeepFilesInMemory()
	os.Exit(m.Run())
}
