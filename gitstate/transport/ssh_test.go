package transport

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"collab/gitstate/git"
)

func TestSSHGetsItsTimeLimitsWithoutShOnPath(t *testing.T) {
	bin := t.TempDir()
	for _, name := range []string{"git", "ssh"} {
		path, err := exec.LookPath(name)
		if err != nil {
			t.Skip(err)
		}
		if err := os.Symlink(path, filepath.Join(bin, name)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	t.Setenv("GIT_SSH_COMMAND", "ssh -F none")
	env := sshEnv(Options{Repo: git.Repo{Top: bin}, Endpoint: Endpoint{PushURL: "ssh://127.0.0.1/app.git"}}, nil)
	if got := strings.Join(env, ""); !strings.Contains(got, "BatchMode=yes -o ConnectTimeout=10") {
		t.Errorf("got %q", got)
	}
}
