package testhost

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// ProjectRoot is the folder that holds go.mod.
func ProjectRoot() string { return projectRoot }

// projectRoot is found before any test can change the working directory.
var projectRoot = func() string {
	dir, _ := os.Getwd() // Tests start in their package's folder.
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Binary is the path of collab, built from this checkout. All test packages share one build, which
// has the race detector if the test has. Its folder is first on every Machine's PATH.
func Binary(tb testing.TB) string {
	tb.Helper()
	check(tb, build())
	return binaryPath()
}

func binaryPath() string {
	flavour, name := "plain", "collab"
	if raceEnabled {
		flavour = "race"
	}
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(ProjectRoot(), ".tools", "build", flavour, name)
}

// buildEnv is taken before any test can move HOME, and with it Go's caches.
var buildEnv = os.Environ()

var build = sync.OnceValue(func() error {
	if err := dependOnSources(); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(binaryPath()), 0o755); err != nil {
		return err
	}
	lock := flock.New(binaryPath() + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	// go build leaves a current binary alone, so only the first package pays for the link.
	cmd := exec.CommandContext(context.Background(), "go", "build", "-buildvcs=false", "-race="+strconv.FormatBool(raceEnabled), "-o", binaryPath(), "./cmd/collab")
	cmd.Dir, cmd.Env = ProjectRoot(), buildEnv
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building collab: %w\n%s", err, out)
	}
	return nil
})

// dependOnSources lists every source folder, so that go test does not answer from its cache after
// a change to code that is in the binary but that the test does not import.
func dependOnSources() error {
	root := ProjectRoot()
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && filepath.Dir(path) == root && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		return err
	})
}
