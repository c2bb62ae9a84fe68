package proc

import (
	"io"
	"os/exec"
	"time"
)

// Tied is a shell command that ends, with all that it has started, when the shell exits, when its
// context ends, and when this process dies in any way.
type Tied struct {
	Line, Dir string
	Env       []string
	Output    io.Writer
	// InUse, if set, is a file that stays locked for as long as anything survives of a run that was
	// cut short, such as a program that has left the session.
	InUse string
}

// stopGrace is how long a command that is told to stop has to tidy up.
const stopGrace = 2 * time.Second

func (t Tied) configure(cmd *exec.Cmd) {
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = t.Dir, t.Env, t.Output, t.Output, stopGrace
	Isolate(cmd)
}
