package provider

import (
	"context"
	"encoding/json"
	"io"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"collab/internal/leaf/disk"
	"collab/internal/leaf/proc"
)

// An invocation is what one client needs for one job.
type invocation struct {
	args, env []string
	stdin     string
	// files has contents by path. They exist only while the client runs.
	files map[string]string
}

// surroundings are what the job gives any client.
type surroundings struct {
	dir string
	// env makes its environment from this process's.
	env            func(inherited []string) []string
	stdout, stderr io.Writer
	// grace is how long it gets to end by itself, once the context has ended.
	grace time.Duration
	// started learns the process before that gets its input, and progress learns of each line that it prints.
	started  func(proc.Process)
	progress func(doing string, charge float64)
}

// run runs a client until it stops or ctx ends, and leaves none of its processes behind.
func run(ctx context.Context, spec Spec, call invocation, around surroundings) (*report, error) {
	for path, content := range call.files {
		if err := disk.Cache(path, []byte(content)); err != nil {
			return nil, err
		}
		defer func() { _ = disk.Remove(path) }() // One that stays harms nothing.
	}
	chosen, r := clientFor(spec.Agent), &report{}
	lines := &lineWriter{take: func(line []byte) {
		doing := chosen.read(line, r)
		around.progress(doing, r.Charge())
	}}

	cmd := exec.CommandContext(ctx, spec.Command[0], slices.Concat(spec.Command[1:], call.args)...)
	cmd.Dir = around.dir
	cmd.Env = append(around.env(proc.EnvWithout(cmd.Environ(), clientVariables...)), call.env...)
	cmd.Stdout, cmd.Stderr = io.MultiWriter(lines, around.stdout), io.MultiWriter(&r.stderr, around.stderr)
	cmd.WaitDelay = time.Second
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	proc.Isolate(cmd)
	endGroup := cmd.Cancel
	cmd.Cancel = func() error {
		process, _ := proc.Find(cmd.Process.Pid) // One that has exited already needs no ending.
		process.Stop(around.grace)
		return endGroup()
	}
	r.exit = proc.Run(cmd, func(process proc.Process) {
		if around.started != nil {
			around.started(process)
		}
		go func() {
			defer stdin.Close()
			_, _ = io.WriteString(stdin, call.stdin) // It need not read its input.
		}()
	})
	// Windows knows a tree only by its leader's id, which may by now be another program's.
	if cmd.Process != nil && runtime.GOOS != "windows" {
		_ = endGroup()
	}
	lines.flush()
	if chosen.finish != nil {
		chosen.finish(r)
	}
	return r, nil
}

// clientVariables belong to a model's client that happened to start us.
var clientVariables = []string{
	"OLDPWD", "CLAUDECODE", "CLAUDE_PID", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_ENTRYPOINT",
	"CLAUDE_CODE_SSE_PORT", "CLAUDE_ENV_FILE", "CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT",
}

// literal spells strings, or a list or table of them, as JSON. That of a string or list is TOML too.
func literal(value any) string {
	spelled, _ := json.Marshal(value) // Strings always encode.
	return string(spelled)
}
