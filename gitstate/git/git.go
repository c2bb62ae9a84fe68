// Package git is the only place that starts git.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
)

// Command is one run of git.
type Command struct {
	Dir  string
	Args []string
	// Env is added to this process's environment.
	Env   []string
	Stdin io.Reader
	// Stdout, if set, takes the output in place of the result of Run.
	Stdout io.Writer
	// Stderr, if set, also sees what git says as it says it.
	Stderr io.Writer
	// Foreign drops the variables that point git at the caller's repository, as set inside hooks.
	Foreign bool
	// Unattended takes away every way to prompt, and makes cancellation end git's children too.
	Unattended bool
	// Brief is for a short change of local state that must not stop half way. Once started, it
	// outlasts cancellation, the terminal's signals and this process.
	Brief bool
	// Started, if set, is told git's process.
	Started func(proc.Process)
}

// Given is the command with something to read.
func (c Command) Given(input string) Command {
	c.Stdin = strings.NewReader(input)
	return c
}

// With is the command with more in its environment.
func (c Command) With(env ...string) Command {
	c.Env = slices.Concat(c.Env, env)
	return c
}

// Do is Run for a command whose output does not matter.
func (c Command) Do(ctx context.Context) error {
	_, err := c.Run(ctx)
	return err
}

// names is Run for a command that ends each entry with a NUL.
func (c Command) names(ctx context.Context) ([]string, error) {
	out, err := c.Run(ctx)
	if err != nil {
		return nil, err // A git that was stopped may have written half an entry.
	}
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), nil
}

// Error is a run of git that did not exit with 0.
type Error struct {
	Verb   string
	Exit   int
	Stderr string
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s exited with %d", e.Verb, e.Exit)
	}
	return fmt.Sprintf("git %s: %s", e.Verb, e.Stderr)
}

// ExitCode is git's exit status if err is an Error, and otherwise -1.
func ExitCode(err error) int {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.Exit
	}
	return -1
}

// Stderr is what git said if err is an Error, and otherwise nothing.
func Stderr(err error) string {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.Stderr
	}
	return ""
}

// orphanGrace bounds the wait for pipes that a surviving child, such as a shared SSH
// connection, keeps open.
const orphanGrace = 200 * time.Millisecond

// Run returns git's output, less one final newline, whether or not git succeeded.
func (c Command) Run(ctx context.Context) (string, error) {
	var stdout, stderr bytes.Buffer
	if c.Brief && ctx.Err() == nil {
		ctx = context.WithoutCancel(ctx)
	}
	cmd := exec.CommandContext(ctx, "git", c.Args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.Dir, c.Stdin, &stdout, &stderr, orphanGrace
	if c.Stdout != nil {
		cmd.Stdout = c.Stdout
	}
	if c.Stderr != nil {
		cmd.Stderr = io.MultiWriter(&stderr, c.Stderr)
	}
	cmd.Env = cmd.Environ()
	if c.Foreign {
		cmd.Env = WithoutRepository(cmd.Env)
	}
	if c.Unattended {
		cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "GIT_ASKPASS="+os.Getenv("GIT_ASKPASS"), "SSH_ASKPASS_REQUIRE=never")
	}
	if c.Unattended || c.Brief {
		proc.Isolate(cmd)
	}
	proc.StopGently(cmd)
	cmd.Env = append(cmd.Env, credentialEnv(c.verb())...)
	// Git's messages are matched, so they must not be translated.
	cmd.Env = append(append(cmd.Env, "LANGUAGE=en"), c.Env...)

	err := proc.Run(cmd, c.Started)
	out := strings.TrimSuffix(stdout.String(), "\n")
	exited, ran := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return out, nil
	case ctx.Err() != nil:
		return out, ctx.Err()
	case ran:
		return out, &Error{Verb: c.verb(), Exit: exited.ExitCode(), Stderr: text.Redact(strings.TrimSpace(stderr.String()))}
	case errors.Is(err, exec.ErrNotFound):
		return out, fault.New(fault.Unsupported, "git is not on PATH.").WithHint("Install git, then run this again.")
	default:
		return out, fmt.Errorf("starting git %s: %w", c.verb(), err)
	}
}

func (c Command) verb() string {
	for i, arg := range c.Args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || c.Args[i-1] != "-c" && c.Args[i-1] != "-C") {
			return arg
		}
	}
	return ""
}

// Run runs git in dir and returns its output.
func Run(ctx context.Context, dir string, args ...string) (string, error) {
	return Command{Dir: dir, Args: args}.Run(ctx)
}

var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_NAMESPACE", "GIT_SHALLOW_FILE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_GRAFT_FILE",
}

// WithoutRepository is env less the variables that tie git to one repository.
func WithoutRepository(env []string) []string { return proc.EnvWithout(env, repositoryVariables...) }
