package proc

import (
	"bytes"
	"fmt"
	"os"
)

func startOf(pid int) (started string, running bool) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// The fields follow the command's name, which may itself hold spaces and brackets.
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	const state, startTime = 0, 19
	if err != nil || len(fields) <= startTime || fields[state][0] == 'Z' {
		return "", false
	}
	return string(fields[startTime]), true
}
