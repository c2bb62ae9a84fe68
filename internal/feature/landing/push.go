package landing

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"collab/gitstate"
	"collab/gitstate/git"
	"collab/gitstate/transport"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/state/team"
)

// A move is a compare-and-swap on a branch of the code. An empty commit is no branch.
type move struct{ branch, from, to string }

// errMoved says that a branch of the code was not where a move expected it.
var errMoved = errors.New("the branch has moved")

// refusedPush is a move that the host will not accept.
type refusedPush struct{ words string }

func (r *refusedPush) Error() string { return r.words }

func (r *refusedPush) Unwrap() error {
	next := "Mend what it names, or check your access with `collab doctor`."
	if gitstate.Wanted(r.words) == gitstate.AsUserSigned {
		next = "Sign the commits of your own (`git config commit.gpgSign true`, then amend or rebase them), and let collab sign its: collab config commit_as signed"
	}
	return fault.New(fault.Denied, "The remote refused the push: %s", r.words).WithHint("Nothing was changed. %s", next)
}

// pushTogether moves branches and changes the state in one atomic push, or does neither. If the host
// cannot do that, the error is transport.ErrNoAtomic.
func pushTogether[R any](ctx context.Context, ws *workspace, label string, moves []move, change func(*team.Writer) (R, error), also ...transport.RefUpdate) (result R, err error) {
	if !ws.atomic && len(moves) > 0 {
		return result, transport.ErrNoAtomic
	}
	push := ops.Push{Label: label}
	for _, m := range moves {
		push.Along = append(push.Along, transport.RefUpdate{Ref: git.Heads + m.branch, Old: plumbing.NewHash(m.from), New: plumbing.NewHash(m.to)})
	}
	push.Along = append(push.Along, also...)
	result, err = ops.Transact(ctx, ws.call, push, change)
	switch refusal, refused := errors.AsType[*gitstate.Refusal](err); {
	case errors.Is(err, gitstate.ErrRefMoved):
		return result, errMoved
	case refused && len(moves) > 0:
		// What follows the host's own words is git's list of every ref in the push.
		said, _, _ := strings.Cut(refusal.Words, "error: failed to push")
		return result, &refusedPush{cmp.Or(strings.TrimSpace(said), refusal.Words)}
	case errors.Is(err, transport.ErrNoAtomic):
		ws.atomic = false
	case err == nil:
		for _, m := range moves {
			ws.code.Track(ctx, m.branch, m.to)
		}
	}
	return result, err
}

// pushAlone moves one branch and nothing else. Any error but errMoved and a refusedPush leaves the outcome open.
func (ws *workspace) pushAlone(ctx context.Context, m move) error {
	heard, err := ws.code.Repo.PushRef(ctx, ws.code.Remote, git.Heads+m.branch, m.from, m.to, !ws.code.Attended)
	ws.heard = heard
	switch rejected, answered := errors.AsType[*git.PushRejected](err); {
	case answered && rejected.Stale:
		return errMoved
	case answered:
		return &refusedPush{text.Line(text.Redact(rejected.Words), 600)}
	case git.ExitCode(err) > 0:
		return fault.New(fault.UnknownOutcome, "The push to %s did not finish: %w", m.branch, err).WithHint("Run this again: it first finds out whether the push arrived.")
	default:
		return err
	}
}

// pushTaskBranch moves a task's branch with a change that fences it. Without an atomic push the
// change is tried on a fresh state first; the compare-and-swap still keeps a successor's work safe.
func pushTaskBranch[R any](ctx context.Context, ws *workspace, label string, m move, change func(*team.Writer) (R, error)) (result R, err error) {
	if m.from == m.to {
		return pushTogether(ctx, ws, label, nil, change)
	}
	if result, err = pushTogether(ctx, ws, label, []move{m}, change); !errors.Is(err, transport.ErrNoAtomic) {
		return result, err
	}
	_, err = ops.Look(ctx, ws.call.Fresh(), func(r *ops.Reading) (none R, err error) {
		if r.Age.Stale { // An old state cannot show that the caller still holds the task.
			return none, cmp.Or(r.Call.Link.Engine.Contact().Err, r.Call.Link.Engine.ErrSilent())
		}
		if err := r.CheckActive(); err != nil {
			return none, err
		}
		return change(r.Trial())
	})
	if err != nil {
		return result, err
	}
	if err := ws.pushAlone(ctx, m); err != nil {
		return result, err
	}
	return pushTogether(ctx, ws, label, nil, change)
}
