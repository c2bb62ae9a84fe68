//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Detach gives cmd a session of its own, so that it has no terminal and outlives its parent.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// askToStop reaches the children of a detached command too.
func askToStop(cmd *exec.Cmd) error {
	if cmd.SysProcAttr != nil && cmd.SysProcAttr.Setsid {
		return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
	}
	return cmd.Process.Signal(syscall.SIGTERM)
}

func killTree(leader int) error { return syscall.Kill(-leader, syscall.SIGKILL) }

// Uptime is a clock that all processes share and nobody can set. It stands still during sleep.
func Uptime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(awakeClock, &now) // Fails only for an unknown clock.
	return time.Duration(now.Nano())
}

// FileID stays the same when a file is moved, and differs for a copy.
func FileID(path string) uint64 {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil {
		return 0
	}
	return info.Ino
}

// Private reports whether path is a real folder that only this user can enter.
func Private(path string) bool {
	var info unix.Stat_t
	return unix.Lstat(path, &info) == nil && info.Mode&unix.S_IFMT == unix.S_IFDIR && info.Mode&0o077 == 0 && int(info.Uid) == os.Getuid()
}
