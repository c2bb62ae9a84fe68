//go:build unix

package landing

import (
	"os"
	"os/signal"
	"syscall"
	"testing"
)

// Under nohup, children would inherit an ignored SIGHUP. One that is caught here reaches them as usual.
func TestMain(m *testing.M) {
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	os.Exit(m.Run())
}
