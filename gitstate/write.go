package gitstate

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"collab/gitstate/offer"
	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/gitstate/tree"
	"collab/gitstate/turn"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
)

// Job is one operation for the write loop.
type Job struct {
	// ID is random, and goes into the commit.
	ID string
	// Shared says that another process may have tried this job, or may be trying it now.
	// Base is then the tip from before anyone first did, in hex.
	Shared bool
	Base   string
	// Run changes the state and returns the result. It runs again after each lost race, so it
	// must do nothing else. If it fails, its changes are dropped.
	Run func(*tree.Tx) ([]byte, error)
	// Call, if set, is the same job as data for Options.Runner, so that a teammate can carry it.
	Call json.RawMessage
	// Creates lets the job run on no files at all, and create the branch, if there is none.
	Creates bool
	// Along are refs that must move in the same atomic push. If one is not where it is expected,
	// the error is ErrRefMoved; transport.ErrNoAtomic and a *Refusal are the other ways to fail.
	Along []transport.RefUpdate
	// Label, if set, has an unknown outcome remembered under this name until Settled reports it.
	Label string
}

// Outcome is how a job ended. Result is nil, with no error, if it turned out that another
// process had applied the job and its result is no longer on this machine.
type Outcome struct {
	Result []byte
	Err    error
}

// NewID returns a random operation id.
func NewID() string { return strings.ToLower(rand.Text()[:20]) }

// Refusal is a push that the host will not accept, however often it is tried.
type Refusal struct {
	Fault *fault.Error
	// Words are the host's own.
	Words string
}

func (r *Refusal) Error() string { return r.Fault.Error() }

func (r *Refusal) Unwrap() error { return r.Fault }

// ErrRefMoved says that a ref which was to move along with the state was not at its expected value.
var ErrRefMoved = errors.New("it has moved on the remote")

const (
	// patience is how long a job outlasts a failing remote. A lost race starts it afresh.
	patience = 20 * time.Second
	// longestWrite bounds a job that keeps losing races.
	longestWrite = 90 * time.Second
)

// pending is a job on its way through the loop. Only the loop's goroutine touches it, but for done
// and the fields under writer.mu.
type pending struct {
	Job
	done      chan Outcome
	submitted time.Time
	deadline  time.Time
	// searched is the tip up to which the job is known not to have been applied.
	searched store.Hash
	// tried says that some commit with this job may have reached the remote.
	tried bool
	// inherited are the commits that were built for this job before it was submitted here.
	inherited []store.Hash
	// confirmed says that the remote has been asked since the job was submitted.
	confirmed bool
	// alone keeps the job out of a shared push, to find out which one the host refuses.
	alone   bool
	outcome Outcome

	// doubtOn is the tip on which a push of this job may still land.
	doubtOn *store.Hash
	// offers are those with this job that a teammate may still carry. Any of them means doubt.
	offers    []*offer.Offer
	abandoned bool
}

type writer struct {
	mu      sync.Mutex
	queue   []*pending
	busy    bool
	running sync.WaitGroup
	pace    turn.Pace
}

// Write applies jobs in order, in one push with whatever else is waiting, and returns how each
// ended. A success has been accepted by the remote; a refusal has been checked on a fresh tip.
func (e *Engine) Write(ctx context.Context, jobs ...Job) []Outcome {
	submitted := make([]*pending, len(jobs))
	now := time.Now()
	for i, job := range jobs {
		submitted[i] = &pending{
			Job: job, done: make(chan Outcome, 1), submitted: now, deadline: now.Add(patience),
			searched: parseHash(job.Base), tried: job.Shared, alone: len(job.Along) > 0,
		}
		if job.Shared {
			submitted[i].inherited, submitted[i].offers = e.journalled(job.ID)
		}
		if len(submitted[i].inherited) > 0 {
			submitted[i].doubtOn = new(parseHash(job.Base))
		}
	}
	w := &e.writer
	w.mu.Lock()
	w.queue = append(w.queue, submitted...)
	if !w.busy {
		w.busy = true
		w.running.Go(func() { (&loop{Engine: e}).run(e.life) })
	}
	w.mu.Unlock()

	outcomes := make([]Outcome, len(jobs))
	for i, job := range submitted {
		select {
		case outcomes[i] = <-job.done:
		case <-ctx.Done():
			// All at once, so that no later job is applied without an earlier one.
			w.mu.Lock()
			defer w.mu.Unlock()
			for ; i < len(jobs); i++ {
				outcomes[i] = e.abandon(submitted[i])
			}
			return outcomes
		}
	}
	return outcomes
}

func (e *Engine) abandon(job *pending) Outcome {
	select {
	case outcome := <-job.done:
		return outcome
	default:
	}
	job.abandoned = true
	cause := e.Contact().Err
	if cause == nil || errors.Is(cause, ErrNoBranch) {
		cause = e.ErrSilent()
	}
	return Outcome{Err: e.inDoubt(job, cause)}
}

// inDoubt turns a failure into an unknown outcome if a push of the job may have landed.
func (e *Engine) inDoubt(job *pending, cause error) error {
	if job.doubtOn == nil {
		return cause
	}
	if job.Label != "" {
		doubt := Doubt{ID: job.ID, Base: job.doubtOn.String(), Label: job.Label}
		if o := list.Find(job.offers, func(o *offer.Offer) bool { return o.On(*job.doubtOn) }); o != nil {
			doubt.OfferedBy = o.Machine
		}
		// If this cannot be kept, the state itself still shows what happened.
		_ = disk.WriteJSON(filepath.Join(e.doubtDir(), job.ID), doubt)
	}
	return fault.New(fault.UnknownOutcome, "The change was sent, but it is not known whether it was applied. %s", fault.From(cause).Message).
		WithHint("Do not count on it yet. Once the remote answers again, `collab status` shows what happened.")
}

// Writing reports whether the write loop is at work.
func (e *Engine) Writing() bool {
	e.writer.mu.Lock()
	defer e.writer.mu.Unlock()
	return e.writer.busy
}

// admit adds waiting jobs to the active ones and drops those that nobody waits for. If none is
// left, the loop must end.
func (w *writer) admit(active []*pending) []*pending {
	w.mu.Lock()
	defer w.mu.Unlock()
	active = slices.DeleteFunc(append(active, w.queue...), func(job *pending) bool { return job.abandoned })
	w.queue, w.busy = nil, len(active) > 0
	return active
}

// sending puts a push's jobs in doubt, unless the caller of one has just been told that it failed.
func (w *writer) sending(next *attempt) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if slices.ContainsFunc(next.changed, func(job *pending) bool { return job.abandoned }) {
		return false
	}
	for _, job := range next.jobs {
		if next.holds(job) {
			job.doubtOn = &next.push.Old
		}
		if update := next.push.Offer; update != nil && !update.New.IsZero() && slices.Contains(next.offer.IDs(), job.ID) {
			job.offers = append(job.offers, next.offer)
		}
	}
	return true
}

func (w *writer) setDoubt(jobs []*pending, on *store.Hash) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, job := range jobs {
		job.doubtOn = on
	}
}
