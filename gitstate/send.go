package gitstate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"collab/gitstate/offer"
	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/proc"
)

// attempt is one commit, with any that carry others' offers, and what has come of pushing it.
type attempt struct {
	push transport.Push
	// commit is this machine's own. alone, if any is carried after it, is the attempt without those.
	commit store.Hash
	alone  *attempt
	// offer goes with the first sending. withdrawn says that the remote has since deleted it.
	offer     *offer.Offer
	withdrawn bool
	// listing, if set, was asked for as soon as the push had lost its race.
	listing func() transport.Listing
	// draft has the commit's files, and events its audit log.
	draft  *tree.Tx
	events []tree.Event
	// jobs all ran, in order; those in changed made the commit.
	jobs, changed []*pending
	rejection     *transport.Rejection
	rejections    int
	uncertain     bool
}

// holds reports whether the commit has the job, which two callers may have submitted.
func (a *attempt) holds(job *pending) bool {
	return slices.ContainsFunc(a.changed, func(other *pending) bool { return other.ID == job.ID })
}

func (l *loop) send(ctx context.Context, sent *attempt) error {
	if !l.writer.sending(sent) {
		return nil
	}
	l.sent = sent
	started := time.Now()
	err := l.ask(ctx, func(remote transport.Transport) error { return remote.Push(ctx, sent.push) })
	l.writer.pace.Pushed(started)
	_ = sent.push.Stored() // What the store lacks is fetched.
	hadOffer := sent.push.Offer != nil
	l.noteOffer(ctx, sent, err)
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
		l.clearDoubt(list.Keep(sent.jobs, sent.holds), sent.push.Old)
	}
	if failed && failure.Refused && !sent.uncertain {
		if sent.dropCarried() || hadOffer {
			return nil // The host may take the commit by itself.
		}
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
	sent.dropCarried()
	l.withdrawOffer(sent)
	for _, along := range sent.push.Along {
		if slices.Contains(sent.rejection.Stale, along.Ref) && !sent.uncertain {
			l.refuse(sent, fmt.Errorf("%s: %w", along.Ref, ErrRefMoved))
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
	l.options.Pushed(sent.push.New, sent.events)
	l.sent, l.failures, l.missing, l.races, l.offered = nil, 0, false, lostRaces{}, nil
	l.turn.Release()
	for _, job := range sent.jobs {
		l.finish(job, job.outcome)
	}
}

// refuse fails the job that the host will not take. If several shared the push, each tries alone.
func (l *loop) refuse(sent *attempt, err error) {
	l.sent, l.offerDeclined = nil, false
	l.writer.setDoubt(list.Keep(sent.jobs, func(job *pending) bool { return len(job.offers) == 0 && sent.holds(job) }), nil)
	for _, job := range sent.changed {
		job.alone = true
	}
	if len(sent.changed) == 1 {
		for _, job := range sent.jobs {
			if job.ID == sent.changed[0].ID {
				l.giveUp(job, err)
			}
		}
	}
}
