package proc

import (
	"strconv"

	"golang.org/x/sys/unix"
)

func startOf(pid int) (started string, running bool) {
	const zombie = 5
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || info.Proc.P_stat == zombie {
		return "", false
	}
	return strconv.FormatInt(info.Proc.P_starttime.Nano(), 10), true
}

func childrenByParent() map[int][]int {
	children := map[int][]int{}
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // Without it, only the process's own group is found.
	for _, info := range all {
		children[int(info.Eproc.Ppid)] = append(children[int(info.Eproc.Ppid)], int(info.Proc.P_pid))
	}
	return children
}
