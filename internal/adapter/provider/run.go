package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
)

// maxOutput is far above any real answer, and bounds memory when a program never stops printing.
const maxOutput = 8 << 20

// emptyFolder is where the program runs. Files that a client needs stand beside it.
const emptyFolder = "empty"

type invocation struct {
	args, env []string
	stdin     []byte
}

type output struct {
	stdout, stderr []byte
	exit           error
}

// noAnswer is the error for a program that gave none, with the last that it printed.
func (o output) noAnswer() error {
	said := bytes.TrimSpace(o.stderr)
	if len(said) == 0 {
		said = bytes.TrimSpace(o.stdout)
	}
	reason := "it printed no answer"
	if o.exit != nil {
		reason = o.exit.Error()
	}
	if len(said) == 0 {
		return errors.New(reason)
	}
	lines := bytes.Split(list.Last(said, 2000), []byte("\n"))
	return fmt.Errorf("%s: %s", reason, bytes.Join(list.Last(lines, 3), []byte(" ")))
}

var (
	errTimeout = errors.New("timeout")
	errTooLong = errors.New("too much output")
)

func run(ctx context.Context, chosen client, spec Spec, request Request) (output, error) {
	// Outside the repository, since clients read instructions from every folder above their own.
	dir, err := os.MkdirTemp("", "collab-provider-")
	if err != nil {
		return output{}, disk.Failure(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	var input bytes.Buffer
	encoder := json.NewEncoder(&input)
	encoder.SetEscapeHTML(false)
	if err := errors.Join(encoder.Encode(request.Input), disk.Mkdir(filepath.Join(dir, emptyFolder))); err != nil {
		return output{}, err
	}
	call, err := chosen.prepare(spec, request, input.Bytes(), dir)
	if err != nil {
		return output{}, err
	}

	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer time.AfterFunc(request.Timeout, func() { stop(errTimeout) }).Stop()
	stdout, stderr := &capped{stop: stop}, &capped{stop: stop}
	cmd := exec.CommandContext(limited, spec.Command[0], slices.Concat(spec.Command[1:], call.args)...)
	cmd.Dir = filepath.Join(dir, emptyFolder)
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), belongsToCaller), call.env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(call.stdin), stdout, stderr
	cmd.WaitDelay = time.Second
	proc.Isolate(cmd)
	if err := cmd.Start(); err != nil {
		return output{}, errors.Join(ctx.Err(), failure(spec, err.Error()))
	}
	if started, running := proc.Find(cmd.Process.Pid); running && request.Started != nil {
		request.Started(started)
	}
	exit := cmd.Wait()
	endChildren(cmd.Cancel)

	switch cause := context.Cause(limited); {
	case ctx.Err() != nil:
		return output{}, ctx.Err()
	case errors.Is(cause, errTooLong):
		return output{}, Reject("it is over the limit of " + text.Size(maxOutput))
	case errors.Is(cause, errTimeout):
		return output{}, fault.From(failure(spec, "it timed out after "+text.Span(request.Timeout)+", and was stopped")).
			WithHint("Find out what holds it up, or give a worker longer with `collab worker start --timeout DURATION`.")
	case errors.Is(exit, exec.ErrWaitDelay):
		exit = nil // It answered, but left a child that held its output open.
	}
	return output{stdout: stdout.data, stderr: stderr.data, exit: exit}, nil
}

// endChildren ends what a program that has exited left running in its process group. Windows
// knows a tree only by its leader's id, which may by now be another program's.
func endChildren(endGroup func() error) {
	if runtime.GOOS != "windows" {
		_ = endGroup()
	}
}

// belongsToCaller picks the variables that would tie the program to the repository, the team or
// the agent that happened to start us.
func belongsToCaller(variable string) bool {
	return strings.HasPrefix(variable, "GIT_") || strings.HasPrefix(variable, "COLLAB_") || strings.HasPrefix(variable, "ABLY_KEY=") || belongsToClient(variable)
}

// belongsToClient picks the variables of a model's client that happened to start us.
func belongsToClient(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{
		"OLDPWD", "CLAUDECODE", "CLAUDE_PID", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_ENTRYPOINT",
		"CLAUDE_CODE_SSE_PORT", "CLAUDE_ENV_FILE", "CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT",
	}, name)
}

// absoluteScripts makes absolute the arguments that name a file in dir, as in
// ["python3", "adapter.py"], which would not be found from the empty folder.
func absoluteScripts(args []string, dir string) []string {
	absolute := slices.Clone(args)
	for i, arg := range args {
		path := filepath.Join(dir, arg)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !filepath.IsAbs(arg) {
			absolute[i] = path
		}
	}
	return absolute
}

type capped struct {
	data []byte
	stop context.CancelCauseFunc
}

func (c *capped) Write(p []byte) (int, error) {
	if len(c.data)+len(p) > maxOutput {
		c.stop(errTooLong)
		return 0, errTooLong
	}
	c.data = append(c.data, p...)
	return len(p), nil
}
