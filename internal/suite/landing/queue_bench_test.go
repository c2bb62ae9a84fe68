//go:build unix

package landing

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"collab/internal/testkit/testhost"
)

// BenchmarkQueue has a team land one change each at the same moment: through the queue, and with the
// stock loop of fetch, rebase, verify, push and again.
func BenchmarkQueue(b *testing.B) {
	const verifyTakes = 2 * time.Second
	for _, landers := range []int{3, 10, 30} {
		for _, way := range []string{"queue", "stock"} {
			b.Run(fmt.Sprintf("%s/%d", way, landers), func(b *testing.B) {
				for b.Loop() {
					c := crew{testhost.NewTeam(b), b, true}
					runs := suite{dir: testhost.TempDir(b)}
					verify := fmt.Sprintf("echo >>%s/runs; sleep %g", runs.dir, verifyTakes.Seconds())
					var lands []func() testhost.Result
					for i := range landers {
						lands = append(lands, c.lander(way, fmt.Sprint("T", i+1), verify))
					}
					c.Host.SetRoundTrip(100 * time.Millisecond)
					started := time.Now()
					var passedOver atomic.Int64
					var all sync.WaitGroup
					for _, land := range lands {
						all.Go(func() {
							result := land()
							if result.Exit != 0 {
								b.Error(result)
							}
							passedOver.Add(int64(strings.Count(result.Stdout, "lost its place")))
						})
					}
					all.Wait()
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(float64(passedOver.Load()), "places-lost")
					b.ReportMetric(time.Since(started).Seconds(), "seconds")
					b.ReportMetric(float64(strings.Count(runs.read("runs"), "\n")), "verify-runs")
				}
			})
		}
	}
}

// lander makes a machine with one change, and returns what lands it.
func (c crew) lander(way, task, verify string) func() testhost.Result {
	name := "user" + strings.ToLower(task)
	if way == "queue" {
		there := begin(c.member(name), task)
		return func() testhost.Result {
			land := there.Command("collab", "land", "--verify", verify) // It may outlast a test's patience.
			said, _ := land.CombinedOutput()
			return testhost.Result{Args: land.Args, Exit: land.ProcessState.ExitCode(), Stdout: string(said)}
		}
	}
	machine := c.Machine(name)
	commitFile(machine, task, task)
	return func() testhost.Result {
		for {
			if result := machine.Run("sh", "-c", "git fetch -q && git rebase -q origin/main && "+verify); result.Exit != 0 {
				return result
			}
			if result := machine.Run("git", "push", "-q"); result.Exit == 0 || !strings.Contains(result.Stderr, "rejected") {
				return result
			}
		}
	}
}

// BenchmarkLandOnABusyBranch lands while a teammate writes to the state once a second.
func BenchmarkLandOnABusyBranch(b *testing.B) {
	for name, args := range map[string][]string{"no verify": {"land"}, "queued": {"land", "--verify", "true"}} {
		b.Run(name, func(b *testing.B) {
			c := crew{testhost.NewTeam(b), b, true}
			ana, ben := c.Machine("ana"), c.Machine("ben")
			ana.Collab("start")
			ben.Collab("start")
			var writing sync.WaitGroup
			defer writing.Wait()
			ticker, done := time.NewTicker(time.Second), make(chan struct{})
			defer close(done)
			writing.Go(func() {
				for {
					select {
					case <-done:
						return
					case <-ticker.C:
						ben.Try("send", "all", "hello")
					}
				}
			})
			c.Host.SetRoundTrip(100 * time.Millisecond)
			var took []time.Duration
			for b.Loop() {
				there := begin(ana, fmt.Sprint("T", len(took)+1))
				started := time.Now()
				there.Collab(args...)
				took = append(took, time.Since(started))
			}
			slices.Sort(took)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(took[len(took)/2].Seconds(), "median-s")
			b.ReportMetric(took[len(took)-1].Seconds(), "slowest-s")
		})
	}
}
