package bench

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"collab/internal/testkit/testhost"
)

const roundTrip = 100 * time.Millisecond

// A network makes a team, and a way to delay its traffic once the team is set up.
type network func(*testing.B) (team *testhost.Team, setRoundTrip func(time.Duration))

func overHTTP(b *testing.B) (*testhost.Team, func(time.Duration)) {
	team := testhost.NewTeam(b)
	return team, team.Host.SetRoundTrip
}

func overSSH(b *testing.B) (*testhost.Team, func(time.Duration)) {
	team, server := testhost.NewSSHTeam(b)
	return team, server.SetRoundTrip
}

// overSharedSSH is for a user who has already set up connection sharing, which helps stock git too.
func overSharedSSH(b *testing.B) (*testhost.Team, func(time.Duration)) {
	team, setRoundTrip := overSSH(b)
	prepare := team.Prepare
	team.Prepare = func(m *testhost.Machine) {
		prepare(m)
		m.Configure("core.sshCommand", "ssh -o ControlMaster=auto -o ControlPersist=60 -o ControlPath="+filepath.Join(m.Home, "ssh"))
	}
	return team, setRoundTrip
}

// arena is a session whose members are all up to date, with open tasks and a delayed network.
type arena struct {
	b       *testing.B
	team    *testhost.Team
	members []*testhost.Machine
	open    []string
}

func newArena(b *testing.B, connect network, machines int, env ...string) *arena {
	team, setRoundTrip := connect(b)
	a := &arena{b: b, team: team}
	team.Git("update-ref", "refs/heads/"+stockBranch, "main")
	for i := range machines {
		m := team.Machine(fmt.Sprint("m", i))
		m.Env = append(m.Env, env...)
		if i == 0 {
			m.Collab("start")
		} else {
			m.Collab("join")
		}
		a.members = append(a.members, m)
	}
	var plan strings.Builder
	for i := range 200 {
		fmt.Fprintf(&plan, "- Build part %d\n", i)
	}
	var imported struct {
		Added []string `json:"added"`
	}
	a.members[0].Stdin(plan.String()).JSON(&imported, "task", "import", "-")
	a.open = imported.Added
	a.catchUp()
	setRoundTrip(roundTrip)
	b.Cleanup(func() { setRoundTrip(0) })
	return a
}

func (a *arena) catchUp() {
	a.together(func(_ int, m *testhost.Machine) {
		if result := m.Try("status", "--fresh"); result.Exit != 0 {
			a.b.Error(result)
		}
	})
}

func (a *arena) take(n int) (tasks []string) {
	if len(a.open) < n {
		a.b.Fatal("out of tasks: lower -benchtime")
	}
	tasks, a.open = a.open[:n], a.open[n:]
	return tasks
}

// together runs work on every machine at once, and returns the time until the last has finished.
func (a *arena) together(work func(int, *testhost.Machine)) time.Duration {
	var all sync.WaitGroup
	start := time.Now()
	for i, m := range a.members {
		all.Go(func() { work(i, m) })
	}
	all.Wait()
	return time.Since(start)
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// report gives the median of times, in place of a mean that would include the baseline's turns.
func report(b *testing.B, times []time.Duration) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(median(times).Milliseconds()), "ms")
	b.ReportMetric(float64(median(times))/float64(roundTrip), "round-trips")
}
