package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// readStat gives what the system's table has on a process.
func readStat(pid int) (parent int, started string, running bool) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// The fields follow the command's name, which may itself hold spaces and brackets.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	const state, parentID, startTime = 0, 1, 19
	if err != nil || len(fields) <= startTime || fields[state] == "Z" {
		return 0, "", false
	}
	parent, _ = strconv.Atoi(fields[parentID])
	return parent, fields[startTime], true
}

func startOf(pid int) (started string, running bool) {
	_, started, running = readStat(pid)
	return started, running
}

func childrenByParent() map[int][]int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc") // Without it, only the process's own group is found.
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			parent, _, _ := readStat(pid)
			children[parent] = append(children[parent], pid)
		}
	}
	return children
}
