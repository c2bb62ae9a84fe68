package proc

import (
	"context"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Run runs the command in a job, which Windows ends when this process closes it or dies.
func (t Tied) Run(ctx context.Context) error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(job) }()
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "cmd")
	t.configure(cmd)
	// Go escapes an argument's quotes in a way that cmd does not know, so the line goes as it is:
	// /S takes off only the outer pair.
	cmd.SysProcAttr.CmdLine = `cmd /S /C "` + t.Line + `"`
	return Run(cmd, func(shell Process) {
		// It fails only for a command that has ended already.
		if process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(shell.PID)); err == nil {
			_ = windows.AssignProcessToJobObject(job, process)
			_ = windows.CloseHandle(process)
		}
	})
}
