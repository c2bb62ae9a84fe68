package gitstate

import (
	"context"
	"errors"
	"slices"
	"sync"

	"collab/gitstate/commits"
	"collab/gitstate/offer"
	"collab/gitstate/transport"
	"collab/gitstate/tree"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/list"
)

// build runs the next batch of jobs, each on the changes of those before it.
func (l *loop) build(base *Snapshot) (*attempt, error) {
	tx := base.View().Fork()
	next := &attempt{uncertain: l.sent != nil && l.sent.uncertain}
	for i, job := range l.active {
		if i > 0 && (job.alone || l.active[0].alone || len(next.events) > maxBatchEvents) {
			break
		}
		next.jobs = append(next.jobs, job)
		if twin := slices.IndexFunc(next.jobs[:i], func(other *pending) bool { return other.ID == job.ID }); twin >= 0 {
			job.outcome = next.jobs[twin].outcome
			continue
		}
		trial := tx.Fork()
		job.outcome.Result, job.outcome.Err = job.Run(trial)
		if err := trial.Err(); errors.Is(err, tree.ErrDamaged) {
			return nil, err
		} else if err != nil {
			job.outcome = Outcome{Err: err}
		}
		if job.outcome.Err == nil && (trial.Hash() != tx.Hash() || len(job.Along) > 0) {
			tx = trial
			next.events = append(next.events, trial.Events()...)
			next.changed = append(next.changed, job)
		}
	}
	next.draft = tx
	return next, nil
}

// maxBatchEvents keeps a commit's message readable, and far below commits.MaxSize.
const maxBatchEvents = 200

// finished is a state after Options.Finish, unless that fails for what is on the branch.
func (l *loop) finished(draft *tree.Tx, before *tree.View) *tree.Tx {
	finished := draft.Fork()
	l.options.Finish(finished, before)
	if err := finished.Err(); err != nil && !errors.Is(err, tree.ErrDamaged) {
		return draft
	}
	return finished
}

// seal makes the commit, its offer, and the commits that carry others' offers. It stores the
// results before anything is sent.
func (l *loop) seal(ctx context.Context, base *Snapshot, next *attempt, offers []*offer.Offer) error {
	next.draft = l.finished(next.draft, base.View())
	objects := next.draft.NewObjects(base.View())
	if err := next.draft.Err(); err != nil {
		return err
	}
	author, err := l.author(ctx)
	if err != nil {
		return err
	}
	ids := list.Map(next.changed, func(job *pending) string { return job.ID })
	draft := commits.Draft{Tree: next.draft.Hash(), Parent: base.Tip(), When: l.now(), Message: commits.Message(next.events, ids, author.Machine)}
	commit, err := l.makeCommit(ctx, author, draft, objects)
	if err != nil {
		return err
	}
	next.commit = commit.Hash
	next.push = transport.Push{Old: base.Tip(), New: commit.Hash, Objects: append(objects, commit), Along: next.changed[0].Along}
	for _, job := range next.changed {
		if err := disk.Cache(l.journalPath(job.ID, commit.Hash), job.outcome.Result); err != nil {
			return err
		}
	}
	for _, job := range next.jobs {
		job.tried, job.searched = true, base.Tip()
	}
	if err := l.carry(base, next, author, offers); err != nil {
		return err
	}
	l.addOffer(ctx, base, next, author)
	all := next.push.Objects
	stored := sync.OnceValue(func() error { return l.store.Put(ctx, all) })
	next.push.Stored = stored
	go func() { _ = stored() }() // Overlaps with the push, after which send waits for it.
	return nil
}
