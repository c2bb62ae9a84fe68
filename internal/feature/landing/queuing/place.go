package queuing

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"collab/claims"
	"collab/gitstate/git"
	"collab/gitstate/transport"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/landings"
	"collab/internal/domain/queue"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/proc"
	"collab/internal/runtime/ops"
	"collab/internal/state/team"
)

// ErrChanged asks the lander to read the state and the code again, and to go on from there.
var ErrChanged = errors.New("the landing must start over")

// Fence passes a lander that may still land, and returns its task.
type Fence func(*team.Reader) (*claims.Task, error)

// Place is a change's entry in the queue, from Enter to Leave.
type Place struct {
	*Verifier
	entry queue.Entry
	fence Fence
	// rework is the task's list on entering, to notice an override that was acknowledged at once.
	rework []string
	stage  atomic.Value

	line    line
	running *running
	// aside is what is being verified, while that is overdue and the entry is out of the queue.
	aside *candidate
	// told is the last thing said of the wait.
	told string

	// life ends on leaving, and with it the entry's renewals and any run of verify.
	life          context.Context
	end           context.CancelFunc
	background    sync.WaitGroup
	release       func()
	deletionTried bool
}

// Enter publishes the change, which must have passed the user's hooks, and takes a place at the back.
func (v *Verifier) Enter(ctx context.Context, task *claims.Task, generation int, fence Fence) (_ *Place, err error) {
	p := &Place{Verifier: v, fence: fence, rework: task.Rework, entry: queue.Entry{Task: v.Task, ID: landings.NewID(), Generation: generation, Onto: v.Onto, Stage: queue.Verifying}}
	if v.Verify == "" {
		p.entry.Stage = queue.Waiting
	}
	p.entry.TTL = queue.Deadline(v.runs().Usual(v.digest()))
	p.stage.Store(p.entry.Stage)
	p.line = line{fetched: map[string]bool{}, stacked: map[[2]string]queue.Point{}, own: map[string]codebase.Moved{}}
	if p.release, _, err = hold(v.Clone, p.entry.ID); err != nil {
		return nil, err
	}
	p.life, p.end = context.WithCancel(ctx)
	p.publish(ctx)
	if err := p.enter(ctx); err != nil {
		p.Leave(ctx, false)
		return nil, err
	}
	entry := p.entry
	p.background.Go(func() { p.keepAlive(entry) })
	return p, nil
}

// publish falls back on a branch, and then on nothing: those behind must then wait for this landing.
func (p *Place) publish(ctx context.Context) {
	onlyBranches := p.Clone.Path("verify", "only-branches")
	entry := p.entry
	entry.OnBranch = disk.Exists(onlyBranches)
	published, err := p.Code.Publish(ctx, entry, p.Squash)
	if _, refused := errors.AsType[*git.PushRejected](err); refused {
		entry.OnBranch = !entry.OnBranch
		if published, err = p.Code.Publish(ctx, entry, p.Squash); err == nil && entry.OnBranch {
			_ = disk.Cache(onlyBranches, nil) // It only saves a push.
		} else if err == nil {
			_ = disk.Remove(onlyBranches)
		}
	}
	if err == nil {
		p.entry = published
	}
}

func (p *Place) enter(ctx context.Context) error {
	entered, err := ops.Do(ctx, p.Client, enter, p.entry)
	if err == nil {
		p.entry = entered
	}
	return err
}

// keepAlive extends the deadline whatever else this land is doing, which tells slow from dead.
func (p *Place) keepAlive(entry queue.Entry) {
	for wait := queue.RenewAfter(entry.TTL); proc.Sleep(p.life, wait); {
		wait = queue.RenewAfter(entry.TTL)
		if _, err := ops.Do(p.life, p.Client, extend, extension{ID: entry.ID, Stage: p.stage.Load().(queue.Stage)}); err != nil {
			wait = time.Second
		}
	}
}

// Deletion is what the landing's push should do to the entry's ref, if there is a place and it has
// one. Only the first push tries, in case that ref is why it fails.
func (p *Place) Deletion() []transport.RefUpdate {
	if p == nil || p.entry.Commit == "" || p.deletionTried {
		return nil
	}
	p.deletionTried = true
	return []transport.RefUpdate{{Ref: p.entry.Ref(), Old: plumbing.NewHash(p.entry.Commit)}}
}

// Deleted notes that a push has done that.
func (p *Place) Deleted(ctx context.Context) {
	p.entry.Commit = ""
	if branch, is := strings.CutPrefix(p.entry.Ref(), git.Heads); is {
		p.Code.Track(ctx, branch, "")
	}
}

// Leave stops any verify and gives up the place, even after an interrupt. The end of the task has
// done the latter already. It may be called again.
func (p *Place) Leave(ctx context.Context, taskEnded bool) {
	const patience = 5 * time.Second
	if p.release == nil {
		return
	}
	p.end()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	// If either fails, the deadline takes the entry out, and the task's next landing replaces the ref.
	if p.entry.Commit != "" {
		p.background.Go(func() { _, _ = p.Code.Repo.PushRef(ctx, p.Code.Remote, p.entry.Ref(), p.entry.Commit, "", true) })
	}
	if !taskEnded {
		_, _ = ops.Do(ctx, p.Client, leave, departure{p.entry.ID})
	}
	p.background.Wait()
	p.release()
	p.release = nil
}

// Left reports whether the place has been given up.
func (p *Place) Left() bool { return p.release == nil }
