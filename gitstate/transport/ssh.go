package transport

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"collab/gitstate/git"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
)

// sshEnv adds connection sharing and time limits to the user's own OpenSSH command, each only
// where their configuration for this host leaves it unset. Any other program is left alone.
func sshEnv(options Options, config git.Config) []string {
	target := parse(options.Endpoint.PushURL)
	command := cmp.Or(os.Getenv("GIT_SSH_COMMAND"), config.Get("core.sshcommand"), text.ShellWord(cmp.Or(os.Getenv("GIT_SSH"), "ssh")))
	program, _, _ := strings.Cut(command, " ")
	if !strings.Contains(target.Scheme, "ssh") || filepath.Base(program) != "ssh" || strings.HasPrefix(target.Hostname(), "-") {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	// The command is asked what it would use for the host. An alias lends git's shell, on Windows too.
	settings, err := git.Run(ctx, options.Repo.Dir(), "-c", "alias.collab-ssh=!"+command, "collab-ssh", "-G", target.Hostname())
	if err != nil {
		return nil
	}
	has := func(line string) bool { return strings.Contains("\n"+settings, "\n"+line) }
	command += " -o BatchMode=yes"
	if has("connecttimeout none") {
		command += " -o ConnectTimeout=10"
	}
	if has("serveraliveinterval 0") {
		command += " -o ServerAliveInterval=5"
	}
	// A socket's path must be short, so it cannot be in the repository.
	sockets := filepath.Join("/tmp", fmt.Sprint("collab-ssh-", os.Getuid()))
	_ = os.Mkdir(sockets, 0o700) // Private checks the result.
	if !has("controlpath ") && proc.Private(sockets) {
		// One connection per clone and command: another clone may use another key for the same host.
		name := text.Digest(options.Dir+"\x00"+options.Endpoint.PushURL+"\x00"+command, 10)
		command += fmt.Sprintf(" -o ControlMaster=auto -o ControlPersist=60 -o ControlPath=%s/%s", sockets, name)
	}
	return []string{"GIT_SSH_COMMAND=" + command}
}
