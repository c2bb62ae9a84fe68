package testhost

import "testing"

// Setup is one of the ways in which teams really reach their repository.
type Setup struct {
	Name string
	// Direct says that collab should speak HTTP itself here, and not through system git.
	Direct bool
	Team   func(testing.TB) *Team
}

// Setups lists what docs/hosts.md says is tested. Those that need an outside program skip without it.
func Setups() []Setup {
	return []Setup{
		{"path", false, NewPathTeam},
		{"http", true, NewTeam},
		{"https-private-ca", true, privateCA},
		{"https-proxy", true, behindProxy},
		{"openssh", false, func(tb testing.TB) *Team {
			team, _ := NewSSHTeam(tb)
			return team
		}},
		{"gitea", true, func(tb testing.TB) *Team {
			team, gitea := NewGiteaTeam(tb)
			gitea.Protect("main")
			return team
		}},
		{"newest-git-reftable", true, func(tb testing.TB) *Team { return withGit(tb, "git-newest", "GIT_DEFAULT_REF_FORMAT=reftable") }},
		{"oldest-git", true, func(tb testing.TB) *Team { return withGit(tb, "git-oldest") }},
	}
}

func privateCA(tb testing.TB) *Team {
	tb.Helper()
	host, caFile := NewTLS(tb)
	team := host.Team()
	team.Prepare = func(m *Machine) { m.Configure("http."+host.URL+".sslCAInfo", caFile) }
	return team
}

func behindProxy(tb testing.TB) *Team {
	tb.Helper()
	team := privateCA(tb)
	proxy, trust := team.Host.Proxy(), team.Prepare
	team.Prepare = func(m *Machine) {
		trust(m)
		m.Configure("http.proxy", proxy.URL)
	}
	tb.Cleanup(func() {
		if reached := team.Host.Counts().Connections; reached > proxy.Uses() {
			tb.Errorf("%d connections reached the host, but only %d came through the proxy", reached, proxy.Uses())
		}
	})
	return team
}

func withGit(tb testing.TB, tool string, env ...string) *Team {
	tb.Helper()
	git := Tool(tb, tool)
	team := NewTeam(tb)
	team.Prepare = func(m *Machine) {
		m.UseGit(git)
		m.Env = append(m.Env, env...)
	}
	return team
}
