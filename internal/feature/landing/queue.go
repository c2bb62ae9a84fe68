package landing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"collab/internal/adapter/codebase"
	"collab/internal/domain/landings"
	"collab/internal/domain/queue"
	"collab/internal/feature/landing/queuing"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/state/local"
	"collab/internal/state/team"
)

// prepare returns with a commit that fits the base, has passed the user's hooks and verify, and has
// nothing ahead of it in the queue.
func (l *lander) prepare(ctx context.Context) error {
	if l.place != nil && (l.place.Left() || l.place.Onto != l.up.Branch) {
		l.leaveQueue(ctx, false)
	}
	if l.place == nil {
		if err := l.enterOrVerify(ctx); err != nil {
			return err
		}
	}
	if l.place != nil {
		if err := l.awaitTurn(ctx); err != nil {
			return err
		}
	}
	at, passed, err := l.verifier.Passed(ctx, l.landing.Commit)
	if err == nil && !passed {
		return errMoved
	}
	l.arrival = at
	return err
}

func (l *lander) enterOrVerify(ctx context.Context) (err error) {
	if l.verifier, err = l.newVerifier(); err != nil {
		return err
	}
	if err := l.squash(ctx); err != nil {
		return err
	}
	l.verifier.Squash = l.squashed
	// Where review is required, no change may run on another's machine before it has had one.
	if l.isProtected() || l.verifier.Verify == "" && l.queued == 0 {
		return l.verifier.Check(ctx)
	}
	l.place, err = l.verifier.Enter(ctx, l.task, l.generation, l.fence)
	return err
}

func (l *lander) awaitTurn(ctx context.Context) error {
	turn, err := l.place.Await(ctx, l.up.Tip)
	switch {
	case err != nil:
		return err
	case turn.Base != l.up.Tip && len(l.earlier) > 0:
		return errMoved // One of them may have arrived.
	}
	l.up = l.up.At(turn.Base)
	if turn.Commit == "" {
		return l.squash(ctx)
	}
	return l.choose(ctx, l.place.Squash, turn.Commit)
}

// squash makes the squash commit, unless the last one still fits the base, and passes it by the user and their hooks.
func (l *lander) squash(ctx context.Context) (err error) {
	if l.squashed.Base != l.up.Tip {
		if l.landing.ID != "" && l.place == nil {
			l.progress.Say("%s has moved; merging again.", l.up.Branch)
		}
		if l.squashed, err = l.code.Squash(ctx, l.hooks, l.up, l.source, l.describe(landings.NewID())); err != nil {
			return err
		}
	}
	what := fmt.Sprintf("%q (%s of %s, squashed) to %s/%s", text.Line(l.squashed.Subject, 72), text.Count(l.squashed.Commits, "commit"), l.source.Name, l.code.Remote, l.up.Branch)
	if err := l.confirm(l.request.Yes || l.landing.ID != "", what, l.request.again()); err != nil {
		return err
	}
	return l.choose(ctx, l.squashed, l.squashed.Commit)
}

// choose makes a squash, or its copy on the latest base, the commit to land, if the pre-push hook passes it.
func (l *lander) choose(ctx context.Context, squash codebase.Squash, commit string) error {
	if commit == l.landing.Commit {
		return nil
	}
	hint := "Fix what it reports. If it forbids pushing to " + l.up.Branch + ", use: collab land --review"
	if err := l.code.PrePush(ctx, l.hooks, codebase.Place{Remote: l.code.Remote, Branch: l.up.Branch}, l.up.Tip, commit, hint); err != nil {
		return err
	}
	l.landing = landings.Landing{ID: squash.Landing, Task: l.task.ID, Commit: commit, Base: l.up.Tip}
	return nil
}

// newVerifier settles which commands are in force.
func (l *lander) newVerifier() (_ *queuing.Verifier, err error) {
	clone := l.client.Service.Local
	v := &queuing.Verifier{Client: l.client, Call: l.call, Clone: clone, Progress: l.progress, Code: l.code, Task: l.task.ID, Source: l.source, Onto: l.up.Branch}
	if l.request.Verify != nil {
		v.Verify = *l.request.Verify
	} else if !l.request.NoVerify {
		v.Verify, err = clone.Command(local.Verify, l.team.TeamVerify)
	}
	v.Verify = strings.TrimSpace(v.Verify)
	if v.Verify != "" {
		v.Setup, err = clone.Command(local.Setup, l.team.TeamSetup)
	}
	return v, err
}

func (l *lander) leaveQueue(ctx context.Context, taskEnded bool) {
	if l.place != nil {
		l.place.Leave(ctx, taskEnded)
		l.place = nil
	}
}

// noteLanding moves the queue up, in the transaction that finishes the task.
func (l *lander) noteLanding(w *team.Writer) {
	if verified := l.verifier.Verify != ""; verified || len(queue.All(w.View)) > 0 {
		w.NoteLanding(l.up.Branch, l.task.ID, l.arrival, verified)
	}
}

// protectedPath has the bases that refused this clone's latest landing on them.
func (l *lander) protectedPath() string { return l.client.Service.Local.Path("protected.json") }

func (l *lander) isProtected() bool {
	return slices.Contains(disk.Load[[]string](l.protectedPath()), l.up.Branch)
}

func (l *lander) noteProtected(protected bool) {
	if protected == l.isProtected() {
		return
	}
	bases := list.Without(disk.Load[[]string](l.protectedPath()), l.up.Branch)
	if protected {
		bases = append(bases, l.up.Branch)
	}
	_ = disk.CacheJSON(l.protectedPath(), bases) // The next landing finds out again.
}

// withCause gives a conflict, and a hook's refusal, the queue.Failure that a failed verify has.
func withCause(err error) error {
	switch _, has := errors.AsType[*queue.Failure](err); {
	case !has && fault.Is(err, fault.MergeConflict):
		return &queue.Failure{Fault: fault.From(err), Cause: queue.Conflicts}
	case !has && fault.Is(err, fault.VerifyFailed):
		return &queue.Failure{Fault: fault.From(err), Cause: queue.HookRefuses}
	default:
		return err
	}
}
