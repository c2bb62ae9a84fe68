package proc

import "golang.org/x/sys/unix"

func childrenByParent() map[int][]int {
	children := map[int][]int{}
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // Without it, only the process's own group is found.
	for _, info := range all {
		children[int(info.Eproc.Ppid)] = append(children[int(info.Eproc.Ppid)], int(info.Proc.P_pid))
	}
	return children
}
