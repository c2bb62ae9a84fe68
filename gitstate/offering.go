package gitstate

import (
	"context"
	"errors"
	"os"
	"slices"

	"collab/gitstate/commits"
	"collab/gitstate/offer"
	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/gitstate/tree"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/list"
)

// This file is the owner's side of package offer, and carrying.go the carrier's.

func (e *Engine) offerRef() offer.Ref {
	return offer.Ref{Dir: e.options.Dir, Machine: e.options.Author().Machine}
}

// OffersRefused reports whether the host has turned out not to take offers.
func (e *Engine) OffersRefused() bool {
	return offer.Ref{Dir: e.options.Dir}.Refused(e.options.Clock().Wall)
}

// DeleteOffers removes from the remote the refs of the machines that are gone.
func (e *Engine) DeleteOffers(ctx context.Context, gone func(machine string) bool) error {
	if remote := e.offers(ctx); remote != nil {
		return e.offerRef().Delete(ctx, remote, gone)
	}
	return nil
}

// offers is nil if this machine takes no part. A signature is for one's own writes only.
func (e *Engine) offers(ctx context.Context) transport.Transport {
	if e.options.Runner == nil || e.options.Runner.Build() == "" || e.options.Author().Identity.As == AsUserSigned || e.OffersRefused() {
		return nil
	}
	remote, _ := e.Transport(ctx) // The next request reports a failure.
	return remote
}

// addOffer adds to a push its jobs up to the first that cannot be carried, which keeps their order.
func (l *loop) addOffer(ctx context.Context, base *Snapshot, next *attempt, author Author) {
	if base == nil || l.offerDeclined || l.offers(ctx) == nil {
		return
	}
	o := &offer.Offer{Build: l.options.Runner.Build(), Base: base.Tip().String(), Machine: author.Machine, Author: author.String(), Time: l.now()}
	for _, job := range list.First(next.jobs, offer.MaxOps) {
		if slices.Contains(o.IDs(), job.ID) {
			continue
		}
		if job.Call == nil || !slices.Contains(next.changed, job) {
			break
		}
		o.Ops = append(o.Ops, offer.Op{ID: job.ID, Call: job.Call})
	}
	if len(o.Ops) == 0 {
		return
	}
	o.Observed = l.options.Runner.Observe(base.View())
	objects, err := o.Seal()
	for _, op := range o.Ops {
		if err == nil {
			err = disk.Cache(l.journalPath(op.ID, o.Hash)+offerSuffix, objects[0].Data)
		}
	}
	if err == nil { // Without an offer, a lost race only takes longer.
		next.offer, next.push.Offer, l.offered = o, l.offerRef().Update(objects), append(l.offered, o)
	}
}

// noteOffer takes in what came of the offer in a push, or of its deletion. Only the first sending
// of a commit has the offer, in case that is what the host objects to.
func (l *loop) noteOffer(ctx context.Context, sent *attempt, err error) {
	update, remote := sent.push.Offer, l.offers(ctx)
	sent.push.Offer = nil
	failure, failed := errors.AsType[*transport.Failure](err)
	rejection, rejected := errors.AsType[*transport.Rejection](err)
	fate := offer.Unknown
	switch {
	case update == nil || remote == nil:
	case err == nil:
		fate = l.offerRef().Learn(ctx, remote, update, sent.push.New)
	case rejected:
		fate = l.offerRef().Learn(ctx, remote, update, rejection.Tip)
	case !failed || failure.Uncertain || update.Taken || ctx.Err() != nil:
	case failure.Refused:
		fate = offer.Declined
	default:
		fate = offer.Missed
	}
	if fate == offer.Taken && rejected && !rejection.Tip.IsZero() && l.options.Resident {
		sent.listing = offer.List(ctx, remote) // On the second connection, while the new tip is fetched.
	}
	if update != nil && update.New.IsZero() {
		sent.withdrawn = fate == offer.Taken
	}
	if fate == offer.Missed || fate == offer.Declined {
		l.closeOffers(sent.jobs, func(o *offer.Offer) bool { return o.Hash == update.New })
	}
	// With carried commits in the push, it may be those that the host objects to.
	if fate == offer.Declined && !update.New.IsZero() && sent.alone == nil {
		l.offerDeclined = true
	}
	if err == nil && l.offerDeclined {
		l.offerRef().NoteRefused(l.options.Clock().Wall)
	}
}

// withdrawOffer is for a push that the host has rejected although the branch has not moved. That
// can be reported only once no teammate can carry the jobs: the next sending deletes the offer,
// and if the branch has still not moved after that, nobody has had reason to read it.
func (l *loop) withdrawOffer(sent *attempt) {
	own := func(o *offer.Offer) bool { return o.On(sent.push.Old) && slices.Contains(l.offered, o) }
	switch {
	case sent.uncertain || len(sent.rejection.Stale) > 0 || l.Known().Behind != nil:
	case sent.withdrawn:
		l.closeOffers(sent.jobs, own)
	case slices.ContainsFunc(sent.jobs, func(job *pending) bool { return slices.ContainsFunc(job.offers, own) }):
		sent.push.Offer = l.offerRef().Update(nil)
	}
}

// closeOffers forgets offers that nobody can carry any more.
func (l *loop) closeOffers(jobs []*pending, closed func(*offer.Offer) bool) {
	for _, job := range jobs {
		open := slices.DeleteFunc(slices.Clone(job.offers), closed)
		l.writer.mu.Lock()
		job.offers = open
		l.writer.mu.Unlock()
	}
}

// closedOn judges offers by a state in whose history their jobs are not.
func (l *loop) closedOn(base *Snapshot) func(*offer.Offer) bool {
	closed := map[store.Hash]bool{}
	return func(o *offer.Offer) bool {
		if _, judged := closed[o.Hash]; !judged {
			latest, known := l.latestPush(base)
			closed[o.Hash] = known && !offer.Open(l.options.Runner, latest, base.View(), o)
		}
		return closed[o.Hash]
	}
}

// resultIn is what a job returned in the commit that applied it, or nil if that is not known. For
// a carried job it runs the offer again on the commit's parent, and so takes nobody's word for it.
func (l *loop) resultIn(commit *commits.Commit, job *pending, base *Snapshot) []byte {
	if commit.Carried == nil {
		result, _ := os.ReadFile(l.journalPath(job.ID, commit.Hash)) // Outcome allows for a result that is gone.
		return result
	}
	_, journalled := l.journalled(job.ID)
	o := list.Find(slices.Concat(journalled, job.offers), func(o *offer.Offer) bool { return o.Hash == commit.Carried.Offer })
	parent, err := l.commit(commit.Parents[0])
	if o == nil || err != nil {
		return nil
	}
	applied, err := offer.Apply(l.options.Runner, tree.Open(l.store, parent.Tree, base.View()), o)
	if err != nil || applied.State.Hash() != commit.Carried.Tree {
		return nil
	}
	return applied.Results[job.ID]
}
