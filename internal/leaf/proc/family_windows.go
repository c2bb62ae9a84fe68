package proc

import "os"

// taskkill finds the descendants itself.
func childrenByParent() map[int][]int { return nil }

// A program without a console cannot be asked.
func askToEnd(pid int) { forceToEnd(pid) }

func forceToEnd(pid int) {
	if leader, err := os.FindProcess(pid); err == nil {
		_ = killTree(leader) // It fails only for a process that has gone.
	}
}
