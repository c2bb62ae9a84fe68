package bench

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

const noDaemon = "COLLAB_NO_DAEMON=1"

// BenchmarkClaim times one claim, as a whole process: warm with the daemon, and cold without.
func BenchmarkClaim(b *testing.B) {
	b.Run("http/warm", func(b *testing.B) { contest(newArena(b, overHTTP, 1), 1) })
	b.Run("http/cold", func(b *testing.B) { contest(newArena(b, overHTTP, 1, noDaemon), 1) })
	b.Run("ssh/warm", func(b *testing.B) { contest(newArena(b, overSSH, 1), 1) })
	b.Run("ssh/cold", func(b *testing.B) { contest(newArena(b, overSSH, 1, noDaemon), 1) })
	b.Run("ssh/shared-by-both", func(b *testing.B) { contest(newArena(b, overSharedSSH, 1), 1) })
}

// BenchmarkRace times ten machines that want one task, until all know who has it.
func BenchmarkRace(b *testing.B) {
	b.Run("http", func(b *testing.B) { contest(newArena(b, overHTTP, 10), 1) })
	b.Run("ssh", func(b *testing.B) { contest(newArena(b, overSSH, 10), 1) })
}

// BenchmarkBurst times ten machines that claim ten tasks at once.
func BenchmarkBurst(b *testing.B) {
	b.Run("http", func(b *testing.B) { contest(newArena(b, overHTTP, 10), 10) })
	b.Run("ssh", func(b *testing.B) { contest(newArena(b, overSSH, 10), 10) })
}

// contest spreads the machines over some tasks, and has collab and stock git take turns at claiming them.
func contest(a *arena, size int) {
	b := a.b
	var ours, stock []time.Duration
	for b.Loop() {
		tasks := a.take(size)
		a.catchUp()
		ours = append(ours, a.round(tasks, collabClaim))
		for _, task := range tasks {
			a.team.Git("cat-file", "-e", "collab-state:claims/"+task+".yaml")
		}
		stock = append(stock, a.round(tasks, stockClaim))
	}
	report(b, ours)
	b.ReportMetric(float64(median(stock).Milliseconds()), "stock-ms")
	b.ReportMetric(float64(median(stock))/float64(median(ours)), "x-stock")
}

func (a *arena) round(tasks []string, claim func(*testhost.Machine, string) (bool, error)) time.Duration {
	var winners atomic.Int64
	took := a.together(func(i int, m *testhost.Machine) {
		if won, err := claim(m, tasks[i%len(tasks)]); err != nil {
			a.b.Error(err)
		} else if won {
			winners.Add(1)
		}
	})
	if got := int(winners.Load()); got != len(tasks) {
		a.b.Fatalf("%d winners for %d tasks", got, len(tasks))
	}
	return took
}

func collabClaim(m *testhost.Machine, task string) (won bool, err error) {
	result := m.Try("claim", task)
	if result.Exit != 0 && result.Exit != fault.Held.Exit() {
		return false, fmt.Errorf("%s", result)
	}
	return result.Exit == 0, nil
}
