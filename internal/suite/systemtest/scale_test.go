package systemtest

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/feature/tasks"
	"collab/internal/runtime/ops"
	"collab/internal/state/team"
	"collab/internal/table"
	"collab/internal/testkit/testhost"
)

func procFile(tb testing.TB, pid int, name string) string {
	tb.Helper()
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	check(tb, err)
	return string(content)
}

// peakMemory is the most that a process has had resident, in MB.
func peakMemory(tb testing.TB, pid int) float64 {
	tb.Helper()
	_, after, _ := strings.Cut(procFile(tb, pid, "status"), "VmHWM:")
	kibibytes, err := strconv.ParseFloat(strings.Fields(after)[0], 64)
	check(tb, err)
	return kibibytes * 1024 / 1e6
}

// cpuTime includes the children that the process has waited for.
func cpuTime(tb testing.TB, pid int) (total time.Duration) {
	tb.Helper()
	_, after, _ := strings.Cut(procFile(tb, pid, "stat"), ") ")
	for _, field := range strings.Fields(after)[11:15] {
		ticks, err := strconv.Atoi(field)
		check(tb, err)
		total += time.Duration(ticks) * 10 * time.Millisecond
	}
	return total
}

// BenchmarkDaemon watches a daemon among 10,000 tasks while it polls at its fastest.
func BenchmarkDaemon(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("it reads /proc")
	}
	team := testhost.NewTeam(b)
	addTasks(member(team, "ben", mode{}), 10_000)
	ana := member(team, "ana", mode{daemon: true})
	for _, args := range [][]string{{"next"}, {"status"}, {"task", "list", "--json"}} {
		ana.Collab(args...)
	}
	pid := daemonOf(ana)
	before, began := cpuTime(b, pid), time.Now()
	for b.Loop() {
		team.Host.ResetCounts()
		team.Host.Await(func(counts testhost.Counts) bool { return counts.Refs >= 30 })
	}
	b.ReportMetric(100*float64(cpuTime(b, pid)-before)/float64(time.Since(began)), "%core")
	b.ReportMetric(peakMemory(b, pid), "peak-MB")
}

// compare times two cases in turn, so that the machine's load weighs on both alike.
func compare(b *testing.B, small, large func() time.Duration) {
	b.Helper()
	var smalls, larges []time.Duration
	for b.Loop() {
		smalls, larges = append(smalls, small()), append(larges, large())
	}
	median := func(times []time.Duration) float64 {
		return float64(slices.Sorted(slices.Values(times))[len(times)/2]) / float64(time.Millisecond)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(smalls), "small-ms")
	b.ReportMetric(median(larges), "large-ms")
	b.ReportMetric(median(larges)/median(smalls), "ratio")
}

func timed(machine *testhost.Machine, args ...string) time.Duration {
	began := time.Now()
	machine.Collab(args...)
	return time.Since(began)
}

// BenchmarkJoin compares joining after 20,000 commits with joining after 100.
func BenchmarkJoin(b *testing.B) {
	after := func(commits int) func() time.Duration {
		team := testhost.NewTeam(b)
		ana := member(team, "ana", mode{})
		addTasks(ana, 100)
		var stream strings.Builder
		fmt.Fprintf(&stream, "reset %s\nfrom %s\n", stateRef, team.Git("rev-parse", stateRef))
		for i := range commits {
			fmt.Fprintf(&stream, "commit %s\ncommitter ana <ana@example.com> %d +0000\ndata 6\nRenew\nM 100644 inline note.txt\ndata 8\n%07d\n\n", stateRef, time.Now().Unix(), i)
		}
		ana.In(team.Origin).Stdin(stream.String()).Git("fast-import", "--quiet")
		joined := 0
		return func() time.Duration {
			joined++
			return timed(team.Machine(fmt.Sprint("late", joined), "--single-branch").With("COLLAB_NO_DAEMON=1"), "join")
		}
	}
	compare(b, after(100), after(20_000))
}

// withOldMessages gives ana that many messages from ben, all acknowledged.
func withOldMessages(b *testing.B, count int, m mode) (*testhost.Machine, *testhost.Host) {
	b.Helper()
	crew := testhost.NewTeam(b)
	ana := member(crew, "ana", mode{})
	member(crew, "ben", mode{})
	ana.Adopt()
	caller, err := ops.Locate(b.Context(), ana.Dir)
	check(b, err)
	service := ops.Open(ops.Options{Repo: caller.Repo, Features: table.Features()})
	defer service.Close()
	call, err := service.Client(caller).Open(b.Context())
	check(b, err)
	_, err = ops.Transact(b.Context(), call, ops.Push{}, func(s *team.Writer) (ops.None, error) {
		messages := make([]*inbox.Message, count)
		for i := range messages {
			messages[i] = inbox.Post(s.Tx, inbox.Message{Kind: inbox.Note, From: "ben", To: []string{"ana"}, At: s.Now.Second(), Text: tree.Text(fmt.Sprint("Message ", i))})
		}
		inbox.Ack(s.Tx, s.Recipient(), messages...)
		return ops.None{}, nil
	})
	check(b, err)
	if m.daemon {
		ana.Setenv("COLLAB_NO_DAEMON", "")
	}
	ana.Collab("sync")
	return ana, crew.Host
}

// BenchmarkMessages compares commands among 50,000 old messages with the same among 100.
func BenchmarkMessages(b *testing.B) {
	for _, m := range []mode{{daemon: true}, {}} {
		few, fewHost := withOldMessages(b, 100, m)
		many, manyHost := withOldMessages(b, 50_000, m)
		for _, roundTrip := range []time.Duration{0, 100 * time.Millisecond} {
			fewHost.SetRoundTrip(roundTrip)
			manyHost.SetRoundTrip(roundTrip)
			for _, args := range [][]string{{"send", "ben", "Hello"}, {"inbox"}, {"sync"}} {
				b.Run(fmt.Sprintf("%s/daemon=%t/%s", args[0], m.daemon, roundTrip), func(b *testing.B) {
					compare(b, func() time.Duration { return timed(few, args...) }, func() time.Duration { return timed(many, args...) })
				})
			}
		}
	}
}

// BenchmarkStampede has every machine claim a task at the same instant, where a read takes 100 ms.
func BenchmarkStampede(b *testing.B) {
	for _, pushTime := range []time.Duration{100 * time.Millisecond, 600 * time.Millisecond} {
		for _, machines := range []int{10, 25, 50, 100} {
			b.Run(fmt.Sprintf("push=%v/machines=%d", pushTime, machines), func(b *testing.B) {
				w := newWorld(b)
				clones := make([]*clone, machines)
				for i := range clones {
					clones[i] = w.join(fmt.Sprint("m", i))
				}
				do(b, clones[0].as(""), tasks.Import, tasks.ImportRequest{Text: taskList(500)})
				for _, c := range clones {
					c.poll(b)
				}
				w.traffic, w.pushTime, w.readTime = traffic{}, pushTime, 100*time.Millisecond
				for b.Loop() {
					together(machines, func(i int) {
						if _, err := ops.Do(b.Context(), clones[i].as(""), tasks.Next, tasks.NextRequest{}); err != nil {
							b.Error(err)
						}
					})
				}
				b.ReportMetric(float64(w.traffic.pushes)/float64(b.N), "pushes/op")
				b.ReportMetric(float64(w.traffic.reads)/float64(b.N), "reads/op")
			})
		}
	}
}
