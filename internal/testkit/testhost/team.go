package testhost

import (
	"net/url"
	"path/filepath"
	"testing"
)

// Repo is the name of a Team's repository on its Host.
const Repo = "app.git"

// Team is one repository, whose main branch has a README.md, and the machines that cloned it.
type Team struct {
	// URL is what the machines clone.
	URL string
	// Origin is the folder of the bare repository.
	Origin string
	// Host is nil unless the repository is on one.
	Host *Host
	// Prepare, if set, sees each machine before it clones.
	Prepare func(*Machine)

	tb testing.TB
}

// NewTeam makes a team whose repository is on a new Host.
func NewTeam(tb testing.TB) *Team {
	tb.Helper()
	return New(tb).Team()
}

// Team makes a team whose repository is on this host.
func (h *Host) Team() *Team {
	h.tb.Helper()
	team := &Team{URL: h.Create(Repo), Origin: h.Dir(Repo), Host: h, tb: h.tb}
	Seed(h.tb, team.Origin)
	return team
}

// NewPathTeam makes a team whose remote is a folder, which is quicker and goes through system git.
func NewPathTeam(tb testing.TB) *Team {
	tb.Helper()
	origin := filepath.Join(TempDir(tb), Repo)
	InitBare(tb, origin)
	Seed(tb, origin)
	return &Team{URL: origin, Origin: origin, tb: tb}
}

// Git runs git in the bare repository itself, out of reach of delays and faults, whoever owns it.
func (t *Team) Git(args ...string) string {
	t.tb.Helper()
	return Git(t.tb, t.Origin, append([]string{"--git-dir=."}, args...)...)
}

// Machine adds a machine with write access and a clone, made with any options of git clone.
func (t *Team) Machine(name string, cloneOptions ...string) *Machine {
	t.tb.Helper()
	m := t.EmptyMachine(name)
	if t.Host != nil && t.Prepare == nil && len(cloneOptions) == 0 {
		// The same clone as over HTTP, for a third of the processes.
		m.In(m.Home).Git("clone", "--quiet", "--no-local", t.Origin, m.Dir)
		m.Git("remote", "set-url", "origin", t.URL)
		return m
	}
	m.In(m.Home).Git(append([]string{"clone", "--quiet", t.URL, m.Dir}, cloneOptions...)...)
	return m
}

// EmptyMachine adds a machine that has access but has not cloned: its Dir does not exist yet.
func (t *Team) EmptyMachine(name string) *Machine {
	t.tb.Helper()
	m := NewMachine(t.tb, name)
	if t.Host != nil {
		m.SetToken(t.URL, WriteToken)
	}
	if t.Prepare != nil {
		t.Prepare(m)
	}
	return m
}

// SetToken makes token the one password in the machine's credential store, for the host of remote.
func (m *Machine) SetToken(remote, token string) {
	m.tb.Helper()
	parsed, err := url.Parse(remote)
	check(m.tb, err)
	entry := url.URL{Scheme: parsed.Scheme, Host: parsed.Host, User: url.UserPassword(m.Name, token)}
	WriteFile(m.tb, filepath.Join(m.Home, ".git-credentials"), entry.String()+"\n")
}
