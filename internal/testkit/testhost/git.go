package testhost

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"collab/internal/leaf/backoff"
)

// Patience is how long any wait in this package lasts before it fails the test.
const Patience = 90 * time.Second

// Eventually polls until holds is true, for conditions that another process brings about.
func Eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	deadline := time.Now().Add(Patience)
	for tries := 1; !holds(); tries++ {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(backoff.Doubling{First: time.Millisecond, Longest: 100 * time.Millisecond}.After(tries))
	}
}

// TempDir is like testing's, but short enough to hold a Unix socket and free of symbolic links.
func TempDir(tb testing.TB) string {
	tb.Helper()
	dir, err := os.MkdirTemp("", "collab")
	check(tb, err)
	tb.Cleanup(func() {
		if err := os.RemoveAll(dir); err != nil {
			tb.Logf("leaving %s behind: %v", dir, err)
		}
	})
	resolved, err := filepath.EvalSymlinks(dir)
	check(tb, err)
	return resolved
}

// WriteFile writes a file and the folders above it. Content that starts with #! is executable.
func WriteFile(tb testing.TB, path, content string) {
	tb.Helper()
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	check(tb, os.MkdirAll(filepath.Dir(path), 0o755))
	// A child forked while the file is open would keep it open, and it could not be run meanwhile.
	syscall.ForkLock.RLock()
	err := os.WriteFile(path, []byte(content), mode)
	syscall.ForkLock.RUnlock()
	check(tb, err)
}

// Git runs git in dir, with nobody's configuration, and returns its trimmed output.
func Git(tb testing.TB, dir string, args ...string) string {
	tb.Helper()
	cmd := exec.CommandContext(context.Background(), systemGit(), args...)
	cmd.Dir = dir
	cmd.Env = append(baseEnv(), "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=founder", "GIT_AUTHOR_EMAIL=founder@example.com",
		"GIT_COMMITTER_NAME=founder", "GIT_COMMITTER_EMAIL=founder@example.com")
	return run(tb, cmd).Must(tb)
}

// InitBare makes an empty bare repository whose default branch is main.
func InitBare(tb testing.TB, dir string, initOptions ...string) {
	tb.Helper()
	Git(tb, "", append([]string{"init", "--quiet", "--bare", "--template=", "--initial-branch=main", dir}, initOptions...)...)
	config, err := os.ReadFile(filepath.Join(dir, "config"))
	check(tb, err)
	// A collection in the background would outlive the test.
	WriteFile(tb, filepath.Join(dir, "config"), string(config)+"[core]\nfsync = none\n[receive]\nautogc = false\n[uploadpack]\nallowFilter = true\n")
}

// Seed gives an empty bare repository a main branch with a README.md.
func Seed(tb testing.TB, dir string) {
	tb.Helper()
	cmd := exec.CommandContext(context.Background(), systemGit(), "fast-import", "--quiet")
	cmd.Dir, cmd.Env = dir, baseEnv()
	cmd.Stdin = strings.NewReader("commit refs/heads/main\ncommitter founder <founder@example.com> 1700000000 +0000\n" +
		"data <<END\nStart the app\nEND\nM 644 inline README.md\ndata <<END\n# app\nEND\n")
	run(tb, cmd).Must(tb)
}

// systemGit is found once, so that a test that puts another git on PATH changes only the client.
var systemGit = sync.OnceValue(func() string {
	path, err := exec.LookPath("git")
	if err != nil {
		panic("these tests need git on PATH")
	}
	return path
})

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
