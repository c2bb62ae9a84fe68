//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
)

func askToStop(cmd *exec.Cmd) error {
	if cmd.SysProcAttr != nil && cmd.SysProcAttr.Setsid {
		return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
	}
	return cmd.Process.Signal(syscall.SIGTERM)
}

func unfinished(child *os.Process) bool { return child.Signal(syscall.Signal(0)) == nil }
