package testhost

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"testing"
)

const sshdConfig = `HostKey %[1]s/host
AuthorizedKeysFile %[1]s/member.pub
AuthenticationMethods publickey
StrictModes no
UsePAM no
PermitUserRC no
DisableForwarding yes
AcceptEnv GIT_PROTOCOL
SetEnv HOME=%[1]s GIT_CONFIG_NOSYSTEM=1 PATH=%[2]s:/usr/bin:/bin
`

const sshConfig = `Host *
  BatchMode yes
Host githost
  HostName 127.0.0.1
  Port %[2]s
  User %[3]s
  IdentityFile %[1]s/member
  IdentitiesOnly yes
  HostKeyAlias githost
  UserKnownHostsFile %[1]s/known_hosts
  StrictHostKeyChecking yes
`

// NewSSHTeam makes a team whose remote is githost:PATH, a real OpenSSH server behind a relay.
// Only each machine's ~/.ssh/config knows the address, user and key behind that alias.
func NewSSHTeam(tb testing.TB) (*Team, *Relay) {
	tb.Helper()
	sshd, dir := Tool(tb, "sshd"), TempDir(tb)
	for _, key := range []string{"host", "member"} {
		run(tb, exec.CommandContext(context.Background(), "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(dir, key))).Must(tb)
	}
	hostKey, err := os.ReadFile(filepath.Join(dir, "host.pub"))
	check(tb, err)
	WriteFile(tb, filepath.Join(dir, "known_hosts"), "githost "+string(hostKey))
	WriteFile(tb, filepath.Join(dir, "sshd_config"), fmt.Sprintf(sshdConfig, dir, filepath.Dir(systemGit())))
	if os.Geteuid() == 0 {
		// As root, sshd insists on this empty folder, which its service would otherwise make.
		check(tb, os.MkdirAll("/run/sshd", 0o755))
	}

	relay := newRelay(tb, func(r *Relay, client net.Conn) {
		// In inetd mode sshd needs no port of its own.
		if err := serveSSH(r, client, exec.CommandContext(context.Background(), sshd, "-i", "-q", "-f", filepath.Join(dir, "sshd_config"))); err != nil {
			tb.Errorf("starting sshd: %v", err)
		}
	})
	_, port, err := net.SplitHostPort(relay.Address)
	check(tb, err)
	me, err := user.Current()
	check(tb, err)
	ssh, err := exec.LookPath("ssh")
	check(tb, err)
	team := NewPathTeam(tb)
	team.URL = "githost:" + team.Origin
	team.Prepare = func(m *Machine) {
		config := filepath.Join(m.Home, ".ssh", "config")
		m.WriteFile(config, fmt.Sprintf(sshConfig, dir, port, me.Username))
		// ssh takes the home folder from the user database, not from HOME.
		m.Install("ssh", fmt.Sprintf("#!/bin/sh\nexec '%s' -F '%s' \"$@\"\n", ssh, config))
	}
	return team, relay
}

func serveSSH(r *Relay, client net.Conn, sshd *exec.Cmd) error {
	sshd.Env = baseEnv()
	in, err := sshd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := sshd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := sshd.Start(); err != nil {
		return err
	}
	r.join(client, in, out)
	_ = sshd.Wait() // sshd reports every disconnection as a failure.
	return nil
}
