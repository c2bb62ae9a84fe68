package queuing

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"collab/internal/adapter/codebase"
	"collab/internal/domain/landings"
	"collab/internal/domain/queue"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/state/local"
)

// Verifier runs verify for what one run of land is to land, and remembers the verdicts for the whole clone.
type Verifier struct {
	Client *ops.Client
	Call   *ops.Call
	Clone  local.Clone
	*words.Progress
	Code   codebase.Code
	Task   string
	Source codebase.Source
	Squash codebase.Squash
	// Onto is the base branch.
	Onto string
	// Verify is empty if there is nothing to run.
	Verify, Setup string
}

// A candidate is a commit to verify, and the one that it would land on.
type candidate struct{ top, base queue.Point }

func (v *Verifier) digest() string { return text.Digest(v.Setup+"\x00"+v.Verify, 16) }

func (v *Verifier) subject(c candidate) queue.Subject {
	return queue.Subject{Tree: c.top.Tree, BaseTree: c.base.Tree, Command: v.digest()}
}

func (v *Verifier) runsPath() string { return v.Clone.Path("verify", "runs.json") }

// runs are empty if they cannot be read, and verify then runs again.
func (v *Verifier) runs() queue.Runs { return disk.Load[queue.Runs](v.runsPath()) }

// passed is the check on which a sound base rests: this clone has passed this very tree.
func (v *Verifier) passed(c candidate) bool {
	return v.Verify == "" || v.runs().Passed(v.subject(c))
}

// Passed reports whether a commit may land, as far as verify is concerned, and looks up its tree.
func (v *Verifier) Passed(ctx context.Context, commit string) (at queue.Point, passed bool, err error) {
	c, err := v.candidateFor(ctx, commit)
	return c.top, err == nil && v.passed(c), err
}

func (v *Verifier) candidateFor(ctx context.Context, commit string) (candidate, error) {
	ids, err := v.Code.Repo.Resolve(ctx, commit+"^{tree}", commit+"^", commit+"^^{tree}")
	return candidate{top: queue.Point{Commit: commit, Tree: ids[0]}, base: queue.Point{Commit: ids[1], Tree: ids[2]}}, err
}

// jobs leaves each run a few cores by default, since test suites are parallel themselves.
func (v *Verifier) jobs() int {
	const coresEach = 4
	if jobs, err := strconv.Atoi(v.Clone.Settings()["verify_jobs"]); err == nil && jobs > 0 {
		return jobs
	}
	return max(2, runtime.NumCPU()/coresEach)
}

// outcome is a run that went to its end.
type outcome struct {
	codebase.Verdict
	log     string
	crowded bool
}

// run verifies a candidate once, in a slot. out sees what the command prints.
func (v *Verifier) run(ctx context.Context, c candidate, ticket queue.Ticket, out io.Writer) (result outcome, err error) {
	log, err := v.newLog()
	if err != nil {
		return result, err
	}
	defer func() {
		_ = log.Close()
		if err != nil || result.Passed() {
			_ = os.Remove(log.Name())
		}
	}()
	code, took := v.Code, time.Duration(0)
	code.Output, code.Limit, result.log = io.MultiWriter(log, out), v.limit(), log.Name()
	result.crowded, err = inSlot(ctx, v.Clone, v.jobs(), v.patience(), ticket, func() { v.Say("Waiting for another verify on this machine.") }, func() (err error) {
		started := time.Now()
		result.Verdict, err = code.Verify(ctx, codebase.Check{Command: v.Verify, Setup: v.Setup, Task: v.Task, Commit: c.top.Commit, Base: c.base.Commit})
		took = time.Since(started)
		return err
	})
	if err != nil || result.crowded && !result.Passed() {
		return result, err
	}
	return result, disk.Update(v.runsPath(), func(runs *queue.Runs) {
		*runs = runs.With(queue.Run{Subject: v.subject(c), Passed: result.Passed(), Took: took})
		if result.Passed() && runs.Flaky(v.subject(c)) {
			v.Warn("Verify has both passed and failed on this very tree, so a test is flaky. The logs of failures are in %s", text.ShellWord(filepath.Dir(result.log)))
		}
	})
}

// confirm repeats, with nothing beside it, a run that failed beside another.
func (v *Verifier) confirm(ctx context.Context, c candidate, first outcome, ticket queue.Ticket, out io.Writer) (outcome, error) {
	if first.Passed() || !first.crowded {
		return first, nil
	}
	v.Say("Verify failed beside another run on this machine; running it again alone.")
	ticket.Alone = true
	again, err := v.run(ctx, c, ticket, out)
	if err == nil && again.Passed() {
		v.Warn("Verify failed beside another run, and passed alone. Either a test is flaky, or runs cannot share this machine: collab config verify_jobs 1")
	}
	again.crowded = false
	return again, err
}

// judge is run and confirm.
func (v *Verifier) judge(ctx context.Context, c candidate, out io.Writer) (outcome, error) {
	first, err := v.run(ctx, c, queue.Ticket{}, out)
	if err != nil {
		return first, err
	}
	return v.confirm(ctx, c, first, queue.Ticket{}, out)
}

// Check verifies a change that goes through no queue.
func (v *Verifier) Check(ctx context.Context) error {
	if v.Verify == "" {
		return nil
	}
	c, err := v.candidateFor(ctx, v.Squash.Commit)
	if err != nil || v.passed(c) {
		return err
	}
	v.Say("Verifying the merged result: %s", v.Verify)
	result, err := v.judge(ctx, c, v.Progress)
	if err != nil || result.Passed() {
		return err
	}
	return v.blame(ctx, c, result)
}

// newLog makes a file for a run's output, and deletes the oldest.
func (v *Verifier) newLog() (*os.File, error) {
	const kept = 50
	dir := v.Clone.Path("verify", "logs")
	if err := disk.Mkdir(dir); err != nil {
		return nil, err
	}
	logs := disk.Paths(dir) // Sorted by name, and so by age.
	for _, old := range logs[:max(len(logs)-kept, 0)] {
		_ = os.Remove(old)
	}
	name := strings.Join([]string{time.Now().UTC().Format("20060102-150405"), v.Task, landings.NewID()[:6]}, "-") + ".log"
	log, err := os.OpenFile(filepath.Join(dir, name), os.O_CREATE|os.O_WRONLY, 0o600)
	return log, disk.Failure(err)
}
