package proc

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
)

func TestAProcessOfAnotherNamespaceIsNeverSignalled(t *testing.T) {
	const variable = "COLLAB_TEST_OUTER_PID"
	if pid, err := strconv.Atoi(os.Getenv(variable)); err == nil {
		outer, running := Find(pid)
		if err := outer.End(); !running || !errors.Is(err, errOtherNamespace) || !Sandboxed(pid) {
			t.Fatalf("running: %v, sandboxed: %v, ending it: %v", running, Sandboxed(pid), err)
		}
		return
	}
	// The namespace keeps this /proc, so the id is found there but would reach another process.
	inner := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	inner.Env = append(os.Environ(), variable+"="+strconv.Itoa(os.Getpid()))
	inner.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID}
	out, err := inner.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		t.Fatalf("%v: %s", err, out)
	} else if err != nil {
		t.Skipf("this system allows no namespaces: %v", err)
	}
}
