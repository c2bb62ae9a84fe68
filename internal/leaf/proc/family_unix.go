//go:build unix

package proc

import "syscall"

// These fail only for a process that has gone, or that leads no group.

func askToEnd(pid int) { _ = syscall.Kill(pid, syscall.SIGTERM) }

func forceToEnd(pid int) {
	_ = syscall.Kill(-pid, syscall.SIGKILL)
	_ = syscall.Kill(pid, syscall.SIGKILL)
}
