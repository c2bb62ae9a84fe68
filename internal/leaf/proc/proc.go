// Package proc holds what differs between operating systems: process groups, liveness, the
// time since boot, file identity, the shell and sandboxes.
package proc

import (
	"errors"
	"os"
	"os/exec"
)

// Isolate runs cmd away from the terminal, and makes cancelling its context end its children too.
// The command must come from exec.CommandContext.
func Isolate(cmd *exec.Cmd) {
	Detach(cmd)
	cmd.Cancel = func() error { return killTree(cmd.Process.Pid) }
}

// Run is cmd.Run, and tells started, if that is set, of the process. It is no failure that a child
// which was left running kept the output open for longer than cmd.WaitDelay.
func Run(cmd *exec.Cmd, started func(Process)) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	if started != nil {
		process, _ := Find(cmd.Process.Pid) // One that has exited already is never taken to be alive.
		started(process)
	}
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}

// Process identifies a process in a way that survives the reuse of its id, where the system
// says when it started.
type Process struct {
	PID     int    `json:"pid"`
	Started string `json:"started,omitempty"`
}

// Find returns the running process with this id.
func Find(pid int) (Process, bool) {
	if pid <= 0 {
		return Process{}, false
	}
	started, running := startOf(pid)
	return Process{PID: pid, Started: started}, running
}

// Self is this process.
func Self() Process {
	self, _ := Find(os.Getpid())
	return self
}

// Alive reports whether the same process still runs.
func (p Process) Alive() bool {
	found, running := Find(p.PID)
	return running && found == p
}

var errOtherNamespace = errors.New("the process is in another PID namespace")

// End kills an isolated process and its children, if it is still the same process.
func (p Process) End() error {
	if !p.Alive() {
		return nil
	}
	if !findsOwnNamespace() {
		return errOtherNamespace
	}
	return killTree(p.PID)
}
