package ops

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"collab/gitstate"
	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/runtime/replay"
	"collab/internal/state/local"
	"collab/internal/state/team"
)

const (
	// queuePatience is how long a caller waits for delivery before being told that it is queued.
	queuePatience = 4 * time.Second
	// lazyDelay is how long a lazy item waits for another write's push.
	lazyDelay = 25 * time.Second
)

// enqueue tries a write on a copy of the state, stores it in the outbox, and delivers it if it can.
func enqueue[R any](ctx context.Context, c *Call, name string, request any) (result R, err error) {
	if err := c.Member(); err != nil {
		return result, err
	}
	engine := c.Link.Engine
	item := local.Item{
		ID: c.request.ID, Base: cmp.Or(c.request.Base, engine.Known().Tip), Op: name, Session: c.Link.Key(), Me: c.Identity(), At: c.Link.Now().Second(),
	}
	if item.Input, err = json.Marshal(request); err != nil {
		return result, err
	}
	tried, err := c.tryOut(ctx, item)
	// What a killed daemon has already applied may well be refused a second time.
	if err != nil && (!c.request.Repeated || !engine.Tried(item.ID)) {
		return result, c.Explain(err)
	}
	if patient, ok := request.(interface{ Lazy() bool }); ok && c.Service.Resident {
		item.Lazy = patient.Lazy()
	}
	if err := c.Service.Local.Outbox().Add(item); err != nil {
		return result, err
	}
	if item.Lazy {
		engine.Announce()
	} else {
		ctx, cancel := context.WithTimeout(ctx, queuePatience)
		defer cancel()
		outcome := c.submit(ctx, c.job(item, c.attends(item)))
		// Until this is so, the journal must outlive the call for as long as the item does.
		c.wrote = RefusedForGood(outcome.Err) || outcome.Err == nil && outcome.Result != nil
		if c.wrote {
			return result, cmp.Or(outcome.Err, decode(outcome.Result, &result))
		}
	}
	err = decode(tried, &result)
	if receipt, ok := any(&result).(interface{ MarkQueued(ref string) }); ok {
		receipt.MarkQueued(item.Ref())
	}
	return result, err
}

func decode(result []byte, into any) error {
	if result == nil {
		return nil
	}
	return json.Unmarshal(result, into)
}

// tryOut checks and applies an item on a copy of the cached state, after what is already queued.
// A refusal is confirmed on a fresh state if the remote can be reached.
func (c *Call) tryOut(ctx context.Context, item local.Item) (result []byte, err error) {
	engine := c.Link.Engine
	try := func(snapshot *gitstate.Snapshot) ([]byte, error) {
		tx := c.overlay(snapshot.View(), c.Service.Local.Outbox().Waiting()).Fork()
		result, err := c.job(item, true).Run(tx)
		return result, cmp.Or(tx.Err(), err)
	}
	cached, err := engine.Cached()
	if cached != nil && !engine.Known().Deleted {
		if result, err = try(cached); err == nil || fault.Is(err, fault.Secret, fault.TooLarge) {
			return result, err
		}
	}
	if errors.Is(err, tree.ErrDamaged) {
		if err = engine.Discard(); err != nil {
			return nil, err
		}
	}
	fresh, unreachable := engine.Sync(ctx)
	if unreachable != nil {
		return nil, cmp.Or(err, unreachable)
	}
	return try(fresh)
}

// job applies an item, after its operation's check if the caller is there to hear a refusal.
func (c *Call) job(item local.Item, checked bool) gitstate.Job {
	return gitstate.Job{ID: item.ID, Base: item.Base, Shared: true, Run: c.transaction(item.Me, false, func(w *team.Writer) ([]byte, error) {
		return c.Service.apply(w, c.callOf(item, checked))
	})}
}

func (c *Call) callOf(item local.Item, checked bool) replay.Call {
	return replay.Call{Op: item.Op, Input: item.Input, Me: item.Me, Background: c.Caller.Background, Ref: item.Ref(), AskedAt: item.At, Checked: checked}
}

func (c *Call) attends(item local.Item) bool { return item.ID == c.request.ID && !c.request.Repeated }

// overlay is the state as it will be once the items are delivered.
func (c *Call) overlay(view *tree.View, items []local.Item) *tree.View {
	for _, item := range items {
		tx := view.Fork()
		if _, err := c.job(item, false).Run(tx); err == nil && tx.Err() == nil {
			view = &tx.View
		}
	}
	return view
}

// submit pushes a job together with the outbox, and last unless it is itself an item there.
func (c *Call) submit(ctx context.Context, own gitstate.Job) gitstate.Outcome {
	items, jobs := c.deliverable()
	place := slices.IndexFunc(jobs, func(job gitstate.Job) bool { return job.ID == own.ID })
	if place < 0 {
		place, jobs = len(jobs), append(jobs, own)
	}
	outcomes := c.Link.Engine.Write(ctx, jobs...)
	c.settle(items, outcomes)
	return outcomes[place]
}

// Deliver sends what waits in the outbox, in order, and returns how many items went.
func (c *Call) Deliver(ctx context.Context) (delivered int) {
	items, jobs := c.deliverable()
	if len(items) == 0 {
		return 0
	}
	return c.settle(items, c.Link.Engine.Write(ctx, jobs...))
}

// deliverable lists this session's items, and sets any others aside.
func (c *Call) deliverable() (items []local.Item, jobs []gitstate.Job) {
	box := c.Service.Local.Outbox()
	for _, item := range box.Waiting() {
		if item.Session == c.Link.Key() {
			items = append(items, item)
		} else if err := box.SetAside(item, "It belongs to a session that this clone has left.", false); err != nil {
			c.Service.Log("setting an item aside: %v", err)
		}
	}
	return items, list.Map(items, func(item local.Item) gitstate.Job {
		job := c.job(item, c.attends(item))
		job.Call = c.Service.offer(c.callOf(item, c.attends(item)))
		return job
	})
}

// settle takes delivered and refused items out of the queue. Whatever cannot be removed or moved
// now is found applied, or refused again, next time.
func (c *Call) settle(items []local.Item, outcomes []gitstate.Outcome) (delivered int) {
	box := c.Service.Local.Outbox()
	var failure error
	for i, item := range items {
		switch err := outcomes[i].Err; {
		case err == nil:
			delivered++
			_ = item.Remove()
			if item.Lazy || c.Link.Now().Time.Sub(item.At) > time.Minute {
				c.Link.Engine.Forget(item.ID)
			}
		case RefusedForGood(err) && c.attends(item):
			_ = item.Remove()
		case RefusedForGood(err):
			_ = box.SetAside(item, err.Error(), item.ID == c.request.ID)
		default:
			failure = c.Explain(err)
		}
	}
	if len(items) > 0 {
		box.NoteAttempt(c.Service.Clock().Wall, failure)
	}
	return delivered
}

// RefusedForGood reports whether the host or the team's state will never take a write.
func RefusedForGood(err error) bool {
	_, byHost := errors.AsType[*gitstate.Refusal](err)
	return byHost || fault.ClassOf(err).Final()
}
