package landing

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"collab/claims"
	"collab/gitstate/git"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/landings"
	"collab/internal/domain/queue"
	"collab/internal/domain/session"
	"collab/internal/feature/landing/queuing"
	"collab/internal/runtime/ops"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// A lander is one run of land.
type lander struct {
	*workspace
	request LandRequest
	current string

	// These are fixed in the first round, so that every round lands the same work under the same claim.
	generation int
	source     codebase.Source
	left       git.Uncommitted
	hooks      git.Hooks

	task *claims.Task
	// earlier are the task's open landings, and refused is why the caller may not land, if they may not.
	earlier []landings.Landing
	refused error
	up      codebase.Upstream
	// claimedAt is when the caller took the task.
	claimedAt time.Time
	// ownsRemoteBranch says that the remote's branch of the source's name has only this task's work.
	ownsRemoteBranch bool
	// team has the team's settings, and queued is how many are in line.
	team   *session.Session
	queued int

	squashed codebase.Squash
	verifier *queuing.Verifier
	// place is nil outside the queue.
	place *queuing.Place
	// landing is the commit that has passed the hooks, and arrival where it will put the base.
	landing landings.Landing
	arrival queue.Point
}

// round is one attempt. It fails with errMoved if another may succeed.
func (l *lander) round(ctx context.Context) (LandResult, error) {
	if err := l.read(ctx); err != nil {
		return LandResult{}, err
	}
	if result, over, err := l.settleEarlier(ctx); over || err != nil {
		return result, err
	}
	if err := l.checkSource(ctx); err != nil {
		return LandResult{}, err
	}
	if l.forReview() {
		return l.review(ctx)
	}
	if err := l.prepare(ctx); err != nil {
		return LandResult{}, err
	}
	result, err := l.pushToBase(ctx)
	refusal, refused := errors.AsType[*refusedPush](err)
	if err == nil {
		l.noteProtected(false)
	}
	if !refused {
		return result, err
	}
	// Hosts word a lost race in many ways; only a branch that stands still was really refused.
	if now, err := l.code.Look(ctx); err != nil || now.Tip != l.up.Tip || strings.Contains(refusal.words, "cannot lock ref") {
		return result, cmp.Or(err, errMoved)
	}
	// If it is the commit that the host objects to, and not the branch, this is refused as well.
	l.leaveQueue(ctx, false)
	result, err = l.pushForReview(ctx, refusal.words)
	l.noteProtected(err == nil)
	return result, err
}

// read fetches the remote's code while it reads the state and the checkout.
func (l *lander) read(ctx context.Context) error {
	likely := cmp.Or(l.request.ID, landings.TaskOf(l.current))
	guess := l.guessCode(ctx, likely)
	var group errgroup.Group
	group.Go(func() (err error) {
		l.up, err = guess.Look(ctx, likely)
		return err
	})
	err := l.call.Read(ctx, l.readState)
	if err == nil && l.source.Head == "" {
		err = l.readCheckout(ctx)
	}
	looked := group.Wait()
	if err != nil {
		return err
	}
	id := l.task.ID
	if guess.Base != l.code.Base || guess.PlaceOf(id) != l.code.PlaceOf(id) || likely != id && (l.up.TaskTip(id) != "" || len(l.code.Places) > 0) {
		l.up, looked = l.code.Look(ctx, id)
	}
	return looked
}

// guessCode is where the last known state says that a task's code is, so that the fetch need not wait for a new one.
func (l *lander) guessCode(ctx context.Context, task string) codebase.Code {
	guess := l.code
	_ = l.call.Cached().Read(ctx, func(r *ops.Reading) error { // A wrong guess only costs a second look.
		guess = l.codeFor(r.Reader, task)
		return nil
	})
	return guess.Onto(cmp.Or(l.request.Onto, guess.Base))
}

func (l *lander) readState(r *ops.Reading) error {
	id, err := meantTask(r, l.request.ID, l.current)
	if err != nil {
		return err
	}
	if l.task, err = r.Board().Task(id); err != nil {
		return err
	}
	l.request.ID, l.earlier = l.task.ID, landings.Open(r.View, l.task.ID)
	l.code = l.codeFor(r.Reader, l.task.ID)
	l.code.Base = cmp.Or(l.request.Onto, l.code.Base)
	l.team, l.queued = r.Session, len(r.Queue(""))
	l.generation = cmp.Or(l.generation, l.task.Generation)
	if claim := r.Board().Claim(id); claim != nil && l.source.Head == "" {
		l.generation, l.claimedAt = claim.Generation, claim.ClaimedAt
	}
	_, l.refused = l.fence(r.Reader)
	if l.task.Status == claims.Done && l.task.FinishedBy == r.Me.Agent {
		return nil // An earlier run may have landed it, and died before it could say so.
	}
	return l.refused
}

func (l *lander) readCheckout(ctx context.Context) (err error) {
	if l.source, err = l.code.FindSource(ctx, l.task.ID, l.current, l.request.From); err != nil {
		return err
	}
	if l.left, err = l.source.Uncommitted(ctx); err != nil {
		return err
	}
	l.hooks, err = l.code.Repo.Hooks(ctx)
	return err
}

// fence passes the task's holder, and whoever put it up for review, unless an override or a freeze stops them.
func (l *lander) fence(r *team.Reader) (*claims.Task, error) {
	task, _, err := r.Board().Fence(r.Me.Actor, l.task.ID, l.generation)
	ownReview := task != nil && task.Status == claims.Review && task.FinishedBy == r.Me.Agent && task.Generation == l.generation
	if err != nil && !ownReview {
		return nil, err
	}
	return task, cmp.Or(r.Flags().MayFinish(task.ID), r.CheckMayLand(task))
}

// settleEarlier deals with what other runs have left, and reports whether that leaves nothing to do.
func (l *lander) settleEarlier(ctx context.Context) (result LandResult, over bool, err error) {
	if l.refused == nil && len(l.earlier) == 0 {
		return result, false, nil
	}
	delta, err := l.code.Compare(ctx, l.up.Tip, l.source.Head)
	if err != nil {
		return result, false, err
	}
	if l.refused != nil {
		landed := delta.LandedAs(l.task.ID)
		if landed == "" && len(delta.Commits) == 0 && slices.Contains(l.task.Merged, l.source.Head) {
			landed = l.source.Head
		}
		if landed == "" {
			return result, true, l.refused
		}
		l.deleteTaskBranch(ctx)
		return l.already(claims.Done, landed, l.up.Branch), true, nil
	}
	// If the branch has gone on since an earlier landing arrived, this run is to finish the task.
	goneOn := len(delta.Earlier) > 0 && len(delta.Commits) > 0
	if l.task.Status == claims.Review {
		if goneOn, err = l.goneOnSinceReview(ctx, delta); err != nil {
			return result, true, err
		}
	}
	finished, err := settle(ctx, l.call, l.code, l.up, l.earlier, landings.Settling{KeepOpen: goneOn})
	switch {
	case err != nil:
		return result, true, err
	case len(finished) > 0:
		if l.task.Status != claims.Review { // Settling a review has removed its branch.
			l.deleteTaskBranch(ctx)
		}
		return finished[0], true, nil
	}
	return result, false, nil
}

func (l *lander) already(state claims.State, commit, branch string) LandResult {
	return LandResult{Finish: view.Finish{Task: l.task.ID, Title: string(l.task.Title), State: state, Unblocked: []string{}, Already: true}, Commit: commit, Branch: branch}
}
