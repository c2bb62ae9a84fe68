// Package daemon is the background process of one clone, and the way to it. It holds a service
// with a warm connection and a decoded snapshot, and runs the same operations as anyone else.
//
// On each connection the daemon sends a greeting, takes one command, and sends one reply, all in JSON.
package daemon

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"collab/gitstate/git"
	"collab/internal/leaf/list"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/state/local"
)

const (
	// heartbeat is how often a daemon that is at work shows that it is not frozen.
	heartbeat = 2 * time.Second
	// silence is how long a client waits for any sign of life.
	silence = 5 * heartbeat
)

type greeting struct {
	Build   string       `json:"build"`
	Process proc.Process `json:"process"`
	Since   time.Time    `json:"since"`
	// Doorbell and Access are digests of the daemon's environment, which is fixed at its start.
	Doorbell string `json:"doorbell"`
	Access   string `json:"access"`
	// Addresses is a digest of the variables that can change where a remote leads.
	Addresses string `json:"addresses"`
	// Failing says that it cannot reach the remote.
	Failing bool `json:"failing"`
}

func addressDigest() string { return text.Digest(strings.Join(git.AddressEnv(), "\x00"), 8) }

func doorbellDigest() string { return digest("ABLY_KEY", "COLLAB_NTFY") }

func accessDigest() string {
	return digest("SSH_AUTH_SOCK", "GIT_SSH_COMMAND", "GIT_ASKPASS", "GH_TOKEN", "GITHUB_TOKEN", "https_proxy", "HTTPS_PROXY", "all_proxy")
}

// digest is empty if none of the variables is set.
func digest(variables ...string) string {
	values := list.Map(variables, os.Getenv)
	if strings.Join(values, "") == "" {
		return ""
	}
	return text.Digest(strings.Join(values, "\x00"), 8)
}

// needsRestart reports whether this process has a doorbell that the daemon lacks, or other
// credentials than those with which the daemon fails.
func (g greeting) needsRestart() bool {
	return doorbellDigest() != "" && g.Doorbell == "" || g.Failing && g.Access != accessDigest()
}

type command struct {
	Stop    bool        `json:"stop,omitempty"`
	Request ops.Request `json:"request"`
}

// build tells this binary from any other, even of the same version.
var build = sync.OnceValue(buildOnDisk)

func buildOnDisk() string {
	path, err := os.Executable()
	if err != nil {
		return ""
	}
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), "-", info.ModTime().UnixNano())
}

// home is the daemon's folder inside the clone's private one.
type home string

func homeOf(repo git.Repo) home { return home(filepath.Join(local.Dir(repo), "daemon")) }

func (h home) file(name string) string { return filepath.Join(string(h), name) }

func (h home) lock() string { return h.file("lock") }

func (h home) identity() string { return h.file("process.json") }

func (h home) log() string { return h.file("log") }

func (h home) disarmed() string { return h.file("disarmed") }

// socket calls use with a path to the socket that is short enough to bind or dial. The socket
// itself always lies in the private folder; a deep one is reached through a temporary link.
func (h home) socket(use func(path string) error) error {
	const name, longest = "socket", 100
	if len(h.file(name)) <= longest {
		return use(h.file(name))
	}
	parent := os.TempDir()
	if len(parent) > longest/2 {
		parent = "/tmp"
	}
	short, err := os.MkdirTemp(parent, "collab")
	if err != nil {
		return err
	}
	defer os.RemoveAll(short)
	if err := os.Symlink(string(h), filepath.Join(short, "d")); err != nil {
		return err
	}
	return use(filepath.Join(short, "d", name))
}
