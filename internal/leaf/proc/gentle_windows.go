package proc

import (
	"errors"
	"os"
	"os/exec"
)

// Windows has no signal that asks one process to stop.
func askToStop(*exec.Cmd) error { return errors.ErrUnsupported }

func unfinished(*os.Process) bool { return false }
