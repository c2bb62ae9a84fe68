package gitstate

import (
	"context"
	"slices"
	"time"

	"collab/gitstate/commits"
	"collab/gitstate/offer"
	"collab/gitstate/transport"
	"collab/internal/leaf/proc"
)

// latestPush is the push that ended in a state, if the store has all its commits.
func (e *Engine) latestPush(base *Snapshot) (push offer.Push, known bool) {
	push.New = base.Tip()
	for commit := base.Commit; ; {
		push.Machines, push.Ops = append(push.Machines, commit.Machine), append(push.Ops, commit.Ops...)
		if len(commit.Parents) > 0 {
			push.Old = commit.Parents[0]
		}
		if commit.Carried == nil {
			return push, true
		}
		var err error
		if commit, err = e.commit(push.Old); err != nil {
			return push, false
		}
	}
}

// joinLine is for a machine that has lost a race. It returns the offers that this machine is to
// carry, unless the state must be read again first. lost is nil if the loss is not the latest news.
func (l *loop) joinLine(ctx context.Context, base *Snapshot, lost *attempt) (offers []*offer.Offer, again bool) {
	c, remote := &l.races, l.offers(ctx)
	offering := lost != nil && slices.ContainsFunc(l.active, func(job *pending) bool { return len(job.offers) > 0 })
	if remote == nil || base == nil || c.lineAt == base.Tip() || !offering && !c.crowded && c.losses < 2 {
		return nil, false
	}
	latest, known := l.latestPush(base)
	if !known || l.now().Sub(base.Commit.Time).Abs() > offer.MaxAge {
		return nil, false // It was no race: the cached tip was merely old.
	}
	line := offer.Line{Remote: remote, Latest: latest, Build: l.options.Runner.Build(), Machine: l.options.Author().Machine, Now: l.now()}
	if lost != nil && lost.listing != nil && lost.push.Old == latest.Old {
		line.Listing = lost.listing()
	} else {
		line.Listing = offer.List(ctx, remote)()
	}
	// A machine with no offer in this line waits for it only once in a row, so that it does not starve.
	polite := offering || !c.yielded
	c.yielded = !offering
	offers = line.Collect(ctx, polite)
	c.lineAt, c.crowded = base.Tip(), c.crowded || line.Others() > 0 || line.Overtaken()
	if polite && line.Ahead() > 0 && !line.Overtaken() {
		if l.awaitCarrier(ctx, base, line.Patience(l.writer.pace.Took, c.fetchTook)) {
			return nil, true
		}
		line.Listing = offer.List(ctx, remote)()
		offers = line.Collect(ctx, false)
	}
	l.stale = line.Overtaken()
	return offers, l.stale
}

// awaitCarrier watches the branch for a while, and reports whether there is news.
func (l *loop) awaitCarrier(ctx context.Context, base *Snapshot, patience time.Duration) bool {
	push, deadline := l.writer.pace.Took, time.Now().Add(patience)
	// The carrier pushes alone, which is quicker than it was in the crowd.
	for wait := 3 * push / 4; time.Now().Before(deadline); wait = push / 4 {
		proc.Sleep(ctx, wait)
		if now, err := l.syncOnce(ctx, transport.Fetch{}); err != nil || now.Tip() != base.Tip() {
			l.stale = err != nil
			return true
		}
	}
	return false
}

// carry adds a commit to a push for each offer that still applies.
func (l *loop) carry(base *Snapshot, next *attempt, committer Author, offers []*offer.Offer) error {
	if len(offers) == 0 {
		return nil
	}
	latest, _ := l.latestPush(base) // joinLine has seen it whole.
	own, state, ids := *next, next.draft, []string(nil)
	var accepted []*offer.Offer
	var changes []offer.Applied
	for _, o := range offers {
		if slices.ContainsFunc(o.IDs(), func(id string) bool { return slices.Contains(ids, id) }) {
			continue
		}
		if applied, ok := offer.Carry(l.options.Runner, latest, base.View(), &state.View, o); ok && len(applied.Events) <= 2*maxBatchEvents {
			accepted, changes, state, ids = append(accepted, o), append(changes, applied), applied.State, append(ids, o.IDs()...)
		}
	}
	for i, o := range accepted {
		state, before := changes[i].State, next.draft
		message := commits.Message(changes[i].Events, o.IDs(), o.Machine) + commits.Carried{Offer: o.Hash, Tree: state.Hash()}.Trailer()
		if i == len(accepted)-1 {
			state = l.finished(state, &own.draft.View)
		}
		objects := state.NewObjects(&before.View)
		if err := state.Err(); err != nil {
			return err
		}
		commit := commits.Draft{Tree: state.Hash(), Parent: next.push.New, When: l.now(), Message: message}.Encode(o.Author, committer.String())
		next.push.New, next.push.Objects = commit.Hash, append(append(next.push.Objects, objects...), commit)
		next.draft, next.events, next.alone = state, append(next.events, changes[i].Events...), &own
	}
	return nil
}

// dropCarried leaves only this machine's commit in a push, since the host may object to the others.
func (a *attempt) dropCarried() (dropped bool) {
	own := a.alone
	if own != nil {
		a.push.New, a.push.Objects, a.draft, a.events, a.alone = own.push.New, own.push.Objects, own.draft, own.events, nil
	}
	return own != nil
}
