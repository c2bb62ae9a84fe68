package gitstate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"collab/gitstate/offer"
	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/gitstate/tree"
	"collab/gitstate/turn"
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
	turn     turn.Local
	// offered are this loop's own offers since it last won. offerDeclined says that the host has
	// turned one down, perhaps only for the commit that went with it.
	offered       []*offer.Offer
	offerDeclined bool
}

func (l *loop) run(ctx context.Context) {
	defer l.turn.Release()
	for l.active = l.writer.admit(l.active); len(l.active) > 0; l.active = l.writer.admit(l.active) {
		if err := l.step(ctx); err != nil {
			l.turn.Release()
			l.handle(ctx, err)
		}
	}
}

func (l *loop) step(ctx context.Context) error {
	if l.turn.Take(ctx, l.options.Dir, func() string { return l.Known().Tip }) && l.failures == 0 {
		l.renewPatience()
	}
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
	var lost *attempt
	if l.sent != nil && l.sent.push.Old != base.Tip() {
		lost = l.sent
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
	offers, again := l.joinLine(ctx, base, lost)
	if again || len(offers) == 0 && l.giveWay(ctx, base, lost != nil) {
		return nil
	}
	if err := l.seal(ctx, base, next, offers); err != nil {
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
	base, err = l.syncOnce(ctx, transport.Fetch{Want: named})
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
	closed := l.closedOn(base)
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
			l.closeOffers([]*pending{job}, closed)
			l.clearDoubt([]*pending{job}, base.Tip())
			continue
		}
		if l.sent != nil && l.sent.commit == commit.Hash {
			l.accepted(l.sent)
			return l.finishApplied(ctx, base)
		}
		l.finish(job, Outcome{Result: l.resultIn(commit, job, base)})
	}
	return nil
}

// clearDoubt notes that none of this process's pushes of the jobs can land on tip. One that a
// killed process had sent still may, and so may a teammate's that carries an offer.
func (l *loop) clearDoubt(jobs []*pending, tip store.Hash) {
	for _, job := range jobs {
		var doubt *store.Hash
		if len(job.offers) > 0 || slices.ContainsFunc(job.inherited, func(hash store.Hash) bool {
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
		case job.confirmed && (len(job.offers) > 0 || job.doubtOn != nil && job.outcome.Err != nil):
			// An earlier commit or offer, in which the job succeeded, may still land on this very tip.
			l.giveUp(job, cmp.Or(job.outcome.Err, error(fault.New(fault.UnknownOutcome, "A teammate's machine may still apply it."))))
		case job.confirmed, len(job.offers) == 0 && fault.Is(job.outcome.Err, fault.TooLarge, fault.Secret):
			l.finish(job, job.outcome)
		default:
			l.stale = true
		}
	}
}

func (l *loop) afterLoss() {
	l.sent, l.failures = nil, 0
	l.races.losses++
	l.renewPatience()
}

// renewPatience is for jobs that have only been waiting for other writers.
func (l *loop) renewPatience() {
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
	if errors.Is(err, tree.ErrDamaged) && l.rebuilds < mostRebuilds {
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
