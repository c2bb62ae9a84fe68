package gitstate

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
)

// loop is the one goroutine of an engine that pushes. It lives while any job is waiting.
type loop struct {
	*Engine
	active []*pending
	// stale says that the remote must be asked before the next attempt; named is the tip that a rejection gave.
	stale bool
	named store.Hash
	// missing says that the remote has just been seen without the branch.
	missing bool
	// sent is the latest commit pushed, while it may still land on its base.
	sent     *attempt
	failures int
	rebuilds int
	races    lostRaces
}

// attempt is one commit, and what has come of pushing it.
type attempt struct {
	push transport.Push
	// draft has the commit's files, and events its audit log.
	draft  *Tx
	events []Event
	// jobs all ran, in order; those in changed made the commit.
	jobs, changed []*pending
	rejection     *transport.Rejection
	rejections    int
	uncertain     bool
}

func (l *loop) run(ctx context.Context) {
	for l.active = l.writer.admit(l.active); len(l.active) > 0; l.active = l.writer.admit(l.active) {
		if err := l.step(ctx); err != nil {
			l.handle(ctx, err)
		}
	}
}

func (l *loop) step(ctx context.Context) error {
	base, err := l.base(ctx)
	if err != nil {
		return err
	}
	if err := l.finishApplied(ctx, base); err != nil || len(l.active) == 0 {
		return err
	}
	// A commit is sent again only while every job in it is still wanted. Any other commit on the
	// same tip is as safe, since at most one of them can land.
	if sent := l.sent; sent != nil && sent.push.Old == base.Tip() && !slices.ContainsFunc(sent.changed, l.isOver) {
		return l.resend(ctx, sent)
	}
	lost := l.sent != nil && l.sent.push.Old != base.Tip()
	if lost {
		l.afterLoss()
	}
	next, err := l.build(base)
	if err != nil {
		return err
	}
	if len(next.changed) == 0 {
		l.concludeUnchanged(next.jobs)
		return nil
	}
	if l.giveWay(ctx, base, lost) {
		return nil
	}
	if err := l.seal(ctx, base, next); err != nil {
		return err
	}
	return l.send(ctx, next)
}

// base is the state to work on: the cached one, unless there is reason to ask the remote.
func (l *loop) base(ctx context.Context) (*Snapshot, error) {
	base, err := l.Cached()
	_, hostKnown, hostEverKnown := l.host.read()
	asleep := hostEverKnown && !hostKnown && !l.active[0].confirmed
	if err == nil && base != nil && !l.stale && !asleep && !l.Known().Deleted {
		return base, nil
	}
	if l.missing && !l.stale {
		return nil, nil
	}
	named := l.named
	l.named = store.Hash{}
	asked := time.Now()
	base, err = l.syncOnce(ctx, named, store.Hash{})
	if l.missing = errors.Is(err, ErrNoBranch); err != nil && !l.missing {
		return nil, err
	}
	l.stale, l.races.fetchTook = false, min(time.Since(asked), cmp.Or(l.races.fetchTook, time.Second))
	for _, job := range l.active {
		job.confirmed = true
	}
	return base, nil
}

// finishApplied ends the jobs that the history shows as applied, by this process or another.
func (l *loop) finishApplied(ctx context.Context, base *Snapshot) error {
	for _, job := range slices.Clone(l.active) {
		if base == nil && !job.Creates {
			l.finish(job, Outcome{Err: ErrNoBranch})
		}
		if base == nil || !job.tried || job.searched == base.Tip() {
			continue
		}
		commit, err := l.findOp(ctx, job.ID, job.searched, base)
		if err != nil {
			return err
		}
		if commit == nil {
			job.searched = base.Tip()
			l.clearDoubt([]*pending{job}, base.Tip())
			continue
		}
		if l.sent != nil && l.sent.push.New == commit.Hash {
			l.accepted(l.sent)
			return l.finishApplied(ctx, base)
		}
		result, _ := os.ReadFile(l.journalPath(job.ID, commit.Hash)) // Outcome allows for a result that is gone.
		l.finish(job, Outcome{Result: result})
	}
	return nil
}

// clearDoubt notes that none of this process's pushes of the jobs can land on tip. One that a
// killed process had sent still may.
func (l *loop) clearDoubt(jobs []*pending, tip store.Hash) {
	for _, job := range jobs {
		var doubt *store.Hash
		if slices.ContainsFunc(job.inherited, func(hash store.Hash) bool {
			commit, err := l.commit(hash)
			return err != nil || slices.Contains(commit.Parents, tip)
		}) {
			doubt = &tip
		}
		l.writer.setDoubt([]*pending{job}, doubt)
	}
}

// concludeUnchanged reports refusals and no-ops, but only those reached on a fresh tip.
func (l *loop) concludeUnchanged(jobs []*pending) {
	for _, job := range jobs {
		switch {
		case job.confirmed && job.doubtOn != nil && job.outcome.Err != nil:
			// An earlier commit, in which the job succeeded, may still land on this very tip.
			l.giveUp(job, job.outcome.Err)
		case job.confirmed, fault.Is(job.outcome.Err, fault.TooLarge, fault.Secret):
			l.finish(job, job.outcome)
		default:
			l.stale = true
		}
	}
}

func (l *loop) send(ctx context.Context, sent *attempt) error {
	l.sent = sent
	l.writer.setDoubt(sent.changed, &sent.push.Old)
	started := time.Now()
	err := l.ask(ctx, func(remote transport.Transport) error { return remote.Push(ctx, sent.push) })
	l.writer.pace.pushed(started)
	_ = sent.push.Stored() // What the store lacks is fetched.
	if err == nil {
		l.noteContact(nil)
		// The remote has it, so a disk that is too full to note that must not turn it into a failure.
		_, _ = l.observe(remoteTip{asked: sent.push.Old, tip: sent.push.New, certain: true, built: sent.draft})
		l.accepted(sent)
		return nil
	}
	failure, failed := errors.AsType[*transport.Failure](err)
	sent.uncertain = sent.uncertain || failed && failure.Uncertain || ctx.Err() != nil
	var rejected bool
	if sent.rejection, rejected = errors.AsType[*transport.Rejection](err); rejected {
		// The doubt stays until history is read: an earlier copy of this push may have landed and caused the rejection.
		sent.rejections++
		l.stale, l.named = true, sent.rejection.Tip
		return nil
	}
	if !sent.uncertain {
		l.clearDoubt(sent.changed, sent.push.Old)
	}
	if failed && failure.Refused && !sent.uncertain {
		l.refuse(sent, l.refusal(failure.Fault, failure.Fault.Message))
		return nil
	}
	if errors.Is(err, transport.ErrNoAtomic) {
		l.refuse(sent, err)
		return nil
	}
	l.noteContact(err)
	l.stale = sent.uncertain
	return err
}

// resend deals with a push that failed although the branch has not moved.
func (l *loop) resend(ctx context.Context, sent *attempt) error {
	const rejectionsOfALockedRef = 3
	if sent.rejection == nil {
		return l.send(ctx, sent)
	}
	for _, along := range sent.push.Along {
		if slices.Contains(sent.rejection.Stale, along.Ref) && !sent.uncertain {
			l.refuse(sent, &RefMoved{Ref: along.Ref})
			return nil
		}
	}
	refusal := l.refusal(fault.New(fault.Denied, "%s refused the push: %s", l.options.Endpoint, sent.rejection.Words).
		WithHint("Keep the state in a repository without that rule (`collab start --remote URL`), or, if the rule is one for branches, exempt %s.", l.options.Branch), sent.rejection.Words)
	// A lost race that the reads do not show yet is a lagging replica, and passes.
	lagging := len(sent.rejection.Stale) > 0 || l.Known().Behind != nil
	if sent.rejections >= rejectionsOfALockedRef && !lagging && !sent.uncertain {
		l.refuse(sent, refusal)
		return nil
	}
	if l.expire(refusal.Fault) || !proc.Sleep(ctx, retryWait(sent.rejections+1)) {
		return ctx.Err()
	}
	return l.send(ctx, sent)
}

func (l *loop) accepted(sent *attempt) {
	if commit, err := l.commit(sent.push.New); err == nil && l.options.Pushed != nil {
		l.options.Pushed(commit)
	}
	l.sent, l.failures, l.missing, l.races = nil, 0, false, lostRaces{}
	for _, job := range sent.jobs {
		l.finish(job, job.outcome)
	}
}

// refuse fails the job that the host will not take. If several shared the push, each tries alone.
func (l *loop) refuse(sent *attempt, err error) {
	l.sent = nil
	l.writer.setDoubt(sent.changed, nil)
	for _, job := range sent.changed {
		job.alone = true
	}
	if len(sent.changed) == 1 {
		for _, job := range sent.jobs {
			if job.ID == sent.changed[0].ID {
				l.finish(job, Outcome{Err: err})
			}
		}
	}
}

func (l *loop) afterLoss() {
	l.sent, l.failures = nil, 0
	l.races.losses++
	for _, job := range l.active {
		job.deadline = time.Now().Add(patience)
		if time.Since(job.submitted) > longestWrite {
			job.deadline = time.Time{}
		}
	}
	l.expire(fault.New(fault.Throttled, "Teammates' writes kept getting in first, and nothing was changed.").WithHint("Try again."))
}

// handle waits out a transient failure, rebuilds a damaged store, and otherwise ends every job.
func (l *loop) handle(ctx context.Context, err error) {
	const mostRebuilds = 2
	if errors.Is(err, ErrDamaged) && l.rebuilds < mostRebuilds {
		l.rebuilds++
		if err = l.Discard(); err == nil {
			return
		}
	}
	if ctx.Err() != nil {
		err = fault.New(fault.Unreachable, "collab was stopped before the remote answered.").WithHint("Try again.")
	}
	if isTransient(err) {
		l.failures++
		if !l.expire(err) {
			proc.Sleep(ctx, retryWait(l.failures))
		}
		return
	}
	for _, job := range slices.Clone(l.active) {
		l.giveUp(job, err)
	}
	l.sent = nil
}

// expire ends the jobs whose time is up, and reports whether any was.
func (l *loop) expire(cause error) (expired bool) {
	for _, job := range slices.Clone(l.active) {
		if time.Now().After(job.deadline) {
			l.giveUp(job, cause)
			expired = true
		}
	}
	return expired
}

func (l *loop) giveUp(job *pending, cause error) {
	if fault.Is(job.outcome.Err, fault.Invalid) {
		cause = job.outcome.Err
	}
	l.writer.mu.Lock()
	if !job.abandoned {
		cause = l.inDoubt(job, cause)
	}
	l.writer.mu.Unlock()
	l.finish(job, Outcome{Err: cause})
}

func (l *loop) isOver(job *pending) bool { return !slices.Contains(l.active, job) }

func (l *loop) finish(job *pending, outcome Outcome) {
	if i := slices.Index(l.active, job); i >= 0 {
		l.active = slices.Delete(l.active, i, i+1)
		job.done <- outcome
	}
}
