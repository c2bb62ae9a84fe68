package landing

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"collab/internal/testkit/testhost"
)

// BenchmarkLand lands a checkpointed one-file task in a 20,000-file repository, with collab and with
// the same steps in stock git, in turn. Someone else has moved the default branch each time.
func BenchmarkLand(b *testing.B) {
	for _, roundTrip := range []time.Duration{0, 100 * time.Millisecond} {
		b.Run(fmt.Sprint("round trip ", roundTrip), func(b *testing.B) {
			c := crew{testhost.NewTeam(b), b, true}
			seedFiles(c, 20_000)
			ana, ben := c.Machine("ana"), c.Machine("ben")
			ana.Collab("start")
			timed := func(steps func()) time.Duration {
				c.Git("update-ref", "refs/heads/main", c.Git("commit-tree", "-p", "main", "-m", "Move on", "main^{tree}"))
				c.Host.SetRoundTrip(roundTrip)
				defer c.Host.SetRoundTrip(0)
				started := time.Now()
				steps()
				return time.Since(started)
			}
			var ours, stock time.Duration
			for i := 1; b.Loop(); i++ {
				task := fmt.Sprint("T", i)
				there := begin(ana, task)
				there.Collab("checkpoint")
				settleIndex(there)
				ours += timed(func() { there.Collab("land") })
				c.requireLanded(task, "in the benchmark")

				branch := fmt.Sprint("feature", i)
				ben.Git("checkout", "--quiet", "-b", branch)
				ben.WriteFile(branch, "work\n")
				ben.Git("add", branch)
				ben.Git("commit", "--quiet", "--message", "Work")
				ben.Git("push", "--quiet", "origin", branch)
				settleIndex(ben)
				stock += timed(func() {
					ben.Git("checkout", "--quiet", "main")
					ben.Git("pull", "--quiet", "--ff-only")
					ben.Git("merge", "--quiet", "--squash", branch)
					ben.Git("commit", "--quiet", "--message", "Work")
					ben.Git("push", "--quiet", "origin", "main", ":"+branch)
				})
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours.Seconds()*1000/float64(b.N), "collab-ms")
			b.ReportMetric(stock.Seconds()*1000/float64(b.N), "git-ms")
			b.ReportMetric(float64(stock)/float64(ours), "times-faster")
		})
	}
}

// settleIndex waits out the second in which git must reread files that were only just checked out.
func settleIndex(machine *testhost.Machine) {
	time.Sleep(time.Second)
	machine.Git("update-index", "--refresh", "--force-write-index")
}

func seedFiles(c crew, files int) {
	var stream strings.Builder
	stream.WriteString("commit refs/heads/seed\ncommitter Seed <seed@example.com> 1700000000 +0000\ndata 5\nSeed\nfrom refs/heads/main\n")
	for i := range files {
		content := fmt.Sprintf("package p%d\n\nconst N = %d\n", i/100, i)
		fmt.Fprintf(&stream, "M 644 inline src/p%d/f%d.go\ndata %d\n%s\n", i/100, i, len(content), content)
	}
	seeder := c.Machine("seeder")
	seeder.Stdin(stream.String()).Git("fast-import", "--quiet")
	seeder.Git("push", "--quiet", "origin", "seed:main")
}
