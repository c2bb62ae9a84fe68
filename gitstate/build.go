package gitstate

import (
	"context"
	"errors"
	"slices"
	"sync"

	"collab/gitstate/transport"
	"collab/internal/leaf/disk"
)

// build runs the next batch of jobs, each on the changes of those before it.
func (l *loop) build(base *Snapshot) (*attempt, error) {
	tx := NewTx()
	if base != nil {
		tx = base.View().Fork()
	}
	next := &attempt{uncertain: l.sent != nil && l.sent.uncertain}
	var events []Event
	for i, job := range l.active {
		if i > 0 && (job.alone || l.active[0].alone || len(events) > maxBatchEvents) {
			break
		}
		next.jobs = append(next.jobs, job)
		if twin := slices.IndexFunc(next.jobs[:i], func(other *pending) bool { return other.ID == job.ID }); twin >= 0 {
			job.verdict = next.jobs[twin].verdict
			continue
		}
		trial := tx.Fork()
		job.verdict.Result, job.verdict.Err = job.Run(trial)
		if err := trial.Err(); errors.Is(err, ErrDamaged) {
			return nil, err
		} else if err != nil {
			job.verdict = Outcome{Err: err}
		}
		if job.verdict.Err == nil && (trial.root.seal() != tx.root.seal() || len(job.Along) > 0) {
			tx, events, next.changed = trial, append(events, trial.events...), append(next.changed, job)
		}
	}
	tx.events = events
	next.draft, next.root = tx, tx.root
	return next, nil
}

// maxBatchEvents keeps a commit's message readable, and far below maxCommit.
const maxBatchEvents = 200

// seal makes the commit, and stores its results before anything is sent.
func (l *loop) seal(ctx context.Context, base *Snapshot, next *attempt) error {
	tx := next.draft
	if l.options.Finish != nil {
		finished, before := tx.Fork(), &NewTx().View
		if base != nil {
			before = base.View()
		}
		if l.options.Finish(finished, before); finished.Err() == nil {
			next.root = finished.root
		} else if errors.Is(finished.Err(), ErrDamaged) {
			return finished.Err()
		}
	}
	var before *node
	if base != nil {
		before = base.root
	}
	objects := next.root.newObjects(&tx.View, before, nil)
	if err := tx.Err(); err != nil {
		return err
	}
	ids := make([]string, len(next.changed))
	for i, job := range next.changed {
		ids[i] = job.ID
	}
	when, known := l.HostTime()
	if !known {
		when = l.options.Clock().Wall
	}
	author := l.options.Author()
	commit, err := l.makeCommit(ctx, author, draftCommit{
		tree: next.root.hash, parent: base.Tip(), when: when, message: commitMessage(tx.events, ids, author.Machine), objects: objects,
	})
	if err != nil {
		return err
	}
	next.push = transport.Push{Old: base.Tip(), New: commit.Hash, Objects: append(objects, commit), Along: next.changed[0].Along}
	for _, job := range next.changed {
		if err := disk.Cache(l.journalPath(job.ID, commit.Hash), job.verdict.Result); err != nil {
			return err
		}
	}
	for _, job := range next.jobs {
		job.tried, job.searched = true, base.Tip()
	}
	next.push.Stored = sync.OnceValue(func() error { return l.store.Put(ctx, next.push.Objects) })
	go func() { _ = next.push.Stored() }() // Overlaps with the push, after which send waits for it.
	return nil
}
