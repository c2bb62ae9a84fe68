package proc

import (
	"os/exec"
	"time"
)

// StopGently makes cancelling cmd's context ask it to stop, so that it can remove its locks and
// half-written files, and kills it only if it takes too long. An isolated command, for which this
// comes after Isolate, is asked together with its children.
func StopGently(cmd *exec.Cmd) {
	const grace, step = 3 * time.Second, 2 * time.Millisecond
	kill := cmd.Cancel
	cmd.Cancel = func() error {
		if askToStop(cmd) == nil {
			for waited := time.Duration(0); waited < grace && unfinished(cmd.Process); waited += step {
				time.Sleep(step)
			}
		}
		return kill()
	}
}
