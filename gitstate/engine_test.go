package gitstate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"collab/gitstate/commits"
	"collab/gitstate/git"
	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

// rig is one remote with a state branch, and a clock that the test moves.
type rig struct {
	*testhost.Team
	t       *testing.T
	options Options
	passed  atomic.Int64
}

func newRig(t *testing.T) (*rig, *Engine) {
	t.Helper()
	return newRigOn(t, testhost.NewTeam(t))
}

func newRigOn(t *testing.T, team *testhost.Team) (*rig, *Engine) {
	t.Helper()
	r := &rig{Team: team, t: t}
	machine := r.Machine("ana")
	machine.Adopt()
	repo, err := git.Discover(t.Context(), machine.Dir)
	r.must(err)
	endpoint, err := transport.Resolve(t.Context(), repo, "origin")
	r.must(err)
	r.options = Options{Options: transport.Options{Repo: repo, Config: repo.Config, Endpoint: endpoint, Branch: "state"}, Clock: func() Moment {
		now, passed := SystemClock(), time.Duration(r.passed.Load())
		return Moment{Wall: now.Wall.Add(passed), Uptime: now.Uptime + passed}
	}}
	r.options.Finish = func(*tree.Tx, *tree.View) {}
	r.options.Pushed = func(store.Hash, []tree.Event) {}
	first, job := r.engine(""), increment()
	job.Creates = true
	r.write(first, job)
	if r.Host != nil {
		r.Host.ResetCounts()
	}
	return r, first
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// engine opens an engine on a store, or on a new one as another machine would.
func (r *rig) engine(dir string) *Engine {
	options := r.options
	options.Dir = dir
	if dir == "" {
		options.Dir = testhost.TempDir(r.t)
	}
	options.Author = func() Author {
		return Author{Person: git.Person{Name: "ana", Email: "ana@example.com"}, Machine: filepath.Base(options.Dir)}
	}
	engine := Open(options)
	r.t.Cleanup(engine.Close)
	return engine
}

func (r *rig) write(engine *Engine, job Job) string {
	r.t.Helper()
	outcome := engine.Write(r.t.Context(), job)[0]
	r.must(outcome.Err)
	return string(outcome.Result)
}

func (r *rig) wantCount(want int) {
	r.t.Helper()
	if got := r.Git("show", "state:count"); got != strconv.Itoa(want) {
		r.t.Fatalf("the remote's count is %s, want %d", got, want)
	}
}

func count(v *tree.View) int {
	data, _ := v.Read("count")
	n, _ := strconv.Atoi(string(data))
	return n
}

// increment shows in its result and on the remote whether it ran on the latest state, and only once.
func increment() Job {
	return Job{ID: NewID(), Label: "increment", Run: func(tx *tree.Tx) ([]byte, error) {
		next := []byte(strconv.Itoa(count(&tx.View) + 1))
		tx.Put("count", next)
		return next, nil
	}}
}

func TestAWriteIsOneRequestAndALostRaceTwoMore(t *testing.T) {
	r, engine := newRig(t)
	r.write(engine, increment())
	if r.Host.Counts().Requests != 1 {
		t.Fatalf("a write made %+v", r.Host.Counts())
	}
	r.write(r.engine(""), increment())
	r.Host.ResetCounts()
	if got, counts := r.write(engine, increment()), r.Host.Counts(); got != "4" || counts.Requests != 3 || counts.Refs != 0 {
		t.Fatalf("got %s after %+v", got, counts)
	}
	r.Git("fsck", "--strict")
}

func TestWaitingJobsShareAPushAndARefusalDropsOnlyItsOwnChanges(t *testing.T) {
	r, engine := newRig(t)
	refusal := errors.New("no")
	spoiler := Job{ID: NewID(), Run: func(tx *tree.Tx) ([]byte, error) {
		tx.Put("count", []byte("99"))
		return nil, refusal
	}}
	outcomes := engine.Write(t.Context(), increment(), spoiler, increment())
	if string(outcomes[2].Result) != "3" || !errors.Is(outcomes[1].Err, refusal) || r.Host.Counts().Pushes != 1 {
		t.Fatalf("got %+v after %+v", outcomes, r.Host.Counts())
	}
	r.wantCount(3)
}

func TestARefusalIsConfirmedOnAFreshTip(t *testing.T) {
	r, engine := newRig(t)
	r.write(r.engine(""), increment())
	r.write(engine, Job{ID: NewID(), Run: func(tx *tree.Tx) ([]byte, error) {
		if count(&tx.View) < 2 {
			return nil, errors.New("refused on the cached tip")
		}
		return increment().Run(tx)
	}})
	r.wantCount(3)
}

func TestAJobRepeatedByAnotherProcessIsAppliedOnce(t *testing.T) {
	r, engine := newRig(t)
	job := increment()
	job.Shared, job.Base = true, engine.Known().Tip
	r.write(engine, job)
	r.write(r.engine(""), increment())
	second := r.engine(engine.options.Dir)
	// Even with the store gone, the id is found by fetching more history.
	r.must(second.Discard())
	if got := r.write(second, job); got != "2" {
		t.Fatalf("the repeat reported %q", got)
	}
	r.wantCount(3)
}

func TestAnUnknownOutcomeIsSettledAtTheNextContact(t *testing.T) {
	r, engine := newRig(t)
	release, served := make(chan struct{}), make(chan struct{})
	r.Host.SetFault(testhost.Once(testhost.Push, testhost.Fault{Hold: release, Served: func() { close(served) }}))
	ctx, giveUp := context.WithCancel(t.Context())
	go func() {
		r.Host.Await(func(counts testhost.Counts) bool { return counts.Pushes == 1 })
		giveUp()
	}()
	if err := engine.Write(ctx, increment())[0].Err; !fault.Is(err, fault.UnknownOutcome) {
		t.Fatalf("got %v", err)
	}
	engine.Close()
	close(release)
	<-served
	later := r.engine(engine.options.Dir)
	snapshot, err := later.Sync(t.Context())
	r.must(err)
	if settled := later.Settled(snapshot); len(settled) != 1 || !settled[0].Applied || len(later.Settled(snapshot)) != 0 {
		t.Fatalf("got %+v", settled)
	}
}

func TestATipThatGoesBackIsLagUntilItPersists(t *testing.T) {
	r, engine := newRig(t)
	replica := r.Host.Replica(testhost.Repo)
	r.write(engine, increment())
	r.Host.SetFault(func(request testhost.Request) testhost.Fault {
		if request.Kind == testhost.Push {
			return testhost.Fault{}
		}
		return testhost.Fault{Replica: replica}
	})
	read := func() int {
		snapshot, err := engine.Sync(t.Context())
		r.must(err)
		return count(snapshot.View())
	}
	if read() != 2 || r.write(engine, increment()) != "3" || read() != 3 || engine.Known().Rewritten {
		t.Fatal("a lagging replica moved the state back")
	}
	r.passed.Add(int64(2 * lagPatience))
	if read() != 1 || !engine.Known().Rewritten {
		t.Fatal("a tip that stayed back was not adopted")
	}
}

func TestABranchThatComesBackIsAdoptedAtOnce(t *testing.T) {
	r, restorer := newRig(t)
	r.write(restorer, increment())
	// With only the tip, and a clock ahead of the new root's, the new root looks like an ancestor.
	watcher := r.engine("")
	_, err := watcher.Sync(t.Context())
	r.must(err)
	r.Git("branch", "-D", "state")
	r.Host.SetClock(func() time.Time { return time.Now().Add(-time.Hour) })
	if _, err := watcher.Sync(t.Context()); !errors.Is(err, ErrNoBranch) {
		t.Fatalf("got %v", err)
	}
	job := increment()
	job.Creates = true
	r.write(restorer, job)
	if restorer.Known().Deleted {
		t.Error("the restorer still takes the branch for deleted")
	}
	if snapshot, err := watcher.Sync(t.Context()); err != nil || count(snapshot.View()) != 1 {
		t.Fatalf("got %v", err)
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	r, engine := newRig(t)
	r.Host.SetFault(testhost.Once(testhost.Refs, testhost.Fault{Status: http.StatusTooManyRequests, RetryAfter: time.Minute}))
	_, readErr := engine.Sync(t.Context())
	writeErr := engine.Write(t.Context(), increment())[0].Err
	if !fault.Is(readErr, fault.Throttled) || !fault.Is(writeErr, fault.Throttled) || r.Host.Counts().Requests != 1 {
		t.Fatalf("got %v and %v after %+v", readErr, writeErr, r.Host.Counts())
	}
}

func TestAPollInFlightDoesNotMakeAWriteConnect(t *testing.T) {
	r, _ := newRig(t)
	r.options.Resident = true
	engine := r.engine("")
	_, err := engine.Sync(t.Context())
	r.must(err)
	release := make(chan struct{})
	r.Host.SetFault(testhost.Once(testhost.Refs, testhost.Fault{HoldAnswer: release}))
	r.Host.ResetCounts()
	var polling sync.WaitGroup
	polling.Go(func() { _, err = engine.Sync(t.Context()) })
	r.Host.Await(func(counts testhost.Counts) bool { return counts.Refs == 1 })
	r.write(engine, increment())
	close(release)
	polling.Wait()
	if snapshot, _ := engine.Cached(); err != nil || r.Host.Counts().Connections != 0 || count(snapshot.View()) != 2 {
		t.Fatalf("got %v after %+v", err, r.Host.Counts())
	}
}

func TestACrowdTakesTurnsAndNoWriteIsLost(t *testing.T) {
	const machines, each = 6, 2
	r, _ := newRig(t)
	var peers []string
	r.options.Peers = func(*tree.View) []string { return peers }
	var engines []*Engine
	for range machines {
		engine := r.engine("")
		engines, peers = append(engines, engine), append(peers, engine.options.Author().Machine)
	}
	var writers sync.WaitGroup
	for _, engine := range engines {
		writers.Go(func() {
			for range each {
				if err := engine.Write(t.Context(), increment())[0].Err; err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	r.wantCount(1 + machines*each)
}

func TestAWriterThatNeverPausesStarvesNobody(t *testing.T) {
	r, _ := newRig(t)
	r.options.Peers = func(*tree.View) []string { return []string{"one", "other"} }
	hog, other := r.engine(""), r.engine("")
	r.Host.SetRoundTrip(40 * time.Millisecond)
	ctx, stop := context.WithCancel(t.Context())
	var hogs sync.WaitGroup
	for range 2 {
		hogs.Go(func() {
			for ctx.Err() == nil {
				hog.Write(ctx, increment())
			}
		})
	}
	r.Host.Await(func(counts testhost.Counts) bool { return counts.Pushes > 1 })
	err := other.Write(t.Context(), increment())[0].Err
	stop()
	hogs.Wait()
	r.must(err)
}

func TestTidyingKeepsTheStateAndItsHistory(t *testing.T) {
	r, engine := newRig(t)
	// Each of these writes is large enough to be stored as a pack.
	const packs, files = 31, 101
	for round := range packs {
		r.write(engine, Job{ID: NewID(), Run: func(tx *tree.Tx) ([]byte, error) {
			for i := range files {
				tx.Put(fmt.Sprint("many/", i), fmt.Append(nil, round, i))
			}
			return increment().Run(tx)
		}})
	}
	longAgo := time.Now().Add(-time.Hour)
	r.must(filepath.WalkDir(engine.store.Objects(), func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Chtimes(path, longAgo, longAgo))
	}))
	r.must(engine.Tidy(t.Context()))
	left, err := os.ReadDir(filepath.Join(engine.store.Objects(), "pack"))
	r.must(errors.Join(err, engine.Verify()))
	snapshot, err := engine.Cached()
	r.must(err)
	visited := 0
	engine.History(snapshot, func(*commits.Commit) bool { visited++; return true })
	if len(left) != 2 || visited != packs+1 {
		t.Fatalf("%d pack files and %d commits are left", len(left), visited)
	}
}

func TestATeamStaysWithinTenReadsASecond(t *testing.T) {
	for machines := 1; machines <= 500; machines++ {
		busy := Demand{Machines: machines}
		if rate := float64(machines) / busy.Interval().Seconds(); rate > 8 {
			t.Fatalf("%d machines poll %.1f times a second", machines, rate)
		}
	}
	active, quiet, asleep := Demand{Machines: 2}, Demand{Machines: 2, Idle: 5 * time.Minute}, Demand{Machines: 2, Idle: time.Hour}
	if active.Interval() > time.Second || quiet.Interval() <= active.Interval() || asleep.Interval() <= quiet.Interval() {
		t.Fatalf("intervals: %s, %s, %s", active.Interval(), quiet.Interval(), asleep.Interval())
	}
}
