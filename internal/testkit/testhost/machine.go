package testhost

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Machine is one person's computer: its own home, git configuration, credentials and clone.
// Run and Try may be called from any goroutine; the methods that fail the test may not.
type Machine struct {
	Name string
	Home string
	// Dir is where commands run: the clone, unless In chose otherwise.
	Dir string
	// Env is the whole environment of its commands. Later entries win.
	Env []string

	tb    testing.TB
	stdin string
}

const gitConfig = `[user]
name = %[1]s
email = %[1]s@example.com
[credential]
helper = store
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
[core]
fsync = none
`

// NewMachine makes a machine that belongs to no team. Its daemon is stopped when the test ends.
func NewMachine(tb testing.TB, name string) *Machine {
	tb.Helper()
	home := TempDir(tb)
	m := &Machine{Name: name, Home: home, Dir: filepath.Join(home, "app"), Env: append(baseEnv(), "HOME="+home, "USERPROFILE="+home), tb: tb}
	WriteFile(tb, filepath.Join(home, ".gitconfig"), fmt.Sprintf(gitConfig, name))
	tb.Cleanup(m.stopDaemon)
	return m
}

func (m *Machine) stopDaemon() {
	_, noBinary := os.Stat(binaryPath())
	_, noState := os.Stat(filepath.Join(m.Dir, ".git", "collab"))
	if noBinary == nil && (noState == nil || m.Getenv("COLLAB_HOME") != "") && m.Getenv("COLLAB_NO_DAEMON") == "" {
		m.Run(binaryPath(), "daemon", "stop")
	}
}

// Setenv sets a variable for all later commands.
func (m *Machine) Setenv(name, value string) { m.Env = append(slices.Clip(m.Env), name+"="+value) }

// Getenv is the value that the machine's commands see.
func (m *Machine) Getenv(name string) string {
	for _, entry := range slices.Backward(m.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// With is the same machine with more variables, each as NAME=value.
func (m *Machine) With(env ...string) *Machine {
	other := *m
	other.Env = slices.Concat(m.Env, env)
	return &other
}

// In is the same machine in another folder, absolute or relative to Dir.
func (m *Machine) In(dir string) *Machine {
	other := *m
	other.Dir = m.Path(dir)
	return &other
}

// Stdin is the same machine with text on the standard input of its commands.
func (m *Machine) Stdin(text string) *Machine {
	other := *m
	other.stdin = text
	return &other
}

// Path resolves a name against Dir.
func (m *Machine) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(m.Dir, name)
}

// WriteFile writes a file, absolute or relative to Dir.
func (m *Machine) WriteFile(name, content string) {
	m.tb.Helper()
	WriteFile(m.tb, m.Path(name), content)
}

// Configure adds a setting to the machine's global git configuration.
func (m *Machine) Configure(key, value string) {
	m.tb.Helper()
	m.In(m.Home).Git("config", "--global", "--add", key, value)
}

// Install puts a script on the machine's PATH, ahead of everything else.
func (m *Machine) Install(name, script string) {
	m.tb.Helper()
	bin := filepath.Join(m.Home, "bin")
	m.WriteFile(filepath.Join(bin, name), script)
	m.Setenv("PATH", bin+string(os.PathListSeparator)+m.Getenv("PATH"))
}

// UseGit makes the git at path the machine's git.
func (m *Machine) UseGit(path string) {
	m.tb.Helper()
	target, err := filepath.EvalSymlinks(path)
	check(m.tb, err)
	m.Install("git", fmt.Sprintf("#!/bin/sh\nexec '%s' \"$@\"\n", target))
}

// Adopt gives this process the machine's environment, and no other but TMPDIR, until the test ends.
// It is for code that starts git in the test's own process. Such a test cannot be parallel.
func (m *Machine) Adopt() {
	m.tb.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "" && name != "TMPDIR" {
			m.tb.Setenv(name, "") // Arranges for the old value to come back.
			check(m.tb, os.Unsetenv(name))
		}
	}
	for _, entry := range m.Env {
		name, value, _ := strings.Cut(entry, "=")
		m.tb.Setenv(name, value)
	}
}

// Command prepares a process for the caller to start, signal and wait for. A bare program name is
// looked up on the machine's PATH, and "collab" is built first.
func (m *Machine) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), m.lookPath(program), args...)
	if program == "collab" {
		cmd.Err = build()
	}
	cmd.Dir, cmd.Env = m.Dir, m.Env
	if m.stdin != "" {
		cmd.Stdin = strings.NewReader(m.stdin)
	}
	return cmd
}

func (m *Machine) lookPath(program string) string {
	if program == "collab" {
		return binaryPath()
	}
	if filepath.IsAbs(program) {
		return program
	}
	for _, dir := range filepath.SplitList(m.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return path
		}
	}
	return m.Path(program)
}

// Run runs a program and returns whatever happened.
func (m *Machine) Run(program string, args ...string) Result {
	m.tb.Helper()
	return run(m.tb, m.Command(program, args...))
}

// Git runs git, requires success and returns the trimmed output.
func (m *Machine) Git(args ...string) string {
	m.tb.Helper()
	return m.Run("git", args...).Must(m.tb)
}

// Try runs collab and returns whatever happened.
func (m *Machine) Try(args ...string) Result {
	m.tb.Helper()
	return m.Run("collab", args...)
}

// Collab runs collab, requires success and returns the trimmed output.
func (m *Machine) Collab(args ...string) string {
	m.tb.Helper()
	return m.Try(args...).Must(m.tb)
}

// JSON runs collab with --json, requires success and decodes the output into result.
func (m *Machine) JSON(result any, args ...string) {
	m.tb.Helper()
	out := m.Collab(slices.Concat(args, []string{"--json"})...)
	if err := json.Unmarshal([]byte(out), result); err != nil {
		m.tb.Fatalf("collab %s: %v\n%s", strings.Join(args, " "), err, out)
	}
}
