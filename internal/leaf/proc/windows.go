//go:build windows

package proc

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Detach gives cmd a process group of its own and no console, so that it outlives its parent.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

// Windows has no signal that asks a process to stop.
func askToStop(*exec.Cmd) error { return errors.ErrUnsupported }

func killTree(leader int) error {
	return exec.CommandContext(context.Background(), "taskkill", "/T", "/F", "/PID", strconv.Itoa(leader)).Run()
}

// taskkill finds the descendants itself.
func childrenByParent() map[int][]int { return nil }

var unbiasedInterruptTime = windows.NewLazySystemDLL("kernel32.dll").NewProc("QueryUnbiasedInterruptTime")

// Uptime is a clock that all processes share and nobody can set. It stands still during sleep.
func Uptime() time.Duration {
	var ticks uint64
	_, _, _ = unbiasedInterruptTime.Call(uintptr(unsafe.Pointer(&ticks))) // Fails only for a nil pointer.
	return time.Duration(ticks) * 100 * time.Nanosecond
}

// FileID stays the same when a file is moved, and differs for a copy.
func FileID(path string) uint64 {
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) != nil {
		return 0
	}
	return uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)
}

// Private is always false: file modes do not say who can enter a folder here.
func Private(string) bool { return false }

func startOf(pid int) (started string, running bool) {
	const stillActive = 259
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return "", false
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	var code uint32
	var created, exited, kernel, user windows.Filetime
	if windows.GetExitCodeProcess(handle, &code) != nil || code != stillActive ||
		windows.GetProcessTimes(handle, &created, &exited, &kernel, &user) != nil {
		return "", false
	}
	return strconv.FormatInt(created.Nanoseconds(), 10), true
}
