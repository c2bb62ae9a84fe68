package queuing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"collab/gitstate"
	"collab/internal/domain/queue"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
)

// Turn is the moment at which nothing is ahead.
type Turn struct {
	// Base is where the branch should be.
	Base string
	// Commit is the change on it. If it is empty the lander must squash anew, which also explains a conflict.
	Commit string
}

// sight is what a look at the state has shown.
type sight struct {
	ahead          []queue.Entry
	length         int
	present, stale bool
	record         queue.Base
	// broken says that the base is known to fail, and that the task to mend it is not ahead.
	broken bool
}

// running is a verify in the background. Its result may be read once done is closed.
type running struct {
	subject queue.Subject
	since   time.Time
	stop    context.CancelFunc
	done    chan struct{}
	result  outcome
	err     error
}

func (r *running) over() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// Await returns when it is the change's turn, and it has passed verify or does not merge. tip is
// where the base has just been seen. After a failure that is final, the place has been left.
func (p *Place) Await(ctx context.Context, tip string) (Turn, error) {
	const longestOutage = time.Minute
	announce := p.line.base.Commit != "" && p.line.base.Commit != tip
	if err := p.setBase(ctx, tip); err != nil {
		return Turn{}, err
	}
	var seen sight
	changed, answered, read := time.Now(), time.Now(), true
	for {
		if read {
			before := len(seen.ahead)
			var err error
			if seen, err = p.read(ctx); err != nil {
				return Turn{}, err
			}
			if len(seen.ahead) != before {
				changed = time.Now()
			}
		}
		if !seen.stale || p.verifying() {
			answered = time.Now()
		} else if time.Since(answered) > longestOutage {
			return Turn{}, cmp.Or(p.Call.Link.Engine.Contact().Err, p.Call.Link.Engine.ErrSilent())
		}
		if !seen.stale {
			turn, err := p.step(ctx, seen, announce)
			if err != nil || turn != nil {
				return *cmp.Or(turn, &Turn{}), err
			}
			announce = false
		}
		var finished chan struct{}
		if p.verifying() || p.running != nil && p.stage.Load() == queue.Verifying && !seen.stale {
			finished = p.running.done
		}
		select {
		case <-ctx.Done():
			return Turn{}, ctx.Err()
		case <-finished:
			read = len(seen.ahead) > 0 // The head's push checks the state anyway.
		case <-time.After(p.pause(seen, time.Since(changed))):
			read = true
		}
	}
}

func (p *Place) verifying() bool { return p.running != nil && !p.running.over() }

// pause is short only for those who are about to land, and only while the line is moving.
func (p *Place) pause(seen sight, still time.Duration) time.Duration {
	const step = 60 * time.Millisecond
	usual := gitstate.Demand{Machines: seen.length}.Interval()
	if p.verifying() || seen.stale {
		return usual
	}
	place := max(len(seen.ahead), 1)
	return min(time.Duration(place*place)*step+still/10, usual)
}

func (p *Place) read(ctx context.Context) (seen sight, err error) {
	err = p.Call.Fresh().Read(ctx, func(r *ops.Reading) error {
		task, err := p.fence(r.Reader)
		if err != nil {
			return ErrChanged
		}
		if !slices.Equal(task.Rework, p.rework) {
			return fault.New(fault.Outdated, "A decision that %s rests on was overridden while it was in the queue, so nothing was landed.", p.Task).
				WithHint("Bring the work in line with it (`collab task show %s`), then land again.", p.Task)
		}
		if err := r.Session.CheckOpen(); err != nil {
			return err
		}
		line := r.Queue(p.Onto)
		seen = sight{length: len(line), stale: r.Age.Stale, record: queue.ReadBase(r.View, p.Onto)}
		seen.ahead, seen.present = queue.Ahead(line, p.entry.ID)
		isFor := func(task string) func(queue.Entry) bool { return func(e queue.Entry) bool { return e.Task == task } }
		if !seen.present && slices.ContainsFunc(r.Queue(""), isFor(p.Task)) {
			return fault.New(fault.Outdated, "Another run of land has taken the place of this one for %s.", p.Task).WithHint("Follow it with `collab queue`.")
		}
		seen.broken = r.FixTask(seen.record) != nil && seen.record.Failing == p.line.base.Tree && seen.record.Fix != p.Task && !slices.ContainsFunc(seen.ahead, isFor(seen.record.Fix))
		dropAbandoned(p.Call, r.Reader)
		return nil
	})
	return seen, err
}

// step does what the state of the line calls for, and returns the turn if it has come.
func (p *Place) step(ctx context.Context, seen sight, announce bool) (*Turn, error) {
	if p.aside != nil {
		return nil, p.awaitAside(ctx, seen)
	}
	if !seen.present {
		p.Say("%s lost its place while this machine was silent, and goes to the back.", p.Task)
		p.stopRun()
		return nil, p.enter(ctx)
	}
	head := len(seen.ahead) == 0
	p.follow(ctx, seen.record.Tip)
	if !head && (p.Verify == "" || seen.broken) {
		// On a broken base each failure ahead would only start this run again.
		p.stopRun()
		p.tell(seen, queue.Waiting, "waiting")
		return nil, nil
	}
	if err := p.refresh(ctx, seen, announce); err != nil {
		return nil, err
	}
	if !p.fetch(ctx, seen.ahead) {
		p.tell(seen, queue.Waiting, "waiting, as not all of that can be fetched")
		return nil, nil
	}
	c, own, err := p.build(ctx, seen.ahead)
	switch {
	case err != nil:
		return nil, err
	case own.Merges && !p.passed(c):
		return nil, p.verify(ctx, seen, c)
	case head && own.Final:
		p.stage.Store(queue.Pushing)
		return &Turn{Base: c.base.Commit, Commit: own.Commit}, nil
	case head:
		return &Turn{Base: c.base.Commit}, nil
	case own.Merges:
		p.stopRun()
		p.tell(seen, queue.Waiting, "verified, and waiting")
	default:
		p.stopRun()
		p.tell(seen, queue.Conflicting, "does not merge with that, and waits to see whether it lands")
	}
	return nil, nil
}

// refresh fetches the base if need be. The head alone watches for plain pushes, and tells the rest.
func (p *Place) refresh(ctx context.Context, seen sight, announce bool) error {
	const watchEvery = 4 * time.Second
	l, head := &p.line, len(seen.ahead) == 0
	if head && p.verifying() && !l.standIn && time.Since(l.lookedAt) > watchEvery {
		l.outdated, l.lookedAt = l.outdated || p.Code.HasMoved(ctx, p.Onto, l.base.Commit), time.Now()
	}
	if l.outdated || head && l.standIn {
		before := l.base.Tree
		if err := p.look(ctx); err != nil {
			return err
		}
		announce = announce || l.base.Tree != before
	}
	if announce && head && seen.length > 1 && l.base != seen.record.Tip {
		// If they do not hear of it, each finds out as the head.
		_, _ = ops.Do(ctx, p.Client, extend, extension{ID: p.entry.ID, Stage: queue.Verifying, Tip: l.base})
	}
	return nil
}

// verify keeps a run going for a candidate that has not passed, and acts on its failure.
func (p *Place) verify(ctx context.Context, seen sight, c candidate) error {
	r, ticket := p.running, queue.Ticket{Number: p.entry.Number}
	switch {
	case r == nil || r.subject != p.subject(c):
		p.stopRun()
		if r != nil {
			p.Say("What is ahead of %s has changed; verifying again.", p.Task)
		}
		p.tell(seen, queue.Verifying, "verifying on top of that")
		p.Say("Verifying the merged result: %s", p.Verify)
		p.start(c, func(ctx context.Context) (outcome, error) { return p.run(ctx, c, ticket, p.Progress) })
	case !r.over():
		p.stage.Store(queue.Verifying)
		p.stepAside(ctx, seen, c)
	case r.err != nil:
		return r.err
	case r.result.Passed():
		if !p.passed(c) { // Another run on this clone has failed since.
			p.running = nil
		}
	case len(seen.ahead) > 0:
		p.tell(seen, queue.Failing, "failed on top of that, and waits to see whose failure it is")
	case r.result.crowded:
		p.stage.Store(queue.Verifying)
		p.start(c, func(ctx context.Context) (outcome, error) { return p.confirm(ctx, c, r.result, ticket, p.Progress) })
	case p.aside == nil && p.Code.HasMoved(ctx, p.Onto, c.base.Commit):
		p.line.outdated = true
	default:
		p.Leave(ctx, false)
		return p.blame(ctx, c, r.result)
	}
	return nil
}

func (p *Place) start(c candidate, run func(context.Context) (outcome, error)) {
	ctx, stop := context.WithCancel(p.life)
	r := &running{subject: p.subject(c), since: time.Now(), stop: stop, done: make(chan struct{})}
	p.running = r
	p.background.Go(func() {
		defer close(r.done)
		defer stop()
		r.result, r.err = run(ctx)
	})
}

// stopRun waits for the end, so that the next run can have the same slot and folder.
func (p *Place) stopRun() {
	if r := p.running; r != nil {
		r.stop()
		<-r.done
		p.running = nil
	}
}

// tell notes the stage, and says where the change stands if that is news.
func (p *Place) tell(seen sight, stage queue.Stage, doing string) {
	p.stage.Store(stage)
	if len(seen.ahead) == 0 {
		return
	}
	tasks := list.Map(seen.ahead, func(entry queue.Entry) string { return entry.Task })
	news := fmt.Sprintf("%s is number %d in the queue, behind %s: %s.", p.Task, len(tasks)+1, text.List(tasks, 5), doing)
	if news != p.told {
		p.told = news
		p.Say("%s", news)
	}
}
