package queuing

import (
	"context"
	"slices"
	"time"

	"collab/internal/adapter/codebase"
	"collab/internal/domain/queue"
	"collab/internal/leaf/list"
)

// line is the base and the changes ahead, as commits in this clone.
type line struct {
	base queue.Point
	// standIn says that base has the tree of the branch's tip but is another commit, and outdated
	// that the branch has gone somewhere else.
	standIn, outdated bool
	// seen is the tip that the state last named, and lookedAt when the remote last did.
	seen     queue.Point
	lookedAt time.Time
	// stack is the base after each change ahead.
	stack []queue.Point

	fetched   map[string]bool
	fetchedAt time.Time
	stacked   map[[2]string]queue.Point
	own       map[string]codebase.Moved
}

// follow moves up to where the state says that the base is, with no fetch if that was foreseen.
func (p *Place) follow(ctx context.Context, tip queue.Point) {
	l := &p.line
	if tip == l.seen {
		return
	}
	l.seen = tip
	if at := slices.IndexFunc(l.stack, func(point queue.Point) bool { return point.Tree == tip.Tree }); at >= 0 {
		l.base, l.standIn, l.outdated = l.stack[at], l.stack[at].Commit != tip.Commit, false
	} else if !p.Code.Reaches(ctx, l.base.Commit, tip.Commit) {
		l.outdated = true
	}
}

// look fetches the base.
func (p *Place) look(ctx context.Context) error {
	up, err := p.Code.Look(ctx)
	if err != nil {
		return err
	}
	if up.Branch != p.Onto {
		return ErrChanged
	}
	return p.setBase(ctx, up.Tip)
}

func (p *Place) setBase(ctx context.Context, tip string) (err error) {
	l := &p.line
	l.base, err = p.Code.PointAt(ctx, tip)
	l.standIn, l.outdated, l.lookedAt = false, false, time.Now()
	return err
}

// fetch reports whether the changes of all these entries are here.
func (p *Place) fetch(ctx context.Context, ahead []queue.Entry) bool {
	const retry = 2 * time.Second
	l := &p.line
	missing := list.Keep(ahead, func(entry queue.Entry) bool { return !l.fetched[entry.Commit] })
	unpublished := slices.ContainsFunc(missing, func(entry queue.Entry) bool { return entry.Commit == "" })
	if len(missing) == 0 || unpublished || time.Since(l.fetchedAt) < retry {
		return len(missing) == 0
	}
	got := p.Code.FetchQueued(ctx, missing)
	for _, entry := range got {
		l.fetched[entry.Commit] = true
	}
	if len(got) < len(missing) {
		l.fetchedAt = time.Now()
	}
	return len(got) == len(missing)
}

// build stacks the changes ahead on the base, and then this one. A change that does not merge is left
// out: it lands only if another does not, and must not hold up the rest until that is known.
func (p *Place) build(ctx context.Context, ahead []queue.Entry) (c candidate, own codebase.Moved, err error) {
	l := &p.line
	c.base, l.stack = l.base, nil
	for _, entry := range ahead {
		change := entry.Commit
		if entry.OnBranch {
			change += "^"
		}
		key := [2]string{c.base.Commit, change}
		if _, known := l.stacked[key]; !known {
			l.stacked[key] = p.Code.Stack(ctx, c.base, change)
		}
		c.base = l.stacked[key]
		l.stack = append(l.stack, c.base)
	}
	own, known := l.own[c.base.Commit]
	if !known {
		if own, err = p.Code.Move(ctx, c.base, p.Source, p.Squash); err != nil {
			return c, own, err
		}
		l.own[c.base.Commit] = own
	}
	c.top = own.Point
	return c, own, ctx.Err()
}
