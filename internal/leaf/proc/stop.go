package proc

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// Grace is how long a program that is asked to stop has to remove its locks and half-written files.
const Grace = 3 * time.Second

// StopGently makes cancelling cmd's context ask it to stop, and kills it only if it takes too
// long. An isolated command, for which this comes after Isolate, is asked together with its children.
func StopGently(cmd *exec.Cmd) {
	kill := cmd.Cancel
	cmd.Cancel = func() error {
		if askToStop(cmd) == nil {
			waitWhile(Grace, func() bool { return cmd.Process.Signal(syscall.Signal(0)) == nil })
		}
		return kill()
	}
}

// Stop ends an isolated process and all that descends from it, also in sessions of their own, as
// an agent's client gives to its shell commands. They get grace to clean up, such as git's locks.
func (p Process) Stop(grace time.Duration) {
	if !p.Alive() || !findsOwnNamespace() {
		return
	}
	family := withDescendants([]Process{p})
	if runtime.GOOS != "windows" { // There a program without a console cannot be asked.
		for _, member := range family {
			member.signal(syscall.SIGTERM)
		}
		waitWhile(grace, func() bool { return slices.ContainsFunc(family, Process.Alive) })
	}
	for _, member := range withDescendants(family) {
		_ = killTree(member.PID) // It may lead no group.
		member.signal(syscall.SIGKILL)
	}
}

func (p Process) signal(signal syscall.Signal) {
	if process, err := os.FindProcess(p.PID); err == nil {
		_ = process.Signal(signal) // It fails only for a process that has gone.
	}
}

func waitWhile(longest time.Duration, running func() bool) {
	for deadline := time.Now().Add(longest); running() && time.Now().Before(deadline); {
		time.Sleep(2 * time.Millisecond)
	}
}

// withDescendants lists those of the processes that still run, and then their descendants.
func withDescendants(roots []Process) (family []Process) {
	children, listed := childrenByParent(), map[int]bool{}
	for _, root := range roots {
		if root.Alive() {
			family, listed[root.PID] = append(family, root), true
		}
	}
	for i := 0; i < len(family); i++ {
		for _, pid := range children[family[i].PID] {
			if child, running := Find(pid); running && !listed[pid] {
				family, listed[pid] = append(family, child), true
			}
		}
	}
	return family
}
