package testhost

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// Result is how a process ended. Exit is -1 if it was killed or could not start.
type Result struct {
	Args           []string
	Exit           int
	Stdout, Stderr string
}

func (r Result) String() string {
	return fmt.Sprintf("%s: exit %d\n%s%s", strings.Join(r.Args, " "), r.Exit, r.Stdout, r.Stderr)
}

// Must fails the test unless the process succeeded, and returns its trimmed output.
func (r Result) Must(tb testing.TB) string {
	tb.Helper()
	if r.Exit != 0 {
		tb.Fatal(r)
	}
	return strings.TrimSpace(r.Stdout)
}

// run never stops the test, so any goroutine may call it.
func run(tb testing.TB, cmd *exec.Cmd) Result {
	tb.Helper()
	var stdout, stderr bytes.Buffer
	// A shared SSH connection outlives git and keeps its pipes open.
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, 5*time.Second
	if err := cmd.Start(); err != nil {
		tb.Errorf("starting %s: %v", cmd, err)
		return Result{Args: cmd.Args, Exit: -1}
	}
	watchdog := time.AfterFunc(Patience, func() { _ = cmd.Process.Kill() })
	err := cmd.Wait()
	if !watchdog.Stop() {
		tb.Errorf("%s hung, and was killed", cmd)
	} else if errors.Is(err, exec.ErrWaitDelay) {
		tb.Logf("%s left a process that holds its output open", cmd)
	}
	return Result{Args: cmd.Args, Exit: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

// baseEnv carries nothing of the developer's: no settings, keys, proxies or agent clients.
func baseEnv() []string {
	path := []string{filepath.Dir(binaryPath()), filepath.Dir(systemGit()), "/usr/bin", "/bin"}
	env := []string{"LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}
	if raceEnabled {
		// The race detector otherwise sleeps for a second in every process that exits.
		env = append(env, "GORACE=atexit_sleep_ms=0")
	}
	if runtime.GOOS == "windows" {
		path = path[:2]
		env = append(env, "SystemRoot="+os.Getenv("SystemRoot"), "TEMP="+os.TempDir())
	}
	return append(env, "PATH="+strings.Join(path, string(os.PathListSeparator)))
}
