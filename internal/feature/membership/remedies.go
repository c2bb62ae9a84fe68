package membership

import (
	"cmp"
	"context"
	"errors"

	"collab/claims"
	"collab/gitstate"
	"collab/gitstate/tree"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/state/team"
	recovery "collab/recover"
)

func (r *recovering) applyRemedy(ctx context.Context) error {
	switch r.result.Remedy {
	case recovery.Reset:
		return r.reset(ctx)
	case recovery.Repair:
		return r.repairMarker(ctx)
	case recovery.Rejoin:
		return r.separateCopy(ctx)
	case recovery.Migrate:
		return r.migrate(ctx)
	case recovery.Restore:
		return r.restore(ctx)
	default:
		return r.refetch(ctx)
	}
}

func (r *recovering) reset(ctx context.Context) error {
	if r.participant == nil {
		return r.client.Service.Local.Markers.Leave()
	}
	call, err := openJoined(ctx, r.client, r.participant)
	if err != nil {
		return err
	}
	if r.result.Released, err = withdraw(ctx, r.client, call, r.Abandon); err != nil {
		return fault.From(err).WithHint("Run `collab recover --yes` again once the remote answers. If it is gone for good, add --abandon.")
	}
	return nil
}

// joinAgain clears the markers and joins as a new clone, with the earlier participant's handle and branch if they are known.
func (r *recovering) joinAgain(ctx context.Context, creates bool) error {
	if err := r.client.Service.Local.Markers.Leave(); err != nil {
		return err
	}
	client, j := *r.client, joining{creates: creates}
	if old := r.participant; old != nil {
		client.Caller.Remote, client.Caller.Branch, j.As = old.Remote, old.Branch, old.Handle
	}
	joined, err := j.register(ctx, &client)
	if err == nil {
		r.note("You are %s in session %s.", joined.Agent, joined.Session)
	}
	return err
}

func (r *recovering) repairMarker(ctx context.Context) error {
	markers := r.client.Service.Local.Markers
	if spare := markers.Spare(); spare != nil {
		return markers.Join(spare, func() error { return nil })
	}
	r.note("Nothing says who this clone was, so it joins afresh. Its old claims will expire.")
	if err := r.joinAgain(ctx, false); !fault.Is(err, fault.NoSession) {
		return err
	}
	r.note("There is no session to rejoin, so the marker was cleared.")
	return nil
}

// separateCopy gives a copied folder an identity of its own. What was queued is the original's to send.
func (r *recovering) separateCopy(ctx context.Context) error {
	if err := r.client.Service.Local.Outbox().SetAllAside("It was queued in the clone that this one was copied from."); err != nil {
		return err
	}
	return r.joinAgain(ctx, false)
}

// migrate leaves the old session only once nothing stands in the way of the new one.
func (r *recovering) migrate(ctx context.Context) error {
	old := r.participant
	call, err := r.client.Service.Reach(ctx, ops.Caller{Remote: old.Remote, Branch: old.Branch}, nil)
	if err != nil {
		return err
	}
	call.Caller = r.client.Caller
	snapshot, err := call.Link.Engine.Sync(ctx)
	var record *session.Session
	if err == nil {
		record, _, err = session.Read(snapshot.View())
	}
	switch place := call.Link.Place(); {
	case errors.Is(err, gitstate.ErrNoBranch):
		err = requireCode(ctx, call)
	case err != nil:
	case record.Code == old.Session:
		return r.follow(ctx, call, record)
	case !record.LivesAt(place) && !record.IsCalled(call.Caller.SameAs, old.Branch):
		err = record.NotHome(place).WithHint("Run `collab leave --all`, then `collab join`.")
	}
	if err != nil {
		return call.Explain(err)
	}
	if call, err = openJoined(ctx, r.client, old); err != nil {
		return err
	}
	if r.result.Released, err = withdraw(ctx, r.client, call, true); err != nil {
		return err
	}
	return r.joinAgain(ctx, true)
}

// follow migrates to the same session at a new address, as after a rename: claims and the outbox come along.
func (r *recovering) follow(ctx context.Context, call *ops.Call, record *session.Session) error {
	clone, moved := call.Service.Local, *r.participant
	moved.URL = call.Link.Endpoint.String()
	if !record.LivesAt(call.Link.Place()) {
		if err := call.Become(&moved); err != nil {
			return err
		}
		if err := confirmAlias(ctx, call, record, r.participant.URL); err != nil {
			return err
		}
	}
	r.note("It is the same session at a new address, so your claims stand.")
	return clone.Markers.Join(&moved, func() (err error) {
		for _, item := range clone.Outbox().Waiting() {
			if item.Session == ops.SessionKey(r.participant.URL, moved.Branch) {
				item.Session = ops.SessionKey(moved.URL, moved.Branch)
				err = errors.Join(err, item.Save())
			}
		}
		return err
	})
}

// refetch starts the store afresh, which also erases whatever a rewrite was meant to purge.
func (r *recovering) refetch(ctx context.Context) error {
	call, err := r.reach(ctx)
	if err != nil {
		return err
	}
	if err := call.Link.Engine.Discard(); err != nil {
		return err
	}
	if _, err := call.Link.Engine.Sync(ctx); err != nil {
		call.Participant = r.participant // A member hears that the branch was deleted.
		return call.Explain(err)
	}
	return call.Link.Engine.Acknowledge()
}

// restore pushes the last known files: as a new root, or over a session that has taken their place.
func (r *recovering) restore(ctx context.Context) error {
	call, err := openJoined(ctx, r.client, r.participant)
	if err != nil {
		return err
	}
	last, err := call.Link.Engine.Cached()
	if r.result.Class == recovery.SessionReplaced {
		last = call.Link.Engine.Superseded()
	}
	if last == nil {
		return cmp.Or(err, error(fault.New(fault.NoSession, "This clone has no copy of the session.").WithHint("Run `collab recover` on a teammate's clone.")))
	}
	if err := writeUnchecked(ctx, call, true, func(tx *tree.Tx) error { return restoreInto(tx, call, last.View()) }); err != nil {
		return err
	}
	r.note("Restored as it stood at %s. Teammates adopt it at their next command.", last.Commit.Time.Format("2006-01-02 15:04 UTC"))
	return call.Link.Engine.Acknowledge()
}

// restoreInto changes nothing if a teammate has restored the session first.
func restoreInto(tx *tree.Tx, call *ops.Call, last *tree.View) (err error) {
	var replacement *session.Session
	var newTasks []claims.Task
	if len(tx.List("")) > 0 {
		replacement, _, err = session.Read(&tx.View)
		if err != nil || replacement.Continues(call.Participant.StartedAt) {
			return err
		}
		newTasks = claims.Unnumbered(&tx.View)
		// Numbered records of the two sessions would collide. The new one's stay in the history.
		for _, entry := range tx.List("") {
			if entry.Name != "people" && entry.Name != "agents" && entry.Name != "roles" {
				tx.Delete(entry.Name)
			}
		}
	}
	last.Walk(tx.Put)
	reader, err := call.Reader(&tx.View, call.Identity())
	if err = cmp.Or(last.Err(), err); err != nil {
		return err
	}
	w := team.NewWriter(reader, tx)
	floor := claims.RaiseGenerations(tx, w.Now, w.Session.GenerationFloor)
	if _, err := claims.Import(tx, w.Now, w.Me.Agent, newTasks, claims.ImportTerms{}); err != nil {
		return err
	}
	w.Event("restored", "", "restored the deleted branch, with %s", text.Count(len(w.Board().Tasks()), "task"))
	return session.Update(tx, func(record *session.Session) { record.MarkRestored(floor, replacement) })
}
