package acceptance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"collab/internal/leaf/fault"
	"collab/internal/runtime/ops"
	"collab/internal/state/view"
	"collab/internal/testkit/testhost"
)

// refuseCommits has the remote refuse, in a host's words, any push with a commit that fails check.
func refuseCommits(t *testing.T, team *testhost.Team, check, words string) {
	t.Helper()
	testhost.WriteFile(t, filepath.Join(team.Origin, "hooks", "pre-receive"), fmt.Sprintf(`#!/bin/sh
while read old new ref; do
	for commit in $(git rev-list "$new" --not --all 2>/dev/null); do
		%s >/dev/null 2>&1 || { echo "%s"; exit 1; }
	done
done
`, check, words))
}

func wantHint(t *testing.T, who user, hint string, args ...string) {
	t.Helper()
	if refusal := who.isRefused(fault.Denied, args...); !strings.Contains(refusal.Hint, hint) {
		t.Fatalf("%v: the refusal is %+v", args, refusal)
	}
}

func TestAHostThatWantsAKnownAuthor(t *testing.T) {
	t.Parallel()
	team := testhost.NewTeam(t)
	refuseCommits(t, team, `git log -1 --format='%ae %ce' $commit | grep '@example.com .*@example.com$'`, "GitLab: Author is not a member of team")
	ana, ben := user{team.Machine("ana"), t, "collab"}, user{team.Machine("ben"), t, "collab"}
	ana.Git("config", "user.name", "Ana Díaz")
	wantHint(t, ana, "`collab config commit_as me`", "start")
	ana.Collab("config", "commit_as", "me")
	ana.does("start")
	ana.does("task", "add", "Design the API")
	if got := team.Git("log", "-1", "--format=%an <%ae> %G?", "collab-state"); got != "Ana Díaz <ana@example.com> N" {
		t.Errorf("the commit is by %s", got)
	}

	ben.Git("config", "user.email", "ben@home.invalid")
	wantHint(t, ben, "`collab config commit_as me`", "join")
	ben.Collab("config", "commit_as", "me")
	wantHint(t, ben, "collab config commit_email", "join")
	ben.Collab("config", "commit_email", "1-ben@example.com")
	ben.does("join")
}

// sshSigner gives the machine a key in this clone's configuration only, and returns its path.
func sshSigner(t *testing.T, team *testhost.Team, m *testhost.Machine) string {
	t.Helper()
	key := filepath.Join(m.Home, "signing key")
	m.Run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Must(t)
	m.Git("config", "gpg.format", "ssh")
	m.Git("config", "user.signingKey", key)
	signers := filepath.Join(team.Origin, "signers")
	testhost.WriteFile(t, signers, m.Name+"@example.com "+m.Run("ssh-keygen", "-y", "-f", key).Must(t)+"\n")
	team.Git("config", "gpg.ssh.allowedSignersFile", signers)
	return key
}

// prompter returns a program to be run for a passphrase, which fails the test if it ever is.
func prompter(t *testing.T, m *testhost.Machine) string {
	t.Helper()
	program := filepath.Join(m.Home, "prompt")
	testhost.WriteFile(t, program, "#!/bin/sh\ntouch \"$0.ran\"\nexit 1\n")
	t.Cleanup(func() {
		if _, err := os.Stat(program + ".ran"); err == nil {
			t.Error("the user was asked for a passphrase")
		}
	})
	return program
}

func TestAHostThatWantsSSHSignatures(t *testing.T) {
	t.Parallel()
	team := testhost.NewTeam(t)
	refuseCommits(t, team, "git verify-commit $commit", "GH013: Commits must have verified signatures.")
	ana := user{team.Machine("ana"), t, "collab"}
	ana.Setenv("DISPLAY", ":99")
	ana.Setenv("SSH_ASKPASS", prompter(t, ana.Machine))
	key := sshSigner(t, team, ana.Machine)
	wantHint(t, ana, "`collab config commit_as signed`", "start")
	ana.Collab("config", "commit_as", "signed")
	ana.does("start")
	var before, after ops.DaemonInfo
	ana.JSON(&before, "daemon", "status")
	ana.does("task", "add", "Design the API")
	// A daemon that cannot sign is stopped by the command that then does.
	ana.JSON(&after, "daemon", "status")
	if !after.Running || after.PID != before.PID {
		t.Errorf("the daemon did not sign: %+v, then %+v", before, after)
	}

	var work struct{ Path string }
	ana.JSON(&work, "work", "T1")
	there := user{ana.In(work.Path), t, "collab"}
	there.WriteFile("api.txt", "GET /\n")
	there.Git("add", "api.txt")
	there.Git("commit", "--quiet", "--message", "Design the API")
	wantHint(t, there, "commits of your own", "checkpoint")
	there.Git("commit", "--quiet", "--amend", "--no-edit", "--gpg-sign")
	there.Collab("checkpoint")
	there.Collab("land")
	if got := team.Git("log", "-1", "--format=%G? %s", "main"); !strings.HasPrefix(got, "G ") || !strings.Contains(got, "Design the API") {
		t.Errorf("the squash commit is %q", got)
	}

	// While the key is locked a write fails, and a message waits for it.
	ana.Run("ssh-keygen", "-q", "-p", "-P", "", "-N", "open sesame", "-f", key).Must(t)
	wantHint(t, ana, "ssh-add", "task", "add", "Build it")
	var sent view.Receipt
	ana.JSON(&sent, "send", "all", "Landed")
	if !sent.Queued {
		t.Errorf("the message is not queued: %+v", sent)
	}
	ana.Run("ssh-keygen", "-q", "-p", "-P", "open sesame", "-N", "", "-f", key).Must(t)
	ana.does("task", "add", "Build it")
	team.Git("grep", "Landed", "collab-state", "--", "messages")
	if log := team.Machine("ben").Collab("log"); !strings.Contains(log, "ana added T2") {
		t.Errorf("a reader of signed commits sees:\n%s", log)
	}
	team.Git("fsck", "--strict", "--no-dangling")
}

func TestAHostThatWantsGPGSignatures(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("gpg"); err != nil {
		t.Skip("gpg is not installed")
	}
	team := testhost.NewPathTeam(t)
	ana := user{team.Machine("ana"), t, "collab"}
	keys := testhost.TempDir(t)
	ana.Setenv("GNUPGHOME", keys)
	testhost.WriteFile(t, filepath.Join(keys, "gpg-agent.conf"), "s2k-count 65536\npinentry-program "+prompter(t, ana.Machine)+"\n")
	t.Cleanup(func() { ana.Run("gpgconf", "--kill", "gpg-agent") })
	withPassphrase := func(args ...string) {
		ana.Run("gpg", append([]string{"--batch", "--pinentry-mode", "loopback", "--passphrase", "open sesame"}, args...)...).Must(t)
	}
	withPassphrase("--quick-generate-key", "ana <ana@example.com>", "ed25519", "sign", "never")
	ana.Run("gpgconf", "--reload", "gpg-agent").Must(t)
	refuseCommits(t, team, "GNUPGHOME='"+keys+"' git verify-commit $commit", "GitLab: Commit must be signed with a GPG key")

	ana.Collab("config", "commit_as", "signed")
	wantHint(t, ana, "gpg --clearsign", "start")
	withPassphrase("--clearsign")
	ana.does("start")
	ana.does("task", "add", "Design the API")
	ana.Run("gpgconf", "--reload", "gpg-agent").Must(t)
	wantHint(t, ana, "gpg --clearsign", "claim", "T1")
}
