//go:build unix

package proc

import (
	"context"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Run runs the command in a session of its own, beside a shell that waits for this process to close
// a socket, as it also does by dying, and then kills that session.
func (t Tied) Run(ctx context.Context) error {
	kill := "kill -s KILL 0"
	if findsOwnNamespace() {
		kill = "pkill -KILL -s 0; " + kill // Programs such as timeout leave the process group.
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return err
	}
	defer ours.Close()
	defer theirs.Close()
	script := `( (trap '' HUP INT TERM; read line <&3; ` + kill + `) >/dev/null 2>&1 & ); exec sh -c "$1" 3<&-`
	cmd := exec.CommandContext(ctx, "sh", "-c", script, "sh", t.Line)
	t.configure(cmd)
	cmd.ExtraFiles = []*os.File{theirs}
	cmd.Cancel = func() error { return askToStop(cmd) }
	if t.InUse != "" {
		inUse, err := os.OpenFile(t.InUse, os.O_CREATE|os.O_RDONLY, 0o600)
		if err != nil {
			return err
		}
		defer inUse.Close()
		// The children inherit the lock. What a finished run means to leave, like a build daemon, may stay.
		_ = unix.Flock(int(inUse.Fd()), unix.LOCK_EX|unix.LOCK_NB)
		defer func() {
			if ctx.Err() == nil {
				_ = unix.Flock(int(inUse.Fd()), unix.LOCK_UN)
			}
		}()
		cmd.ExtraFiles = append(cmd.ExtraFiles, inUse)
	}
	err = Run(cmd, nil)
	_ = theirs.Close()
	// The other end closes once the killing is over.
	_, _ = ours.WriteString("\n")
	_ = ours.SetReadDeadline(time.Now().Add(stopGrace))
	_, _ = io.Copy(io.Discard, ours)
	return err
}

func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock() // No other child may inherit either end.
	defer syscall.ForkLock.RUnlock()
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	unix.CloseOnExec(ends[0])
	unix.CloseOnExec(ends[1])
	_ = unix.SetNonblock(ends[0], true) // Deadlines need it.
	return os.NewFile(uintptr(ends[0]), "tie"), os.NewFile(uintptr(ends[1]), "tie"), nil
}
