package acceptance

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"collab/internal/testkit/testhost"
)

// publish commits the checkout as it is now, edits included, to a new repository with a tag.
func publish(t *testing.T, tag string) (dir string) {
	t.Helper()
	dir = testhost.TempDir(t)
	testhost.Git(t, dir, "init", "--quiet", "--initial-branch=main")
	testhost.Git(t, dir, "--work-tree="+testhost.ProjectRoot(), "add", "--all")
	testhost.Git(t, dir, "commit", "--quiet", "--message", "Release")
	testhost.Git(t, dir, "tag", tag)
	return dir
}

func clone(t *testing.T, repository string) (dir string) {
	t.Helper()
	dir = testhost.TempDir(t)
	testhost.Git(t, dir, "clone", "--quiet", "file://"+filepath.ToSlash(repository), ".")
	return dir
}

// build runs a build tool with the developer's own Go set-up and caches.
func build(t *testing.T, dir string, env []string, program string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
}

// worksOnItsOwn deletes the sources, and then uses the program as a newcomer would.
func worksOnItsOwn(t *testing.T, program, sources, version string) {
	t.Helper()
	if err := os.RemoveAll(sources); err != nil {
		t.Fatal(err)
	}
	newcomer := testhost.NewMachine(t, "newcomer")
	newcomer.Dir = newcomer.Home
	newcomer.WriteFile(".gitconfig", "")
	if said := newcomer.Run(program, "--version").Must(t); !strings.HasSuffix(said, " "+version) {
		t.Errorf("--version says %q, want %s", said, version)
	}
	if said := newcomer.Run(program, "demo").Must(t); !strings.Contains(said, "is held by") {
		t.Errorf("the demo shows no race:\n%s", said)
	}
	divideWork(t, testhost.NewPathTeam(t), program)
}

func TestInstalledFromAGitURL(t *testing.T) {
	t.Parallel()
	sources, bin := clone(t, publish(t, "v0.7.1")), testhost.TempDir(t)
	build(t, sources, []string{"GOBIN=" + bin}, "go", "install", "-buildvcs=auto", "./cmd/collab")
	worksOnItsOwn(t, filepath.Join(bin, "collab"), sources, "0.7.1")
}

func TestInstalledFromAnArchive(t *testing.T) {
	t.Parallel()
	goreleaser, sources, home := testhost.Tool(t, "goreleaser"), clone(t, publish(t, "v0.7.2")), testhost.TempDir(t)
	config, err := os.ReadFile(filepath.Join(sources, ".goreleaser.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	// Only this machine's archive can be run, and each further one costs a whole compilation.
	config = regexp.MustCompile(`goos: \[.*`).ReplaceAll(config, []byte("goos: ["+runtime.GOOS+"]"))
	config = regexp.MustCompile(`goarch: \[.*`).ReplaceAll(config, []byte("goarch: ["+runtime.GOARCH+"]"))
	narrowed := filepath.Join(testhost.TempDir(t), "goreleaser.yaml")
	testhost.WriteFile(t, narrowed, string(config))
	build(t, sources, nil, goreleaser, "release", "--snapshot", "--config", narrowed)

	dist := filepath.Join(sources, "dist")
	build(t, dist, nil, "tar", "-tzf", "collab_0.7.2-snapshot_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz", "docs/commands.md", "docs/board.png")
	manual, err := os.ReadFile(filepath.Join(sources, "docs", "install.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, steps, _ := strings.Cut(string(manual), "```sh\n")
	steps, _, _ = strings.Cut(steps, "```")
	build(t, dist, []string{"HOME=" + home}, "sh", "-ec", steps)
	worksOnItsOwn(t, filepath.Join(home, ".local", "bin", "collab"), sources, "0.7.2-snapshot")
}
