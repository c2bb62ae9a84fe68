package ops

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"collab/gitstate"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

const (
	// queuePatience is how long a caller waits for delivery before being told that it is queued.
	queuePatience = 4 * time.Second
	// lazyDelay is how long a lazy item waits for another write to ride on.
	lazyDelay = 25 * time.Second
)

// Receipt is embedded in the result of a queued operation.
type Receipt struct {
	// ID is provisional while Queued, and stays valid afterwards.
	ID     string `json:"id"`
	Queued bool   `json:"queued"`
}

func (r *Receipt) markQueued(ref string) { r.ID, r.Queued = ref, true }

// lazyRequest is a request that may wait for another write. Its operation must post no message.
type lazyRequest interface{ lazy() bool }

func enqueue[Q, R any](ctx context.Context, c *Call, name string, request Q, run func(*State, Q) (R, error)) (result R, err error) {
	if err := c.Member(); err != nil {
		return result, err
	}
	engine := c.link.engine
	item := outboxItem{
		ID: cmp.Or(c.request.ID, gitstate.NewID()), Base: cmp.Or(c.request.Base, engine.Standing().Tip), Op: name,
		Session: sessionKey(c.link.endpoint.URL, c.link.branch), Me: c.identity(), At: c.link.now().Second(),
	}
	if item.Input, err = json.Marshal(request); err != nil {
		return result, err
	}
	err = c.rehearse(ctx, func(s *State) (err error) {
		result, err = run(s, request)
		return err
	})
	// What a killed daemon has already applied may well be refused a second time.
	if err != nil && (!c.request.Repeated || !engine.Tried(item.ID)) {
		return result, c.explain(err)
	}
	if lazy, ok := any(request).(lazyRequest); ok && c.Service.Resident {
		item.Lazy = lazy.lazy()
	}
	if err := c.Service.outbox().add(item); err != nil {
		return result, err
	}
	c.wrote = true
	ctx, cancel := context.WithTimeout(ctx, queuePatience)
	defer cancel()
	var outcome gitstate.Outcome
	if item.Lazy {
		engine.Announce()
	} else if outcome = c.submit(ctx, c.job(item)); refusedForGood(outcome.Err) {
		return result, outcome.Err
	}
	if outcome.Err == nil && outcome.Result != nil {
		var delivered R
		return delivered, json.Unmarshal(outcome.Result, &delivered)
	}
	// The journal must outlive this call for as long as the item does.
	c.wrote = false
	if receipt, ok := any(&result).(interface{ markQueued(string) }); ok {
		receipt.markQueued(item.ref())
	}
	return result, nil
}

// submit pushes a job together with the outbox, and last unless it is itself an item there.
func (c *Call) submit(ctx context.Context, own gitstate.Job) (outcome gitstate.Outcome) {
	c.deliver(ctx, func(jobs []gitstate.Job) []gitstate.Outcome {
		place := slices.IndexFunc(jobs, func(job gitstate.Job) bool { return job.ID == own.ID })
		if place < 0 {
			place, jobs = len(jobs), append(jobs, own)
		}
		outcomes := c.link.engine.Write(ctx, jobs...)
		outcome = outcomes[place]
		return outcomes
	})
	return outcome
}

// rehearse runs a change on a copy of the cached state, after what is already queued. A refusal
// is checked on a fresh state if the remote can be reached.
func (c *Call) rehearse(ctx context.Context, change func(*State) error) error {
	try := func(snapshot *gitstate.Snapshot) error {
		tx := c.overlay(snapshot.View(), c.Service.outbox().waiting()).Fork()
		_, err := c.transaction(c.identity(), false, func(s *State) ([]byte, error) { return nil, change(s) })(tx)
		return cmp.Or(tx.Err(), err)
	}
	cached, err := c.link.engine.Cached()
	if cached != nil && !c.link.engine.Standing().Deleted {
		if err = try(cached); err == nil || fault.Is(err, fault.Secret, fault.TooLarge) {
			return err
		}
	}
	if errors.Is(err, gitstate.ErrDamaged) {
		if err = c.link.engine.Discard(); err != nil {
			return err
		}
	}
	fresh, unreachable := c.link.engine.Sync(ctx)
	if unreachable != nil {
		return cmp.Or(err, unreachable)
	}
	return try(fresh)
}

func (c *Call) job(item outboxItem) gitstate.Job {
	return gitstate.Job{ID: item.ID, Base: item.Base, Shared: true, Run: c.transaction(item.Me, false, func(s *State) ([]byte, error) {
		op, err := c.Service.operation(item.Op)
		if err != nil {
			return nil, err
		}
		s.Delivery = &Delivery{Ref: item.ref(), At: item.At, Attended: c.attends(item)}
		return op.runQueued(s, item.Input)
	})}
}

func (c *Call) attends(item outboxItem) bool { return item.ID == c.request.ID && !c.request.Repeated }

// overlay is the state as it will be once the items are delivered.
func (c *Call) overlay(view *gitstate.View, items []outboxItem) *gitstate.View {
	for _, item := range items {
		tx := view.Fork()
		if _, err := c.job(item).Run(tx); err == nil && tx.Err() == nil {
			view = &tx.View
		}
	}
	return view
}

// withLazyItems shows this machine its own acknowledgements and activity before they are pushed.
func (c *Call) withLazyItems(view *gitstate.View) *gitstate.View {
	return c.overlay(view, slices.DeleteFunc(c.Service.outbox().waiting(), func(item outboxItem) bool { return !item.Lazy }))
}

// deliver sends what waits in the outbox, in order, and returns how many items went. push, if
// set, is called even if nothing waits, and may add jobs after those that it is given.
func (c *Call) deliver(ctx context.Context, push func([]gitstate.Job) []gitstate.Outcome) (delivered int) {
	box, here := c.Service.outbox(), sessionKey(c.link.endpoint.URL, c.link.branch)
	var items []outboxItem
	var jobs []gitstate.Job
	for _, item := range box.waiting() {
		if item.Session == here {
			items, jobs = append(items, item), append(jobs, c.job(item))
		} else if err := box.setAside(item, "It belongs to a session that this clone has left.", false); err != nil {
			c.Service.Log("setting an item aside: %v", err)
		}
	}
	var outcomes []gitstate.Outcome
	if push != nil {
		outcomes = push(jobs)
	} else if len(jobs) > 0 {
		outcomes = c.link.engine.Write(ctx, jobs...)
	}
	var failure error
	for i, item := range items {
		// Whatever cannot be removed or moved now is found applied, or refused again, next time.
		switch err := outcomes[i].Err; {
		case err == nil:
			delivered++
			if _ = disk.Remove(item.file); item.Lazy || c.link.now().Time.Sub(item.At) > time.Minute {
				c.link.engine.Forget(item.ID)
			}
		case refusedForGood(err) && c.attends(item):
			_ = disk.Remove(item.file)
		case refusedForGood(err):
			_ = box.setAside(item, err.Error(), item.ID == c.request.ID)
		default:
			failure = c.explain(err)
		}
	}
	if len(items) > 0 {
		box.noteAttempt(c.Service.Clock().Wall, failure)
	}
	return delivered
}

// refusedForGood reports whether the host or the team's state will never take an item.
func refusedForGood(err error) bool {
	if _, refused := errors.AsType[*gitstate.Refusal](err); refused {
		return true
	}
	known, ok := errors.AsType[*fault.Error](err)
	return ok && slices.Contains([]int{fault.Invalid.Exit(), fault.Held.Exit(), fault.NotFound.Exit()}, known.Code.Exit())
}

// QueuedItem is one entry of the outbox.
type QueuedItem struct {
	ID    string          `json:"id"`
	Op    string          `json:"op"`
	At    time.Time       `json:"at"`
	Input json.RawMessage `json:"input"`
	// Refusal is set for an item that was set aside.
	Refusal string `json:"refusal,omitempty"`
}

// OutboxResult is what has not reached the remote.
type OutboxResult struct {
	Queued    []QueuedItem `json:"queued"`
	SetAside  []QueuedItem `json:"set_aside"`
	LastError string       `json:"last_error,omitempty"`
	// NextTry is absent without a daemon: the next command tries.
	NextTry time.Time `json:"next_try,omitzero"`
}

func (s *Service) describeOutbox() OutboxResult {
	box := s.outbox()
	describe := func(items []outboxItem) []QueuedItem {
		described := make([]QueuedItem, len(items))
		for i, item := range items {
			described[i] = QueuedItem{ID: item.ref(), Op: cmp.Or(item.Op, "unreadable"), At: item.At, Input: item.Input, Refusal: text.Line(item.Refusal, 600)}
		}
		return described
	}
	result := OutboxResult{Queued: describe(box.waiting()), SetAside: describe(box.aside())}
	if past := box.attempts(); len(result.Queued) > 0 {
		if result.LastError = past.LastError; s.Resident {
			result.NextTry = past.NextTry
		}
	}
	return result
}

// OutboxRequest lists the outbox, after doing one thing to the items that were set aside.
type OutboxRequest struct {
	// Retry queues those of this session again; Clear deletes them all.
	Retry bool `json:"retry,omitempty"`
	Clear bool `json:"clear,omitempty"`
}

// Outbox shows what is queued or was set aside.
var Outbox = hosted("outbox", func(ctx context.Context, c *Call, request OutboxRequest) (OutboxResult, error) {
	box := c.Service.outbox()
	for _, item := range box.aside() {
		retry := request.Retry && item.Session == sessionKey(c.link.endpoint.URL, c.link.branch)
		var err error
		if item.Refusal, item.Reported = "", false; retry {
			err = box.add(item)
		}
		if err == nil && (retry || request.Clear) {
			err = disk.Remove(item.file)
		}
		if err != nil {
			return OutboxResult{}, err
		}
	}
	if request.Retry && c.participant != nil {
		c.deliver(ctx, nil)
	}
	return c.Service.describeOutbox(), nil
})
